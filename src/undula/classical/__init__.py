"""Statistical, spectral and wavelet descriptions of a series."""
