"""Check the parameters that people set, and name the one that is wrong."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from undula.base.errors import InputError

Choice = TypeVar("Choice")


def check_count(name: str, value: Any, least: int = 1) -> int:
    """Return `value` if it is a whole number of at least `least`.

    Examples
    --------
    >>> check_count("window", 2.5)
    Traceback (most recent call last):
    undula.base.errors.InputError: window must be a whole number of at least 1, but is 2.5.
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, but is {value!r}.")
    return int(value)


def check_positive(name: str, value: Any, most: float = math.inf) -> float:
    """Return `value` if it is a finite number above 0, and no more than `most`."""
    if not (isinstance(value, Real) and math.isfinite(value) and 0 < float(value) <= most):
        limit = f" of at most {most:g}" if most < math.inf else ""
        raise InputError(f"{name} must be a positive number{limit}, but is {value!r}.")
    return float(value)


def check_choice(name: str, value: Choice, choices: Collection[Any]) -> Choice:
    """Return `value` if it is one of `choices`."""
    if value not in list(choices):
        known = ", ".join(map(str, choices))
        raise InputError(f"{name} cannot be {value!r}. Choose from: {known}.")
    return value


def seeded(random_state: Any) -> np.random.Generator:
    """Return the generator for a `random_state`: a whole number, a generator, or None."""
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            f"random_state (--seed) must be a whole number of at least 0, but is {random_state!r}."
        ) from None
