"""The quantum information potential field and its modes."""
