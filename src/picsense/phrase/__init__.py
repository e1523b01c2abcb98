"""Phrase-based translation (Koehn et al. 2003), with the models and features of Moses."""
