"""Words and sentences: splitting, protecting, inflecting."""
