"""Rounded columns: find the grid that each was recorded on, and spread values over its cells.

Ties make zero-length edges, which read as infinite density. Moving each value to a uniform
position in its cell restores a continuous sample.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from entrospan._data.arrays import FloatArray
from entrospan._data.containers import unwrap
from entrospan._data.labels import Labels, arranged, own_labels
from entrospan._data.options import number_in, one_of

Resolution: TypeAlias = Literal["auto"] | ArrayLike | Mapping[Any, float]

_GAPS_TESTED = 16
_DIVISORS = np.arange(1.0, 257.0)  # a grid much finer than the smallest gap causes no ties
_MAX_MISFIT = 0.1  # in steps: lets through k / 255 printed to four decimals
_MAX_CHANCE = 1e-6  # that continuous values would fit a grid as well


def grid_steps(points: FloatArray, resolution: Resolution = "auto") -> FloatArray:
    """Return each column's grid step, shape (d,); 0 marks a continuous or constant column.

    `resolution` is "auto", one step for all columns, or one for each. `points` must be finite.
    """
    stated = stated_steps(resolution, points.shape[1])
    if stated is not None:
        return stated
    return np.array([_column_step(np.sort(column)) for column in points.T])


def stated_steps(resolution: Any, dim: int) -> FloatArray | None:
    """Validate `resolution` without any data: return its `dim` steps, or None for "auto"."""
    if isinstance(resolution, str):
        one_of("resolution", resolution, ["auto"])
        return None
    steps = np.asarray(resolution, dtype=object)
    if steps.shape not in {(), (dim,)}:
        raise ValueError(
            f"resolution must be 'auto', a number, or one number for each of the {dim} columns, "
            f"got shape {steps.shape}"
        )
    return np.array(
        [number_in("resolution", step, 0, math.inf, "[)") for step in np.broadcast_to(steps, dim)]
    )


def in_column_order(
    resolution: Resolution, dim: int, columns: Labels, given: Labels = None
) -> Resolution:
    """Validate `resolution`, and return it in the order `columns`.

    Labelled steps are matched by name. Others follow the data's columns as they were `given`.
    """
    if isinstance(resolution, str | float | int):
        stated_steps(resolution, dim)
        return resolution
    values, labels = unwrap(resolution, "resolution", axes=1)
    if (names := own_labels(labels)) is None:
        stated_steps(resolution, dim)
        steps = np.broadcast_to(values, dim)
        return steps if dim == 1 else arranged(steps, given, columns, "resolution")
    if (columns or given) is None:
        raise ValueError(
            f"resolution names the columns {list(names)}, but there are no names to match them "
            "to: label the data or the reference, or give the steps as a list"
        )
    steps = arranged(values, names, columns or given, "resolution").ravel()
    stated_steps(steps, dim)
    return steps


def spread(points: FloatArray, steps: FloatArray, offsets: FloatArray) -> FloatArray:
    """Move each value within its cell, by `offsets`: uniform on [0, 1), shaped like `points`."""
    return points + (offsets - 0.5) * steps


def _column_step(values: FloatArray) -> float:
    """Return the step of the grid that the sorted `values` lie on, or 0."""
    tenth = len(values) // 10
    # Arithmetic leaves equal readings a few ulps apart, as 0.1 + 0.2 is from 0.3.
    noise = 1e-9 * values[-1 - tenth] - 1e-9 * values[tenth]
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = np.diff(values)
        gaps = np.sort(gaps[gaps > noise])
        if len(gaps) < 2:
            # Any two values lie on a grid, so only the values themselves can vouch for one.
            return float(gaps.sum()) if _is_round(values[0]) and _is_round(values[-1]) else 0.0
        crowded = len(gaps) < len(values) / 4
        return (_usual_gap(gaps) if crowded else 0.0) or _common_divisor(gaps)


def _is_round(value: float) -> bool:
    return math.isclose(value, float(f"{value:.3g}"), rel_tol=1e-7) or (
        abs(value) < 2**53 and value == round(value)
    )


def _usual_gap(gaps: FloatArray) -> float:
    """Return the gap that most neighbours share, or 0.

    Where ties abound nearly every cell is occupied, so this finds the step even when a few
    values, such as an imputed mean, lie off the grid.
    """
    misfits = np.abs(gaps / gaps[len(gaps) // 2] - 1)
    agree = misfits < _MAX_MISFIT
    count = int(agree.sum())
    if count < 0.6 * len(gaps) or (2 * misfits[agree].max()) ** (count - 1) > _MAX_CHANCE:
        return 0.0
    return float(gaps[agree].mean())


def _common_divisor(gaps: FloatArray) -> float:
    """Return the largest step of which the sorted `gaps` are all near multiples, or 0."""
    # Long gaps would magnify the error in the smallest, so only the shorter half is tested.
    tested = gaps[:: max(1, len(gaps) // (2 * _GAPS_TESTED))][:_GAPS_TESTED]
    multiples = np.outer(tested / tested[0], _DIVISORS)
    cells = np.rint(multiples)
    misfits = np.abs(multiples - cells).max(axis=0)
    plausible = (misfits < _MAX_MISFIT) & (cells[-1] < 1e5)
    for index in np.flatnonzero(plausible):
        if _DIVISORS[index] * (2 * misfits[index]) ** (len(tested) - 1) < _MAX_CHANCE:
            return float(tested.sum() / cells[:, index].sum())
    return 0.0
