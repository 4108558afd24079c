"""The figures of the reports, as plotly objects for notebooks."""
