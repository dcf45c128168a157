"""How many points to keep when nobody says: ``contamination="auto"``.

A point's cost is the log of the volume that it has to itself. A probe is a random draw from the
clutter's distribution, measured like a point of the data. So the probes show how the clutter's
costs are distributed, the effects of edges and of nearby signal included.

The tables `clean`, `blobs`, `scans` and `files` of bench/outliers.py chose the constants.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from entrospan._data.arrays import FloatArray

# The test scans many thresholds over dependent points, so its z-score runs high on clean data.
_SIGNIFICANT = 5.0

_LEAST_CAUGHT = 0.4  # of the probes: further out, the last point of any tail would look best
_CLEAR = 0.6  # a best cut that catches fewer is on a tail's slope
_FAR_END = 0.2  # of the probes
_EVEN = 0.9  # of the rows that even clutter would put at that end
_LEAST_CLUTTER = 2.5  # rows
_LEAST_CORRELATION = 0.67

_INNER_TRIM = 0.025  # of the rows, at each end of each column
_LEAST_INNER_CORRELATION = 0.8
_VALLEY = 0.4  # of the rows on the cut's smaller side
_LEAST_BEYOND_VALLEY = 24  # rows

_SPARSER = 15.0  # than the median row
_TAIL_SHARE = 0.035
_FAR = 3.5  # times the distance from the median to the 84th percentile


class _Cut(NamedTuple):
    """A cost, and the shares of the data and of the probes that lie beyond it."""

    cost: float
    data: float
    probes: float


def signal_cutoff(costs: FloatArray, probe_costs: FloatArray) -> float:
    """Return the cost up to which points are more likely signal than known clutter, or -inf."""
    cut = _best_cut(costs, probe_costs, least_caught=0)
    return -np.inf if cut is None else cut.cost


def outlier_cutoff(
    costs: FloatArray, distinct_costs: FloatArray, probe: Callable[[float], FloatArray]
) -> float:
    """Return the cost beyond which rows are rejected when there is no background.

    If clutter fills the data's box, that is where it begins. Otherwise a small share of sparse rows
    is rejected. Rows that are far out always are. `probe` gives the costs of even draws from the
    box, with some share trimmed off each side.
    """
    median, upper = np.quantile(distinct_costs, [0.5, 0.84])
    sparse = median + np.log(_SPARSER)
    far = max(sparse, median + _FAR * (upper - median))
    whole = _clutter_cut(costs, probe(0), _LEAST_CORRELATION)
    # Clutter that thins out, or one gross value, leaves most of the whole box empty, and then an
    # inner one finds far more. There a heavy tail looks like clutter too, but it has no valley.
    inner = _clutter_cut(costs, probe(_INNER_TRIM), _LEAST_INNER_CORRELATION)
    if inner and _is_valley(costs, inner.cost) and (not whole or inner.data > 2 * whole.data):
        cutoff = inner.cost
    elif whole:
        cutoff = whole.cost
    else:
        cutoff = max(sparse, np.quantile(costs, 1 - _TAIL_SHARE, method="higher"))
    return float(min(cutoff, far))


def _best_cut(costs: FloatArray, probe_costs: FloatArray, least_caught: float) -> _Cut | None:
    """Return the cut that tells data from clutter best, or None if the data may all be clutter."""
    count, probe_count = len(costs), len(probe_costs)
    costs, ties = np.unique(costs, return_counts=True)
    data = 1 - np.cumsum(ties) / count
    probes = 1 - np.searchsorted(np.sort(probe_costs), costs, side="right") / probe_count
    excess = 2 * (np.arcsin(np.sqrt(probes)) - np.arcsin(np.sqrt(data)))
    if excess.max() < _SIGNIFICANT * np.sqrt(1 / count + 1 / probe_count):
        return None
    # Whatever the clutter's share, this is proportional to Matthews' correlation between being
    # rejected and being clutter.
    merit = (probes - data) / np.sqrt(data * (1 - data) + 1 / count)
    best = np.argmax(merit * (probes >= least_caught))
    return _Cut(float(costs[best]), float(data[best]), float(probes[best]))


def _clutter_cut(costs: FloatArray, probe_costs: FloatArray, least: float) -> _Cut | None:
    """Return the best cut, if its correlation with being clutter is surely above `least`."""
    cut = _best_cut(costs, probe_costs, _LEAST_CAUGHT)
    if cut is None or cut.probes <= max(cut.data, _CLEAR) or cut.data * len(costs) < _LEAST_CLUTTER:
        return None
    # If only clutter lies beyond the cut, the clutter's share of the data is data / probes.
    correlation = np.sqrt((cut.probes - cut.data) / (1 - cut.data))
    if correlation - 2 / np.sqrt(len(costs)) < least:
        return None
    # Even clutter reaches as far out as the probes do, and the slope of one population does not.
    # To reject most of the data, or clutter that is not even, takes a valley between the two.
    farthest = np.sum(costs > np.quantile(probe_costs, 1 - _FAR_END))
    expected = len(costs) * _FAR_END * cut.data / cut.probes
    is_even = farthest + 2 * np.sqrt(expected) > _EVEN * expected
    return cut if (is_even and cut.data < 0.5) or _is_valley(costs, cut.cost) else None


def _is_valley(costs: FloatArray, cut: float) -> bool:
    """Say whether few costs lie around `cut`, in a span that would hold half of those beyond it."""
    beyond = costs[costs > cut]
    if len(beyond) < _LEAST_BEYOND_VALLEY:
        return False
    lower, upper = np.quantile(beyond, [0.25, 0.75])
    around = np.sum(np.abs(costs - (cut + beyond.min()) / 2) <= (upper - lower) / 2)
    return bool(upper > lower and around < _VALLEY * min(len(beyond), len(costs) - len(beyond)))
