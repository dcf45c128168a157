"""Finds a stream's time axis: an index of times, or one column of them."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies
from numpy.typing import NDArray

from entrospan._data.containers import wrap

NO_TIME = np.array(["NaT"], "M8[ns]")

_PLAIN = (tuple, list, int, float, np.generic)
_TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


def split_times(x: Any, dim: int | None = None) -> tuple[Any, Any]:
    """Return a table or a row without its times, and those, or None. `dim` saves looking."""
    if dependencies.is_pandas_dataframe(x) and x.shape[1] == dim:  # the usual case, at once
        return x, x.index if _holds_times(x.index) else None
    if type(x) in (list, tuple) and x and type(x[0]) is float:  # one plain row
        return x, None
    if isinstance(x, list) and x and (hasattr(x[0], "_fields") or hasattr(x[0], "keys")):
        rows, times = zip(*(split_times(row, dim) for row in x), strict=True)
        return list(rows), (None if times[0] is None else [time[0] for time in times])
    fields = _fields_of(x, dim)
    timed = [label for label, field in fields.items() if _holds_times(field)]
    if len(timed) != 1 or len(fields) == 1:
        return x, _index_of_times(x)
    times = fields.pop(timed[0])
    return fields, [times] if isinstance(times, _TIMES) else times


def times_at(times: Any, rows: NDArray[np.int64]) -> NDArray[Any]:
    """Return some of the times, as datetime64 unless they have a time zone."""
    if isinstance(getattr(times, "dtype", None), np.dtype):
        return np.asarray(getattr(times, "values", times))[rows]
    if dependencies.is_pandas_like_series(times):
        times = times.array
    found = [times[row] for row in rows.tolist()]
    if not found:
        return NO_TIME[:0]
    is_naive = isinstance(found[0], datetime.date) and getattr(found[0], "tzinfo", None) is None
    return np.array(found, NO_TIME.dtype if is_naive else None)


def _fields_of(x: Any, dim: int | None) -> dict[Any, Any]:
    """Return the named columns or values of `x`, if there is one more than `dim`."""

    def may_have_times(count: int) -> bool:
        return dim is None or count == dim + 1

    if dependencies.is_pandas_like_dataframe(x):
        return dict(x.items()) if may_have_times(len(x.columns)) and x.columns.is_unique else {}
    if dependencies.is_pandas_like_series(x):
        return dict(x.items()) if dim is not None and len(x) == dim + 1 else {}
    if isinstance(x, Mapping):
        return dict(x) if may_have_times(len(x)) else {}
    if isinstance(x, tuple) and hasattr(x, "_fields"):
        return dict(zip(x._fields, x, strict=True))
    if isinstance(x, np.ndarray | np.void):
        return {name: x[name] for name in x.dtype.names or ()}
    shape: tuple[int, ...] = getattr(x, "shape", ())
    if isinstance(x, _PLAIN) or (len(shape) == 2 and not may_have_times(shape[1])):
        return {}
    frame = wrap(x)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    if isinstance(frame, nw.DataFrame) and any(
        each.is_temporal() for each in frame.schema.values()
    ):
        return {
            name: column.to_numpy() if column.dtype.is_temporal() else column.to_native()
            for name, column in frame.to_dict().items()
        }
    return {}


def _holds_times(field: Any) -> bool:
    kind = getattr(getattr(field, "dtype", None), "kind", "O")
    if kind != "O":
        return kind in ("m", "M")
    if isinstance(field, list | tuple) or getattr(field, "ndim", 0) == 1:
        field = next(iter(field), None)
    return isinstance(field, _TIMES) or type(field).__name__ == "Period"


def _index_of_times(x: Any) -> Any:
    if dependencies.is_pandas_like_series(x) and isinstance(x.name, _TIMES):
        return [x.name]  # a row of a frame with an index of times
    if dependencies.is_pandas_like_dataframe(x) or dependencies.is_pandas_like_series(x):
        return x.index if _holds_times(x.index) else None
    coordinates = getattr(x, "coords", {}).values()  # xarray's
    return next((each.values.ravel() for each in coordinates if _holds_times(each.values)), None)
