"""Files to and from datasets, feature tables and models."""
