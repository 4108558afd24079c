"""Classification, clustering and their evaluation."""
