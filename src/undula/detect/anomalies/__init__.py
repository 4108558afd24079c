"""Find what is odd in a series."""
