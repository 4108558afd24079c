"""Test one classifier on series that it has not seen."""
