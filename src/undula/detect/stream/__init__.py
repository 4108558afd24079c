"""The live monitor: forecast each sample, rank the error, and test windows of the ranks."""
