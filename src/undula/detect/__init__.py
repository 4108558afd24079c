"""Change points, anomalies and the live monitor."""
