"""Translating whole files."""
