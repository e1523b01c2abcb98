"""The server, and the pages for trying and reviewing translations."""
