"""Opens the containers that users hold, keeping their labels and their gaps."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, cast

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import as_float64, is_real
from entrospan._data.labels import Labels, Numbering, arranged

# Reading a pandas frame's types takes longer than a window's tree. Up to so many values it is
# skipped, at the risk of boxing them all.
_FEW_VALUES = 8192

_LISTS = (list, tuple, deque)
# The exact types that NumPy can read without losing a label or a mask.
_PLAIN_SCALARS = frozenset(
    {float, int, bool, str, type(None), Decimal, *np.sctypeDict.values()}
) - {np.void}
_PLAIN_ROWS = _PLAIN_SCALARS | {list, tuple, np.ndarray}


class Labelled(NamedTuple):
    """An array, with NaN or None where a value is missing, and the labels of its last axis."""

    values: NDArray[Any]
    labels: Labels = None


def unwrap(x: Any, name: str, axes: int) -> Labelled:
    """Open `x`, which should have so many `axes`: 1 for a row, 2 for a table, 3 for a batch.

    A series is a column of a table, but where a row is wanted its index names the columns.
    """
    if isinstance(x, np.ndarray | np.void):
        return _unwrap_array(x, name)
    if type(x) in _PLAIN_SCALARS:
        return Labelled(np.asarray(x))
    if isinstance(x, Labelled):
        return x
    if isinstance(x, tuple) and hasattr(x, "_fields"):
        return _join_fields(x._fields, x, name)
    if isinstance(x, _LISTS):
        return _stack(x, name, axes)
    if dependencies.is_pandas_like_dataframe(x):
        return _unwrap_pandas(x, name)
    if dependencies.is_pandas_like_series(x):
        return Labelled(x.to_numpy(), _index_of(x) if axes <= 1 else None)
    if dependencies.is_polars_dataframe(x):  # it has narwhals's methods, and wrapping takes 20 µs
        return _unwrap_frame(cast("nw.DataFrame[Any]", x), name)
    if _is_a(x, "xarray", "DataArray"):
        return Labelled(x.values, _coordinate(x, -1) if x.ndim >= max(axes, 1) else None)
    if hasattr(x, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass the result of its toarray()")
    if isinstance(x, Mapping):  # an xarray Dataset too
        return _join_fields(x.keys(), x.values(), name)
    wrapped = wrap(x)
    if isinstance(wrapped, nw.Series):
        return Labelled(_column_values(wrapped))
    if isinstance(wrapped, nw.DataFrame | nw.LazyFrame):
        return _unwrap_frame(wrapped, name)
    if hasattr(x, "columns"):  # NumPy would lose their names
        raise TypeError(f"{name} is a {type(x).__name__}; pass a pandas, polars or pyarrow frame")
    return Labelled(_as_array(x, name))


def is_container(x: object) -> bool:
    """Say whether `x` is an array or a frame, of any library."""
    return hasattr(x, "__array__") or wrap(x) is not x


def row_labels(table: Any) -> Labels:
    """Return the labels of a table's rows, if its library has any."""
    if dependencies.is_pandas_like_dataframe(table):
        return tuple(table.index)
    return _coordinate(table, 0) if _is_a(table, "xarray", "DataArray") else None


def _is_a(x: object, module: str, kind: str) -> bool:
    """`isinstance` for a library that need not be installed."""
    return isinstance(x, getattr(sys.modules.get(module), kind, ()))


def wrap(x: Any) -> Any:
    """Return a narwhals frame or series, or else `x` itself."""
    if _is_a(x, "pyarrow", "RecordBatch"):
        x = sys.modules["pyarrow"].Table.from_batches([x])
    return nw.from_native(x, allow_series=True, pass_through=True)


def _as_array(x: Any, name: str) -> NDArray[Any]:
    try:
        return np.asarray(x)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: its rows must all have one length") from error


