"""The one place where users' arrays and options become what the rest of the package expects."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from entrospan import _core

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.int64]
Seed: TypeAlias = (
    int
    | Sequence[int]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | None
)

_FLOAT64 = np.dtype(np.float64)
_REAL_KINDS = "biuf"


def as_points(
    x: ArrayLike, name: str = "x", *, allow_empty: bool = False, check_finite: bool = True
) -> FloatArray:
    """Return `x` as a C-ordered float64 array of shape (n, d), which may be the caller's own.

    Pass ``check_finite=False`` only when the core, which checks values, is called next.
    """
    array = x if type(x) is np.ndarray else _as_array(x, name)
    if array.ndim == 1:
        array = array[:, np.newaxis]
    if array.ndim != 2:
        raise ValueError(f"{name} must have shape (n, d) or (n,), got shape {array.shape}")
    points = _as_float64(array, name, allow_empty)
    if check_finite:
        _core.require_finite(points, name)
    return points


def as_two_samples(
    x: ArrayLike, y: ArrayLike, names: tuple[str, str]
) -> tuple[FloatArray, FloatArray]:
    """Return both as points, with the columns of `y` in the order of those of `x`."""
    first = as_points(x, names[0])
    second = as_points(match_columns(y, column_names(x), names[1]), names[1])
    if first.shape[1] != second.shape[1]:
        raise ValueError(
            f"{names[0]} has {first.shape[1]} column(s), but {names[1]} has {second.shape[1]}"
        )
    return first, second


def as_rows(x: Any, dim: int) -> Any:
    """Make a lone point of `dim` > 1 values a row, keeping its labels. Anything else passes."""
    is_flat = isinstance(x, list | tuple) and len(x) == dim and np.isscalar(x[0])
    if dim == 1 or not (is_flat or getattr(x, "shape", ()) == (dim,)):
        return x
    return x.to_frame().T if hasattr(x, "iloc") else [x]


def as_windows(
    windows: ArrayLike, name: str = "windows", *, one_column: bool = False
) -> FloatArray:
    """Return `windows` as a C-ordered float64 array of shape (b, n, d); b may be 0.

    With `one_column`, (b, n) will do. The core checks the values as it reads each window.
    """
    array = windows if type(windows) is np.ndarray else _as_array(windows, name)
    if array.ndim == 2 and one_column:
        array = array[..., np.newaxis]
    if array.ndim != 3:
        raise ValueError(
            f"{name} must have shape (windows, points, columns), got shape {array.shape}; "
            f"use {name}[None] for one window, or {name}[..., None] for one column"
        )
    return _as_float64(array, name, allow_empty=True)


def column_names(x: object) -> tuple[object, ...] | None:
    """Return a data frame's column labels, or None for anything else."""
    columns = getattr(x, "columns", None)
    return None if columns is None else tuple(columns)


def match_columns(x: Any, expected: tuple[object, ...] | None, name: str = "x") -> Any:
    """Put a data frame's columns in the order `expected`. Unlabelled data passes unchanged."""
    found = column_names(x)
    if expected is None or found is None or found == expected:
        return x
    if set(found) != set(expected) or not len(found) == len(expected) == len(set(found)):
        raise ValueError(f"{name} has the columns {list(found)}, but {list(expected)} are expected")
    return x[list(expected)]


