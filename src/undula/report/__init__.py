"""Figures and HTML pages, drawn from finished results."""
