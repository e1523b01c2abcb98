"""Reading pictures, and turning them into vectors."""
