"""Reads tables as files give them: numbers, flags, text, categories and missing values."""

from __future__ import annotations

import enum
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies

from entrospan import _core
from entrospan._data.arrays import FloatArray, as_float64
from entrospan._data.containers import Labelled, unwrap
from entrospan._data.labels import Labels, arranged
from entrospan._data.tables import as_points, require_columns

# As in "12", "1,5", "1 234.5", "-2e3", "$5" and "7%", but not "10.0.0.1".
_NUMBER = re.compile(
    r"\s*[-+]?[$€£]?\s?[-+]?(\d+([ ,.']\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£]?\s*"
)
# Text is taken for spoilt numbers if numbers make up so much of its rows, or of its levels.
_NUMERIC_ROWS, _NUMERIC_LEVELS = 0.9, 0.8


class MixedTable(NamedTuple):
    """Values of shape (n, d), with NaN where one is missing. They may be the caller's own array.

    `levels` maps the position of each column of categories to their sorted names, and such a
    column holds indices into them. Flags are the numbers 0 and 1. `columns` and `given` are as in
    `Table`.
    """

    points: FloatArray
    levels: dict[int, tuple[str, ...]]
    columns: Labels = None
    given: Labels = None


class _Text(NamedTuple):
    """A column of categories: its distinct entries (None if missing), and each row's index."""

    names: list[str | None]
    rows: np.typing.NDArray[np.intp]
    is_declared: bool  # its type says that it is categorical, whatever the names look like


class _Opened(NamedTuple):
    name: str
    points: FloatArray  # NaN throughout a column of text
    texts: dict[int, _Text]
    columns: Labels
    given: Labels


def read_mixed(
    x: Any, name: str = "x", *, most_columns: int | None = None, labels: bool = False
) -> MixedTable:
    """Read a table, or one column. With `labels`, text such as "0" and "1" is a category too."""
    return _coded([_open(x, name, most_columns, labels)])[0]


def read_two_mixed(
    x: Any, y: Any, names: tuple[str, str], most_columns: int | None = None
) -> tuple[MixedTable, MixedTable]:
    """Read both with one set of codes, and the columns of `y` in the order of those of `x`."""
    first, second = _open(x, names[0], most_columns), _open(y, names[1], most_columns)
    widths = first.points.shape[1], second.points.shape[1]
    order = arranged(np.arange(widths[1]), second.columns, first.columns, names[1]).tolist()
    if widths[0] != widths[1]:
        raise ValueError(f"{names[0]} has {widths[0]} column(s), but {names[1]} has {widths[1]}")
    if order != sorted(order):
        texts = {j: second.texts[old] for j, old in enumerate(order) if old in second.texts}
        second = second._replace(points=second.points.take(order, axis=1), texts=texts)
    one, other = _coded([first, second._replace(columns=first.columns or second.columns)])
    return one, other


def _open(x: Any, name: str, most_columns: int | None, is_declared: bool = False) -> _Opened:
    def numbers(table: Labelled) -> FloatArray:
        if most_columns is not None and table.values.ndim == 2:
            require_columns(table.values.shape[1], most_columns, name)
        return as_points(table, name)

    texts: dict[int, _Text] = {}
    try:
        points = numbers(table := unwrap(x, name, axes=2))
    except TypeError:
        labels, fields = _fields(x, name)
        if not (texts := _texts_among(fields, is_declared)):
            raise
        table = Labelled(_numbers_among(fields, texts, labels, name), labels)
        points = numbers(table)
    _core.require_finite(points, name, allow_missing=True)
    given = table.labels
    if given is None and points.shape[1] == 1 and getattr(x, "name", None) not in (None, ""):
        given = (x.name,)
    return _Opened(name, points, texts, table.labels, given)


def _fields(x: Any, name: str) -> tuple[Labels, list[Any]]:
    """Split a table into its columns, each of its own type."""
    if isinstance(x, list | tuple):
        rows = [row._asdict() if hasattr(row, "_asdict") else row for row in x]
        if not isinstance(rows[0], Mapping):
            return None, list(np.atleast_2d(np.array(x, dtype=object).T))
        if any(row.keys() != rows[0].keys() for row in rows):
            raise ValueError(f"{name} is ragged: its rows must all have the same columns")
        x = {label: [row[label] for row in rows] for label in rows[0]}
    if isinstance(x, Mapping) or dependencies.is_pandas_like_dataframe(x):
        return tuple(x.keys()), [field for _, field in x.items()]
    if isinstance(x, np.ndarray) and x.dtype.names:
        return x.dtype.names, [x[label] for label in x.dtype.names]
    frame = nw.from_native(x, allow_series=True, pass_through=True)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    if isinstance(frame, nw.DataFrame):
        return tuple(frame.columns), [column.to_native() for column in frame.iter_columns()]
    values, labels = unwrap(x, name, axes=2)
    return labels, list(values.T) if values.ndim == 2 else [x]


