"""Figures and offline HTML pages, drawn from finished results."""
