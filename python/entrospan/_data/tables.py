"""Reads users' points, rows and windows as float64, with the columns in a known order."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray, as_float64
from entrospan._data.containers import unwrap
from entrospan._data.labels import Labels, arranged
from entrospan._data.times import NO_TIME, split_times, times_at


class Table(NamedTuple):
    """Points of shape (n, d), which may be the caller's own array.

    `columns` labels them as they stand. `given` holds the labels in the caller's order, or the
    name of a lone series, which says what a column is but need not match another's.
    """

    points: FloatArray
    columns: Labels = None
    given: Labels = None

    def matched(self, expected: Labels, name: str) -> Table:
        """Return the table in the order `expected`. Unlabelled columns are taken by position."""
        points = arranged(self.points, self.columns, expected, name)
        return Table(points, expected or self.columns, self.given)


def read_table(
    x: Any,
    name: str = "x",
    *,
    most_columns: int | None = None,
    allow_empty: bool = False,
    allow_missing: bool = False,
) -> Table:
    """Read a table, or one column."""
    values, labels = unwrap(x, name, axes=2)
    given = labels
    if values.ndim == 1 and labels is None and getattr(x, "name", None) not in (None, ""):
        given = (x.name,)
    if most_columns is not None and values.ndim == 2:
        require_columns(values.shape[1], most_columns, name)
    points = _as_matrix(values, name, labels is not None, allow_empty)
    _core.require_finite(points, name, allow_missing)
    return Table(points, labels, given)


def as_points(x: Any, name: str = "x") -> FloatArray:
    """Read a table for the core, which checks the values as it reads them."""
    if type(x) is np.ndarray and x.dtype.names is None:
        return _as_matrix(x, name)
    values, labels = unwrap(x, name, axes=2)
    return _as_matrix(values, name, labels is not None)


def read_two_tables(
    x: Any, y: Any, names: tuple[str, str], most_columns: int | None = None
) -> tuple[Table, Table]:
    """Read both, with the columns of `y` in the order of those of `x`."""
    first = read_table(x, names[0], most_columns=most_columns)
    second = read_table(y, names[1], most_columns=most_columns).matched(first.columns, names[1])
    if first.points.shape[1] != second.points.shape[1]:
        raise ValueError(
            f"{names[0]} has {first.points.shape[1]} column(s), "
            f"but {names[1]} has {second.points.shape[1]}"
        )
    return first, second


def read_rows(x: Any, name: str) -> Table:
    """Read a number, one row or a table. Unlike `read_table`, take a flat input for a row."""
    values, labels = unwrap(x, name, axes=1)
    points = _as_matrix(np.atleast_2d(values), name)
    _core.require_finite(points, name)
    return Table(points, labels, labels)


def read_chunk(x: Any, name: str, dim: int, expected: Labels) -> tuple[FloatArray, Labels, Any]:
    """Read a stream's next points, of which there may be one or none. The core checks the values.

    Return them with the stream's labels (`expected`, or else the first that it meets), and with
    their times if they have any.
    """
    if type(x) is float:
        x = np.array(x)
    if type(x) is np.ndarray and x.dtype.names is None:
        values = x.reshape(1, -1) if x.shape in ((dim,), ()) else x
        return _as_matrix(values, name, allow_empty=True), expected, None
    x, times = split_times(x, dim)
    values, labels = unwrap(x, name, axes=2 if dim == 1 else 1)
    labels = labels or None
    if values.shape in ((), (dim,)):
        values = values.reshape(1, -1)
    points = _as_matrix(values, name, labels is not None, allow_empty=True)
    return arranged(points, labels, expected, name), expected or labels, times


def as_windows(
    x: Any, expected: Labels = None, dim: int | None = None
) -> tuple[FloatArray, Labels, NDArray[Any] | None]:
    """Read a batch of shape (b, n, d), where b may be 0. The core checks the values.

    If `dim` is 1, (b, n) will do. Also return the labels, and the windows' last times or None.
    """
    last_times = None
    if dim is not None and isinstance(x, list | tuple) and x:
        x, times = zip(*(split_times(window, dim) for window in x), strict=True)
        if any(each is not None for each in times):
            last = np.array([-1])
            last_times = np.concatenate(
                [NO_TIME if t is None else times_at(t, last) for t in times]
            )
    values, labels = unwrap(x, "windows", axes=3)
    if values.ndim == 2 and dim == 1:
        values, labels = values[..., np.newaxis], None
    if values.ndim != 3:
        raise ValueError(
            f"windows must have shape (windows, points, columns), got shape {values.shape}; "
            "use windows[None] for one window, or windows[..., None] for one column"
        )
    _require_values(values, "windows", allow_empty=True)
    batch = arranged(as_float64(values, "windows"), labels, expected, "windows")
    return batch, expected or labels, last_times


def require_columns(count: int, most: int, name: str) -> None:
    if count > most:
        raise ValueError(f"{name} has {count} columns; the limit is {most} (each row is a point)")


def _as_matrix(
    values: NDArray[Any], name: str, is_labelled: bool = False, allow_empty: bool = False
) -> FloatArray:
    if values.ndim == 1:
        values = values[np.newaxis] if is_labelled else values[:, np.newaxis]
    if values.ndim != 2:
        raise ValueError(f"{name} must have shape (n, d) or (n,), got shape {values.shape}")
    _require_values(values, name, allow_empty)
    return as_float64(values, name)


def _require_values(values: NDArray[Any], name: str, allow_empty: bool) -> None:
    if values.size == 0 and not (allow_empty and len(values) == 0):
        raise ValueError(f"{name} is empty: it has shape {values.shape}")
