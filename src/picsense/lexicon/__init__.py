"""The visual sense lexicon, and users' glossaries."""
