"""Try several feature families against several models."""
