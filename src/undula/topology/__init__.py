"""Delay embeddings and their persistent homology."""