def _unwrap_array(array: Any, name: str) -> Labelled:
    if fields := array.dtype.names:
        return _join_fields(fields, [array[field] for field in fields], name)
    if isinstance(array, np.ma.MaskedArray):
        values = as_float64(np.asarray(array.data), name)
        return Labelled(np.where(np.ma.getmaskarray(array), np.nan, values))
    return Labelled(np.asarray(array))


def _index_of(series: Any) -> Labels:
    labels = tuple(series.index.tolist())
    return Numbering(labels) if labels == tuple(range(len(labels))) else labels


def _coordinate(array: Any, axis: int) -> Labels:
    """Return a DataArray's labels along an axis: its index, or else its one other coordinate."""
    dim = array.dims[axis]
    along = [key for key, coordinate in array.coords.items() if coordinate.dims == (dim,)]
    if dim not in along and len(along) != 1:
        return None
    return tuple(array[dim if dim in along else along[0]].values.tolist())


def _stack(parts: Any, name: str, axes: int) -> Labelled:
    """Join rows, or windows, in the order of columns of the first that has labels."""
    if (_PLAIN_ROWS if axes <= 2 else _PLAIN_SCALARS).issuperset(map(type, parts)):
        return _unwrap_array(_as_array(parts, name), name)
    opened = [unwrap(part, name, axes - 1) for part in parts]
    labels = next((part.labels for part in opened if part.labels is not None), None)
    return Labelled(_as_array([arranged(*part, labels, name) for part in opened], name), labels)


def _join_fields(labels: Iterable[object], fields: Iterable[Any], name: str) -> Labelled:
    """Make named numbers a row, or named columns a table."""
    labels, fields = tuple(labels), list(fields)
    if all(isinstance(field, float | int | np.floating | np.integer) for field in fields):
        return Labelled(np.array(fields), labels)
    indexes = [field.index for field in fields if dependencies.is_pandas_like_series(field)]
    if not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise ValueError(f"the series in {name} have different indexes: join them in a frame first")
    # One at a time: a common type could turn dates into numbers, and errors name the column.
    columns = []
    for label, field in zip(labels, fields, strict=True):
        column = f"column {label!r} of {name}"
        values, inner_labels = unwrap(field, column, axes=3)
        if inner_labels is not None:
            raise ValueError(f"{column} is nested: it has columns of its own")
        columns.append(as_float64(values, column))
    if len(shapes := {column.shape for column in columns}) > 1:
        raise ValueError(f"{name} is ragged: its columns have the shapes {sorted(shapes)}")
    return Labelled(np.stack(columns, axis=-1), labels)


def _unwrap_pandas(frame: Any, name: str) -> Labelled:
    """Not wrapped by narwhals, which refuses two columns of one name."""
    rows, columns = frame.shape
    _core.require_within_limits(rows, columns)
    labels = tuple(frame.columns.tolist())
    # A mixture of types comes out as objects.
    may_be_real = rows * columns < _FEW_VALUES or all(
        isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes
    )
    if may_be_real and is_real(values := frame.to_numpy()):
        return Labelled(values, labels)
    return _join_fields(labels, [column for _, column in frame.items()], name)


def _unwrap_frame(frame: nw.DataFrame[Any] | nw.LazyFrame[Any], name: str) -> Labelled:
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    _core.require_within_limits(*frame.shape)
    schema = frame.schema
    if all(dtype.is_float() for dtype in schema.values()) and schema:
        return Labelled(frame.to_numpy(), tuple(schema))
    columns: dict[object, NDArray[Any]] = {}
    for column in map(frame.get_column, schema):
        values = _column_values(column)
        if values.ndim == 2:  # a vector in each row, as embeddings are often held
            columns.update({(column.name, j): part for j, part in enumerate(values.T)})
        else:
            columns[column.name] = values
    return _join_fields(columns.keys(), columns.values(), name)


def _column_values(column: nw.Series[Any]) -> NDArray[Any]:
    values = column.to_numpy()
    # Arrow's dictionary columns come with some other value in place of a null.
    if values.ndim == 1 and is_real(values) and column.null_count():
        return np.where(column.is_null().to_numpy(), np.nan, values)
    return values