def as_number(name: str, value: object) -> float:
    """Return `value` as a float, whatever its range."""
    if isinstance(value, bool) or not isinstance(value, float | numbers.Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    return float(value)


def number_in(name: str, value: object, low: float, high: float, ends: str = "[]") -> float:
    """Return `value` if it lies between `low` and `high`; `ends` is "[]", "[)", "(]" or "()"."""
    number = as_number(name, value)
    above = number >= low if ends[0] == "[" else number > low
    below = number <= high if ends[1] == "]" else number < high
    if not (above and below):
        raise ValueError(f"{name} must be in {ends[0]}{low:g}, {high:g}{ends[1]}, got {value}")
    return number


def as_integer(name: str, value: object) -> int:
    """Return `value` as an int that fits the core's 64 bits. Its range is the core's to check."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if abs(int(value)) >= 2**63:
        raise ValueError(f"{name} is out of range: got {value}")
    return int(value)


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def worker_count(workers: object) -> int:
    """Translate `workers` for the core, where 0 stands for every core that we may use."""
    if workers is None:
        return 0
    count = as_integer("workers", workers)
    if count < 1 and count != -1:
        raise ValueError(f"workers must be at least 1, or None or -1 for all cores, got {count}")
    return max(count, 0)


def child_generator(rng: Seed) -> np.random.Generator:
    """Return a stream independent of ``default_rng(rng)``, from which the data may have come."""
    entropy = np.random.default_rng(rng).integers(2**63, size=2)
    return np.random.default_rng(np.random.SeedSequence(entropy.tolist()).spawn(1)[0])


def _as_array(x: Any, name: str) -> NDArray[Any]:
    """Unwrap a container, turning whatever marks a missing value into NaN."""
    if isinstance(x, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(x), np.nan, _as_float64(np.asarray(x.data), name, True))
    if _is_sparse(x):
        raise TypeError(f"{name} is a sparse matrix; pass the result of its toarray()")
    if (labels := column_names(x)) is not None:
        return _frame_as_array(x, labels, name)
    if isinstance(x, list | tuple) and x and _needs_unwrapping(x[0]):
        first = column_names(x[0])
        x = [_as_array(match_columns(part, first, name), name) for part in x]
    try:
        return np.asarray(x)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: its rows must all have one length") from error


def _needs_unwrapping(part: object) -> bool:
    return isinstance(part, np.ma.MaskedArray) or column_names(part) is not None or _is_sparse(part)


def _is_sparse(x: object) -> bool:
    return hasattr(x, "toarray")


def _frame_as_array(frame: Any, labels: tuple[object, ...], name: str) -> NDArray[Any]:
    if len(set(map(str, frame.dtypes))) <= 1:
        array = np.asarray(frame)
        if array.dtype.kind in _REAL_KINDS:
            return array
    # Column by column: a common type could turn dates into numbers, and errors name the column.
    columns = frame.items() if hasattr(frame, "items") else zip(labels, frame, strict=True)
    return np.column_stack(
        [
            _as_float64(np.asarray(column), f"column {label!r} of {name}", allow_empty=True)
            for label, column in columns
        ]
    )


def _as_float64(array: NDArray[Any], name: str, allow_empty: bool) -> FloatArray:
    if array.size == 0 and not (allow_empty and len(array) == 0):
        raise ValueError(f"{name} is empty: it has shape {array.shape}")
    if array.dtype is not _FLOAT64 or not array.flags.carray:
        if array.ndim > 1:
            _core.require_within_limits(*array.shape[-2:])  # before a copy that may not fit
        if array.dtype.kind == "O":
            values = [_entry_as_number(value, name) for value in array.flat]
            return np.array(values, dtype=np.float64).reshape(array.shape)
        if array.dtype.kind not in _REAL_KINDS:
            held = {"U": "text", "S": "text", "T": "text"}.get(array.dtype.kind, array.dtype)
            raise TypeError(f"{name} must hold real numbers, got {held}")
        return np.require(array, np.float64, ["C", "A"])
    return array


def _entry_as_number(value: Any, name: str) -> float:
    if value is None or type(value).__name__ == "NAType":
        return np.nan
    if isinstance(value, list | tuple | np.ndarray):
        raise ValueError(f"{name} is ragged or nested: an entry holds a {type(value).__name__}")
    if isinstance(value, str | bytes):
        raise TypeError(f"{name} must hold real numbers, got the text {value!r}")
    if isinstance(value, complex) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must hold real numbers, got {type(value).__name__}")
    return float(value)
