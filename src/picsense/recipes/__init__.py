"""The papers as lists of cached steps, from Multi30K to a page of tables."""
