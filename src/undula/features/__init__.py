"""Feature families, as scikit-learn transformers."""
