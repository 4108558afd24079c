"""Settings for the tests and for the examples in docstrings."""

import hashlib
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent

# numba's cache misses a change to a callee in another file, so key the folder on all the source.
_source = b"".join(path.read_bytes() for path in sorted(ROOT.glob("src/**/*.py")))
_cache = ROOT / ".cache" / f"numba-{hashlib.sha256(_source).hexdigest()[:12]}"
if os.environ.setdefault("NUMBA_CACHE_DIR", str(_cache)) == str(_cache):
    for _stale in set(_cache.parent.glob("numba-*")) - {_cache}:
        shutil.rmtree(_stale, ignore_errors=True)

# gudhi has no wheels for the newest Python.
if not find_spec("gudhi"):
    collect_ignore = ["src/undula/topology/voids.py", "tests/topology/test_voids.py"]

# The same examples on every run, and no deadline, because the first call compiles.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
