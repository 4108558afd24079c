"""Plotly figures. `undula.plot` is their public face."""
