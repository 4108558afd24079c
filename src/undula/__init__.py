"""Classify, cluster and watch time series, with nothing to tune."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use: scikit-learn and numba take
# seconds to import, which `undula --help` should not pay.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
