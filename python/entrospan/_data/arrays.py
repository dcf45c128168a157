"""From a NumPy array of any type and layout to the float64 that the core reads."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from entrospan import _core

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.int64]

_FLOAT64 = np.dtype(np.float64)
_LEAST_NORMAL = np.finfo(np.float64).tiny
_NOT_REAL = (complex, np.complexfloating, np.datetime64, np.timedelta64)  # though float() may work


def is_real(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biuf"


def as_float64(array: NDArray[Any], name: str) -> FloatArray:
    """Return the values in C order, with NaN for a missing one. It may be the caller's array."""
    if array.dtype is _FLOAT64 and array.flags.carray:
        return array
    if array.ndim > 1:
        _core.require_within_limits(*array.shape[-2:])  # before a copy that may not fit
    if array.dtype.kind == "O":
        values = [_as_number(value, name) for value in array.flat]
        return np.array(values, dtype=np.float64).reshape(array.shape)
    if not is_real(array):
        held = "text" if array.dtype.kind in "UST" else array.dtype
        raise TypeError(f"{name} must hold real numbers, got {held}")
    return np.array(array, np.float64, order="C")


def next_float(values: FloatArray, side: int) -> FloatArray:
    """Step up (1) or down (-1). From 0 it skips the subnormals, which a process may flush."""
    return np.where(values == 0, side * _LEAST_NORMAL, np.nextafter(values, side * np.inf))


def _as_number(value: Any, name: str) -> float:
    if value is None or type(value).__name__ == "NAType":
        return np.nan
    if isinstance(value, list | tuple | np.ndarray):
        raise ValueError(f"{name} is ragged or nested: an entry holds a {type(value).__name__}")
    if isinstance(value, str | bytes):
        raise TypeError(f"{name} must hold real numbers, got the text {value!r}")
    if isinstance(value, _NOT_REAL) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must hold real numbers, got {type(value).__name__}")
    return float(value)
