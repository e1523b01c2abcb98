"""Senses learnt from parallel text, and the models that predict them (Lala et al. 2018)."""
