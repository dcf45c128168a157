"""Tails fitted to the few windows of a reference, as tables of -ln p for the core.

Each is a predictive distribution: it is averaged over what the windows leave uncertain, so a short
reference gives wide limits. The constants were chosen on the tables of bench/streams.py.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.serial import correlation_times

WANDERING_RANGES = 9  # beyond the recorded ones, so ten from anywhere among them

_OVERLAP_GAIN = 1.6  # overlapping windows tell a tail better than disjoint ones
_TAIL_SHARE = 0.25
_LEAST_TAIL_INDEX = 0.15  # as among the largest of some thousand normal values
_MOST_EXTREMES = 25
_CERTAIN = 60.0  # -ln p, well past the least rate
_LARGEST = np.finfo(np.float64).max / 4
_SCORES = np.sinh(np.r_[np.linspace(0, 3, 31), np.linspace(3.25, 6, 12), 7:24:2.0])

NEVER = _core.Table([0, 1], [0, 0])


def markov_count(values: FloatArray, apart: int = 1) -> float:
    """Return how many independent values there are, if those `apart` form an AR(1) series."""
    centred = values - np.nanmean(values)
    centred = np.nan_to_num(centred / max(np.nanmax(np.abs(centred)), 1e-300))
    products = centred[apart:] * centred[:-apart]
    count = np.isfinite(values).sum() / apart
    correlation = products.sum() / max(np.count_nonzero(products), 1) * count * apart
    correlation /= max(centred @ centred, 1e-300)
    correlation = np.clip(correlation + (1 + 3 * correlation) / count, 0, 1)  # Kendall's bias
    return float(count * (1 - correlation) / (1 + correlation))


def independent_count(values: FloatArray, overlap: int) -> float:
    """Return how many independent windows the values are worth, if `overlap` share each row."""
    # Summing correlations sees a faint, long memory, but is too hopeful if there are few windows.
    summed = np.isfinite(values).sum() / correlation_times(values[:, np.newaxis])[0]
    return max(min(markov_count(values, overlap), summed) + 1, 1.8)


def freedom_of_mean(column: FloatArray) -> float:
    """Return the most degrees of freedom for means of such values, from Hill's tail index.

    A few windows cannot show that a tail is very heavy, but their rows can. An index of 1 gives 1,
    and a light tail sets no limit to speak of.
    """
    values = column[~np.isnan(column)]
    count = max(len(values) // 50, 20)
    if len(values) <= count:
        return np.inf
    largest = np.sort(np.abs(values / 2 - np.median(values) / 2))[-count - 1 :]
    if not 0 < largest[0] < largest[-1]:
        return np.inf
    return max(float(np.mean(np.log(largest[1:]) - np.log(largest[0]))) ** -3 / 2, 1)


def student_tail(
    values: FloatArray, overlap: int, most_freedom: float, cycle: FloatArray | None = None
) -> _core.Table:
    """Return two-sided prediction limits, around any phase of a `cycle` that the values follow."""
    phases = np.zeros(1)
    if cycle is not None:
        values, phases = values - cycle, np.quantile(cycle, np.linspace(0, 1, 9))
    known = values[np.isfinite(values)]
    if len(known) <= overlap or np.ptp(known) <= 1e-13 * abs(known[0]):
        return NEVER
    count, centre = independent_count(values, overlap), known.mean()
    reach = np.abs(known - centre).max()
    squares = np.square((known - centre) / reach)
    kurtosis = np.square(squares).mean() / squares.mean() ** 2 - 3
    scale = reach * np.sqrt(squares.mean() * (count + 1) / (count - 1))
    # The degrees of freedom allow for few windows, or else for heavy tails.
    freedom = min(count - 1, 4 + 6 / max(kurtosis, 1e-9), most_freedom)
    phases = phases / scale
    scores = np.r_[phases[0] - _SCORES[::-1], phases.mean(), phases[-1] + _SCORES]
    apart = scores[:, np.newaxis] - phases
    sides = [special.stdtr(freedom, side * apart).mean(axis=1) for side in (-1, 1)]
    return _table(centre + scale * scores, 2 * np.minimum(*sides))


def exponential_tail(values: FloatArray, overlap: int) -> _core.Table:
    """Return ranks in the bulk, and above it an exponential tail of uncertain scale (Lomax)."""
    count = _OVERLAP_GAIN * _TAIL_SHARE * independent_count(values, overlap)
    shares = np.linspace(1, _TAIL_SHARE, 16)
    bulk = np.quantile(values, 1 - shares)
    # The omnibus is a log of odds, so under an exact null its scale is 1.
    scale = max(np.mean(values[values >= bulk[-1]] - bulk[-1]), 1)
    beyond = _TAIL_SHARE * np.exp(-count * np.log1p(_SCORES[1:] / count))
    return _table(np.r_[bulk, bulk[-1] + scale * _SCORES[1:]], np.r_[shares, beyond])


def extreme_tail(column: FloatArray, window: int, side: int, wanders: bool) -> _core.Table:
    """Return the chance that a window goes so far above (1) or below (-1) all recorded values.

    It is a Pareto tail, with Hill's index from the windows' own extremes.
    """
    values = side * column[~np.isnan(column)]
    edge = values.max()
    width = min(edge / 2 - values.min() / 2, _LARGEST / 100) * 2
    if wanders or width == 0:
        limit = edge + max(WANDERING_RANGES * width, 2.0**-22 * abs(edge), 1e-300)
        x = np.array([limit - (limit - edge) / 50, limit, limit + 1e6 * (limit - edge)])
        return _table(side * x, np.exp([0, -_CERTAIN, -2 * _CERTAIN]))
    extremes = np.sort(np.maximum.reduceat(values, np.arange(0, len(values), window)))
    count = min(max(len(extremes) // 2, 1), _MOST_EXTREMES)
    # Distances count from the median, but from farther in if the values end near there.
    origin = min(np.median(values), edge - width / 2)
    logs = np.log(np.maximum(extremes[-count - 1 :] - origin, (edge - origin) / 1000))
    index = max(np.mean(logs[1:] - logs[0]) if len(logs) > 1 else 1, _LEAST_TAIL_INDEX)
    ratios = np.r_[0, 1e-3, np.arange(0.25, 6, 0.25), 6:42:2.0]  # their logarithms
    shares = (1 + ratios / (count * index)) ** -count / len(extremes)
    shares[0] = 1
    with np.errstate(over="ignore"):
        return _table(side * (origin + (edge - origin) * np.exp(ratios)), shares)


def gaps_tail(is_missing: NDArray[np.bool_], window: int) -> _core.Table:
    """Return the chance of so many gaps in a window: negative binomial, as gaps come in bursts."""
    counts = is_missing[: len(is_missing) // window * window].reshape(-1, window).sum(axis=1)
    mean = (counts.sum() + 0.5) / len(counts)
    variance = max(counts.var() * (1 + 4 / len(counts)), mean * (1 + 1 / (1 + counts.sum() / 25)))
    x = np.unique(np.r_[np.arange(1, 17), np.rint(np.geomspace(1, window, 64))])
    shares = special.betainc(x, mean**2 / (variance - mean), 1 - mean / variance)
    return _table(np.r_[0, x], np.r_[1, shares])


def _table(x: FloatArray, pvalues: FloatArray) -> _core.Table:
    knots, first = np.unique(np.clip(x, -_LARGEST, _LARGEST), return_index=True)
    if len(knots) < 2:
        return NEVER
    return _core.Table(knots, -np.log(np.clip(pvalues[first], 1e-300, 1)))
