"""Which sense a word has, from the text and the picture."""