def _texts_among(fields: list[Any], all_declared: bool) -> dict[int, _Text]:
    texts = {}
    for j, field in enumerate(fields):
        series = nw.from_native(field, allow_series=True, pass_through=True)
        is_series = isinstance(series, nw.Series)
        if is_series and series.dtype.is_numeric():
            continue
        is_declared = is_series and series.dtype in (nw.Categorical, nw.Enum)
        entries = series.to_list() if is_series else np.array(field, dtype=object).tolist()
        try:
            index = {entry: i for i, entry in enumerate(dict.fromkeys(entries))}
        except TypeError:  # nested, which reading it as numbers will report
            continue
        if any(
            isinstance(entry, str | bytes | enum.Enum) or (is_declared and _is_no_number(entry))
            for entry in index
        ):
            rows = np.fromiter(map(index.__getitem__, entries), np.intp, len(entries))
            texts[j] = _Text(list(map(_level_name, index)), rows, is_declared or all_declared)
    return texts


def _is_no_number(entry: Any) -> bool:
    return _level_name(entry) is not None and not hasattr(entry, "__float__")


def _level_name(entry: Any) -> str | None:
    if entry is None or type(entry).__name__ == "NAType" or entry != entry:
        return None
    return entry.decode(errors="replace") if isinstance(entry, bytes) else str(entry)


def _numbers_among(
    fields: list[Any], texts: dict[int, _Text], labels: Labels, name: str
) -> FloatArray:
    columns = []
    for j, field in enumerate(fields):
        if j in texts:
            columns.append(np.full(len(texts[j].rows), np.nan))
        else:
            title = _title(j, labels, name)
            columns.append(as_float64(unwrap(field, title, axes=3).values, title))
    if len(shapes := {column.shape for column in columns}) > 1:
        raise ValueError(f"{name} is ragged: its columns have the shapes {sorted(shapes)}")
    return np.stack(columns, axis=-1)


def _coded(tables: Sequence[_Opened]) -> list[MixedTable]:
    """Write codes into the columns of text. They follow the names, not the order of the rows."""
    levels = {}
    for j in sorted({j for table in tables for j in table.texts}):
        holders = [table for table in tables if j in table.texts]
        _require_categories(j, tables)
        names = {name for table in holders for name in table.texts[j].names if name is not None}
        levels[j] = tuple(sorted(names))
        code_of: dict[str | None, int] = {name: code for code, name in enumerate(levels[j])}
        for table in holders:
            codes = np.array([code_of.get(name, np.nan) for name in table.texts[j].names])
            table.points[:, j] = codes[table.texts[j].rows]
    return [MixedTable(table.points, levels, table.columns, table.given) for table in tables]


def _require_categories(j: int, tables: Sequence[_Opened]) -> None:
    """Refuse numbers held as text: as categories they would lose their order."""
    holder = max((table for table in tables if j in table.texts), key=lambda t: len(t.points))
    text, title = holder.texts[j], _title(j, holder.columns, holder.name)
    counts = np.bincount(text.rows)
    entries = {name: n for name, n in zip(text.names, counts, strict=True) if name is not None}
    numbers = {name: n for name, n in entries.items() if _NUMBER.fullmatch(name)}
    # The likeliest culprit: a word among the numbers, or else one that Python cannot read.
    example = min(entries, key=lambda name: (name in numbers, "," not in name))
    if not any(table.texts[j].is_declared for table in tables if j in table.texts) and (
        sum(numbers.values()) >= _NUMERIC_ROWS * sum(entries.values())
        or len(numbers) >= _NUMERIC_LEVELS * len(entries)
    ):
        raise TypeError(
            f"{title} holds numbers as text, such as {example!r}: convert it to numbers, or to a "
            "categorical type if they are labels"
        )
    for table in tables:
        if j not in table.texts and not np.isnan(table.points[:, j]).all():
            raise TypeError(
                f"{title} holds text, such as {example!r}, but {table.name} has numbers"
            )


def _title(j: int, labels: Labels, name: str) -> str:
    return f"column {j if labels is None else labels[j]!r} of {name}"
