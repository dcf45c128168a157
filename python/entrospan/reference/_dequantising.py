"""Draws rounded rows from a reference's density within their cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.ties import Cells

if TYPE_CHECKING:
    from entrospan.reference._base import Reference


def metropolis_in_cells(
    reference: Reference,
    points: FloatArray,
    cells: Cells,
    uniforms: Callable[[IndexArray], FloatArray],
    window: int | None = None,
) -> FloatArray:
    """Start evenly in the cells, and run a Metropolis chain a column at a time.

    `uniforms(rows)` gives fresh random numbers for those rows. The more rows are judged together
    (`window`, by default all), the finer the cells at which an even draw would show.
    """
    steps = cells.below + cells.above
    if not steps.any():
        return points
    centres = points + (cells.above - cells.below) / 2
    rows = np.arange(len(points))
    drawn = reference.spread(centres, steps, uniforms(rows))
    with np.errstate(invalid="ignore"):
        ends = [reference.conditional_scores(centres + half * steps, drawn) for half in (-0.4, 0.4)]
        widths = np.nan_to_num(ends[1] - ends[0], posinf=1).max(axis=1) / 0.8
    sweeps = _core.metropolis_sweeps(widths, (window or len(points)) * reference.dim)

    for sweep in range(int(sweeps.max())):
        rows = rows[sweeps[rows] > sweep]
        state, own_steps = drawn[rows], steps[rows]
        proposals = reference.spread(centres[rows], own_steps, uniforms(rows))
        thresholds = np.log1p(-uniforms(rows))
        density = reference._log_density(state, own_steps)
        for column in np.flatnonzero(own_steps.any(axis=0)):
            before = state[:, column].copy()
            state[:, column] = proposals[:, column]
            proposed = reference._log_density(state, own_steps)
            is_accepted = proposed > density + thresholds[:, column]
            state[:, column] = np.where(is_accepted, state[:, column], before)
            density = np.where(is_accepted, proposed, density)
        drawn[rows] = state
    return drawn
