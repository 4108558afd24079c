"""Mark the classes that a model file may hold.

A file names a class by the name given here, never by an import path, so loading runs no code of
the file's choosing and classes can move. The name and the attributes are part of the file format.
"""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)

STORABLE: dict[str, type] = {}


def storable(name: str) -> Callable[[Class], Class]:
    """Let `undula.save` write a class's attributes, or a named tuple's fields, under `name`.

    They may be None, booleans, numbers, text, arrays, other storables, and lists, tuples and
    text-keyed dicts of those. If the class has a `check_state()` method, `undula.load` calls it:
    it should `require` whatever its kernels rely on, because they check no bounds.
    """

    def register(cls: Class) -> Class:
        STORABLE[name] = cls
        return cls

    return register


def require(condition: object, what: str) -> None:
    """Refuse a loaded state unless `condition` holds; `what` names the part that is checked."""
    if not condition:
        raise ValueError(f"{what} is inconsistent")


def is_unfitted(value: object) -> bool:
    """Tell whether `value` is an estimator that holds its settings and nothing learned."""
    return hasattr(value, "get_params") and not any(name.endswith("_") for name in vars(value))
