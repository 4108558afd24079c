"""The classifier: its training, its ridge, and what it says of each series."""
