"""The clusterer: series become points, and the points are grouped."""
