"""Fits single stages of a transform to a sample. NaN is a missing value throughout."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.ties import window_cells

_KNOTS = 512
_RIDGE = 1e-3  # keeps whitening finite when one column determines another
_FLOAT32_ERROR = 2.0**-23
_LARGEST = np.finfo(np.float64).max


class Fitted(NamedTuple):
    """What a hypothesis is made of."""

    transform: _core.Transform
    calibration: _core.Calibration
    charts: list[_core.Chart]


def dequantising(steps: FloatArray | None, usual_repeats: list[int]) -> _core.Dequantise:
    return _core.Dequantise([] if steps is None else steps.tolist(), usual_repeats)


def applied(stage: _core.Stage, points: FloatArray, seed: int) -> FloatArray:
    """Run one stage on all the rows. What was missing stays so."""
    result = _core.Transform([stage], seed).apply(np.ascontiguousarray(points))
    result[np.isnan(points)] = np.nan
    return result


def empirical_marginals(points: FloatArray, steps: FloatArray | None = None) -> _core.Marginals:
    """Return each column's empirical CDF. Ties go anywhere in their ranks, unless a step is 0."""
    return _core.Marginals(
        [
            _empirical_marginal(np.sort(column[~np.isnan(column)]), steps is None or steps[j] > 0)
            for j, column in enumerate(points.T)
        ]
    )


def symmetric_whitening(points: FloatArray) -> _core.Whitening:
    """Return ZCA whitening of the correlations, which keeps each column closest to itself."""
    is_present = ~np.isnan(points)
    counts = np.maximum(is_present.T.astype(np.float64) @ is_present, 1)
    mean = np.where(is_present, points, 0).sum(axis=0) / np.diag(counts)
    centred = np.where(is_present, points - mean, 0)
    covariance = centred.T @ centred / counts
    scales = np.sqrt(np.diag(covariance))
    scales = np.where(scales > 1e-12, scales, 1)
    values, vectors = np.linalg.eigh(covariance / np.outer(scales, scales))
    # With gaps, each pair has rows of its own. A negative eigenvalue shows how far they disagree.
    values = np.maximum(values, -values[0]) + _RIDGE
    return _core.Whitening(mean, (vectors / np.sqrt(values)) @ vectors.T / scales[:, np.newaxis])


def _empirical_marginal(values: FloatArray, breaks_ties: bool) -> _core.Marginal:
    """Interpolate between some of the sorted `values`, and give each common one a segment."""
    n = len(values)
    if n == 0:
        return _core.Marginal(_core.Table([-4, 4], [0, 1]), [], [])
    # Cosine spacing puts more of the knots in the tails.
    chosen = np.rint((n - 1) * np.sin(np.linspace(0, np.pi / 2, _KNOTS)) ** 2).astype(np.intp)
    knots = np.unique(values[chosen])
    before, after = (values.searchsorted(knots, side) for side in ("left", "right"))
    is_tie = (after - before > 1) & breaks_ties
    if not is_tie.any() and len(knots) > 1:
        return _core.Marginal(_core.Table(knots, (before + after + 1) / (2 * n + 2)), [], [])

    # A stream's value joins a tied one if it lies in its cell, or differs only as float32 does.
    cells = window_cells(values[np.newaxis, :, np.newaxis])
    least = np.maximum(_FLOAT32_ERROR * np.abs(knots), 1e-300)
    outside = [values[np.maximum(before - 1, 0)], values[np.minimum(after, n - 1)]]
    ends = []
    for side, reaches, neighbours in zip((-1, 1), cells[:2], outside, strict=True):
        room = np.where(neighbours == knots, np.inf, np.abs(neighbours / 2 - knots / 2))
        reach = np.minimum(np.maximum(reaches[0, before, 0], least), room)
        ends.append(knots + side * is_tie * reach)
    middle = (before + after + 1) / 2
    ranks = [np.where(is_tie, before + 0.5, middle), np.where(is_tie, after + 0.5, middle)]
    # Outer knots, so that a value beyond them all is not taken for a tie.
    x = np.r_[-_LARGEST, np.column_stack(ends).ravel(), _LARGEST].clip(-_LARGEST / 2, _LARGEST / 2)
    y = np.r_[0.5, np.column_stack(ranks).ravel(), n + 0.5] / (n + 1)
    ties = np.r_[False, np.column_stack([is_tie, np.zeros_like(is_tie)]).ravel()]
    is_wide = x[1:] > np.maximum.accumulate(x)[:-1]
    kept = np.r_[True, is_wide]
    return _core.Marginal(_core.Table(x[kept], y[kept]), ties[is_wide].astype(int).tolist(), [])
