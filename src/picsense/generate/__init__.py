"""Making candidate translations."""
