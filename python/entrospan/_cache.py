"""One store for simulations that calls can share, bounded in bytes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

BUDGET = 2**27  # bytes: holds the simulated trees of a million points in seven columns


class Weighable(Protocol):
    @property
    def nbytes(self) -> int: ...


Value = TypeVar("Value", bound=Weighable)

_values: dict[Hashable, Any] = {}  # the least recently used first
_lock = threading.RLock()  # a signal handler may call an estimator


def remembered(simulate: Callable[..., Value], *arguments: Hashable, workers: int) -> Value:
    """Return ``simulate(*arguments, workers)``, which must not depend on `workers`."""
    key = simulate, arguments
    with _lock:
        value: Value | None = _values.pop(key, None)
        if value is not None:
            _values[key] = value
            return value
    value = simulate(*arguments, workers)
    if value.nbytes <= BUDGET:
        with _lock:
            _values[key] = value
            held = sum(each.nbytes for each in list(_values.values()))
            while held > BUDGET:
                held -= _values.pop(next(iter(_values))).nbytes
    return value


def clear() -> None:
    """Forget everything."""
    with _lock:
        _values.clear()
