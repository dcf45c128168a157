"""Mutual information: a Gaussian copula's, raised by what neighbour counts find beyond it.

Both err low, each on different data, and both read 0 on independent variables of any shape.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._maps.cloud import thinned
from entrospan.estimators._canonical import canonical_variates
from entrospan.estimators._copula import GaussianCopula
from entrospan.estimators._ksg import NeighbourCounts
from entrospan.estimators._ranks import Ranked, whitened
from entrospan.estimators._request import Request
from entrospan.estimators._uncertainty import Estimate, shrinkage

_MOST_REDUCED = 20_000  # rows
_LEAST_LEVELS, _LEAST_ROWS = 16, 4  # of labels that balls would blur; and rows to each
_APART = 8.0  # normal scores

# These were chosen on the `tasks` table of bench/accuracy.py.
_MOST_REDUCIBLE = 3.0  # nats: beyond, the variates' own error may be all that limits it
_REDUCTION = 0.05  # the share of the information that canonical variates may miss
# Standard deviations from which the counts widen the interval, and from which they move the value.
_SUSPECTED, _BELIEVED = 1.0, 2.5


class Variable:
    """The columns of one variable, of shape (d, n), made ready for any number of partners."""

    def __init__(self, columns: FloatArray, rng: np.random.Generator) -> None:
        ranked = Ranked.of(columns)
        self.scores = ranked.scores
        self.deviation = math.sqrt(np.mean(ranked.scores**2))  # below 1 if there are ties
        self.white = whitened(ranked.scores)
        positions = ranked.jittered(rng)
        self._margin, self._as_labels = _core.Margin(positions), None
        if len(columns) == 1:
            levels, self._codes = np.unique(columns[0], return_inverse=True)
            if _LEAST_LEVELS <= len(levels) <= len(positions) / _LEAST_ROWS:
                # They may be labels in no order. Set far apart, each keeps its balls to itself.
                self._as_labels = _core.Margin(positions + _APART * self._codes[:, np.newaxis])

    def views_with(self, other: Variable, workers: int) -> list[NeighbourCounts]:
        """Count neighbours as the values stand, and with either variable's taken as labels."""
        pairs = [(self._margin, other._margin)]
        for one, partner in ((self, other), (other, self)):
            if one._as_labels is not None and _jumps_between(one._codes, partner.scores):
                pairs.append((one._as_labels, partner._margin))
        d, n = self.scores.shape
        return [NeighbourCounts.of(*pair, n, (d, len(other.scores)), workers) for pair in pairs]


def _jumps_between(codes: IndexArray, scores: FloatArray) -> bool:
    """Say whether a column's mean or size departs, from code to code, from any smooth trend."""
    counts = np.bincount(codes)
    variances = np.convolve(1 / counts, [1, 4, 1], "valid")  # of second differences
    for values in (*scores, *np.abs(scores)):
        means = np.bincount(codes, values) / counts
        within = (values @ values - counts @ means**2) / (len(codes) - len(counts))
        if np.mean(np.diff(means, 2) ** 2 / variances) > within * (1 + 6 / math.sqrt(len(counts))):
            return True
    return False


def mutual_information(x: Variable, y: Variable, request: Request) -> list[Estimate]:
    """Estimate it at each order. Which estimate to believe is settled at order 1."""
    if not (len(x.white) and len(y.white)):  # a constant
        return [Estimate(0.0, 1 / x.scores.shape[1], order) for order in request.orders]
    views, reduced = x.views_with(y, request.workers), list(_reduced_views(x, y, request))
    best = max(views + reduced, key=_merit)
    copula = GaussianCopula(x.white, y.white, max(x.deviation, y.deviation))
    # A copula is a poor model of heavy ties, so it takes less to overrule it there.
    evidence = best.evidence_above(copula.shannon.value * (x.deviation * y.deviation) ** 2)
    share = shrinkage(evidence**2, _BELIEVED**2)
    suspicion = (1 - share) * shrinkage(evidence, _SUSPECTED)

    def at(order: float) -> Estimate:
        fitted, counted = copula.estimate(order), best.estimate(order)
        if best in reduced:
            error = math.hypot(counted.standard_error, _REDUCTION * counted.value)
            bounded = counted.bounded and views[0].estimate(order).bounded
            counted = Estimate(
                counted.value, error, order, bounded and counted.value < _MOST_REDUCIBLE
            )
        excess = counted.value - fitted.value
        variance = share * counted.standard_error**2 + (1 - share) * fitted.standard_error**2
        error = math.sqrt(variance + (suspicion * excess) ** 2)
        return Estimate(fitted.value + share * excess, error, order, counted.bounded)

    return [at(order) for order in request.orders]


def _merit(view: NeighbourCounts) -> float:
    return view.shannon[0][1] - view.noise(0)


def _reduced_views(x: Variable, y: Variable, request: Request) -> Iterator[NeighbourCounts]:
    """Count neighbours among ever more canonical variates, for as long as that finds more."""
    if len(x.scores) == len(y.scores) == 1:
        return
    found = -math.inf
    for pair in canonical_variates(*(thinned(each.scores, _MOST_REDUCED) for each in (x, y))):
        u, v = (Variable(variates, request.rng) for variates in pair)
        yield (view := max(u.views_with(v, request.workers), key=_merit))
        if view.shannon[0][1] < found + view.noise(0):
            return
        found = view.shannon[0][1]
