"""Find where a series changes."""
