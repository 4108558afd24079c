"""Exact Vietoris-Rips persistence in degrees 0 and 1. Start reading at `diagrams.py`."""
