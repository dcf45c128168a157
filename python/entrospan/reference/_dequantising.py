"""Draws rounded rows from a reference's density within their cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.ties import Cells

if TYPE_CHECKING:
    from entrospan.reference._base import Reference


Uniforms: TypeAlias = Callable[[IndexArray], FloatArray]  # fresh random numbers for some rows


def points_in_cells(
    reference: Reference, points: FloatArray, cells: Cells, uniforms: Uniforms
) -> FloatArray:
    """Return a place in each row's cells."""
    centres, steps = _centres_and_steps(points, cells)
    if not steps.any():
        return points
    drawn = reference.spread(centres, steps, uniforms(np.arange(len(points))))
    sweeps = _sweeps(reference, centres, steps, drawn, len(points))
    return _metropolis(reference, centres, steps, drawn, sweeps, uniforms)


def scores_in_cells(
    reference: Reference, points: FloatArray, cells: Cells, uniforms: Uniforms, window: int
) -> FloatArray:
    """Return the normal scores of such places, for rows that are judged `window` at a time."""
    centres, steps = _centres_and_steps(points, cells)
    offsets = uniforms(np.arange(len(points)))
    # This follows each column's own density, which is exact unless later columns depend on it.
    scores = reference.spread_scores(centres, steps, offsets)
    if reference._is_independent():
        return scores
    drawn = reference.spread(centres, steps, offsets)
    sweeps = _sweeps(reference, centres, steps, drawn, window) * np.isfinite(scores).all(axis=1)
    if (is_coarse := sweeps > 0).any():
        drawn = _metropolis(reference, centres, steps, drawn, sweeps, uniforms)
        walked = reference.unchecked_scores(drawn[is_coarse])
        scores[is_coarse] = np.where(np.isfinite(walked), walked, scores[is_coarse])
    return scores


def _centres_and_steps(points: FloatArray, cells: Cells) -> tuple[FloatArray, FloatArray]:
    return points + (cells.above - cells.below) / 2, cells.below + cells.above


def _sweeps(
    reference: Reference, centres: FloatArray, steps: FloatArray, drawn: FloatArray, judged: int
) -> IndexArray:
    """The more rows are judged together, the finer the cells at which an even draw would show."""
    with np.errstate(invalid="ignore"):
        ends = [reference.conditional_scores(centres + half * steps, drawn) for half in (-0.4, 0.4)]
        widths = np.nan_to_num(ends[1] - ends[0], posinf=1).max(axis=1) / 0.8
    return _core.metropolis_sweeps(widths, judged * reference.dim).astype(np.int64)


def _metropolis(
    reference: Reference,
    centres: FloatArray,
    steps: FloatArray,
    drawn: FloatArray,
    sweeps: IndexArray,
    uniforms: Uniforms,
) -> FloatArray:
    """Run a chain from each `drawn` row, proposing a new place in one cell at a time."""
    rows = np.arange(len(drawn))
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
