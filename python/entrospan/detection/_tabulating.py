"""Tabulates a SciPy marginal's CDF, so that the core can run it.

Between knots the table is linear. It is within `CDF_ERROR` of the CDF, and within `TAIL_ERROR` of
the nearer tail's mass, down to tails of 1e-15.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.reference._marginal import Marginal

CDF_ERROR = 2e-5
TAIL_ERROR = 0.02

_LEAST_TAIL = 2.0**-53  # the components take any smaller one for this
_LARGEST = np.finfo(np.float64).max
_MOST_ROUNDS = 60
_MOST_KNOTS = 2**14  # a CDF that is noisy would be refined for ever


def tabulated(marginal: Marginal) -> list[_core.Marginal]:
    """Return a table for each of the marginal's columns."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # a numerical integral may complain far out
        return [_tabulate(marginal, column) for column in range(marginal.width)]


def _tabulate(marginal: Marginal, column: int) -> _core.Marginal:
    low, high = (
        np.broadcast_to(end, marginal.width)[column] for end in (marginal.low, marginal.high)
    )

    def across(values: FloatArray) -> FloatArray:
        return np.repeat(values[:, np.newaxis], marginal.width, axis=1)

    def cdf(values: FloatArray) -> FloatArray:
        return np.asarray(special.ndtr(marginal.scores(across(values))[:, column]))

    median, span = marginal.median[column], marginal.span[column]
    sides = [_outward(cdf, median, span, edge) for edge in (low, high)]
    x, y = _refined(cdf, np.unique(np.concatenate([[median], *sides])))
    is_gap = np.zeros(len(x) - 1, bool)
    if marginal.has_gaps:
        is_gap = (y[1:] == y[:-1]) & marginal.in_gap(across(x[1:] / 2 + x[:-1] / 2))[:, column]
    return _core.Marginal(_core.Table(x, y), [], _support(x, is_gap, low, high))


def _outward(
    cdf: Callable[[FloatArray], FloatArray], median: float, span: float, edge: float
) -> FloatArray:
    """Return knots at geometric steps from the median towards `edge`, until the tail is spent."""
    powers = 2.0 ** np.arange(-1074, 1024)
    if np.isfinite(edge):
        candidates = edge + (median - edge) * powers[powers < 1][::-1]
    else:
        # The span may be far wider than the bulk, if the tails are heavy.
        candidates = median + np.sign(edge) * span * powers[powers >= 2.0**-12]
    candidates = candidates[(np.abs(candidates) < _LARGEST / 4) & (candidates != edge)]
    for start in range(0, len(candidates), 16):
        shares = cdf(candidates[start : start + 16])
        if (is_spent := np.minimum(shares, 1 - shares) <= _LEAST_TAIL).any():
            candidates = candidates[: start + int(is_spent.argmax()) + 1]
            break
    return np.append(candidates, edge) if np.isfinite(edge) else candidates


def _refined(
    cdf: Callable[[FloatArray], FloatArray], x: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Cut each segment in three for as long as the CDF strays from it at those cuts."""
    y = cdf(x)
    knots = [(x, y)]
    ends, heights = np.column_stack([x[:-1], x[1:]]), np.column_stack([y[:-1], y[1:]])
    thirds = np.array([[2, 1], [1, 2]]) / 3
    for _ in range(_MOST_ROUNDS):
        cuts = ends @ thirds
        found = cdf(cuts.ravel()).reshape(cuts.shape)
        # Between the cuts a kink can stray half as far again.
        allowed = np.minimum(CDF_ERROR, TAIL_ERROR * np.minimum(found, 1 - found)) / 2
        strays = (np.abs(found - heights @ thirds) > allowed + 2 * _LEAST_TAIL).any(axis=1)
        strays &= (ends[:, 0] < cuts[:, 0]) & (cuts[:, 1] < ends[:, 1])
        if not strays.any() or sum(len(each) for each, _ in knots) > _MOST_KNOTS:
            break
        knots.append((cuts[strays].ravel(), found[strays].ravel()))
        ends, heights = (
            _in_three(ends[strays], cuts[strays]),
            _in_three(heights[strays], found[strays]),
        )
    x, first = np.unique(np.concatenate([each for each, _ in knots]), return_index=True)
    return x, np.maximum.accumulate(np.concatenate([each for _, each in knots])[first])


def _in_three(ends: FloatArray, cuts: FloatArray) -> FloatArray:
    points = np.column_stack([ends[:, 0], cuts, ends[:, 1]])
    return np.column_stack([points[:, :-1].ravel(), points[:, 1:].ravel()])


def _support(x: FloatArray, is_gap: NDArray[np.bool_], low: float, high: float) -> list[float]:
    """Return the ends of the intervals that have density."""
    if np.isinf([low, high]).all() and not is_gap.any():
        return []
    turns = x[np.flatnonzero(np.diff(is_gap, prepend=False, append=False))]
    return [float(max(low, -_LARGEST)), *turns.tolist(), float(min(high, _LARGEST))]
