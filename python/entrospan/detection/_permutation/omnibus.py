"""Combines the components' p-values, stops when the answer is plain, and explains it."""

from __future__ import annotations

from itertools import compress

import numpy as np

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.detection._permutation.components import COMPONENTS
from entrospan.detection._permutation.regression import Floats
from entrospan.detection._permutation.relabelling import Relabeller

# After each share of the relabellings, stop if the p-value is above a bound. The bounds fall, so
# the result is valid: it can be below a given level only if the p-value of one set stage is.
_STAGES = ((1 / 80, 0.25), (1 / 20, 0.12), (1 / 5, 0.07), (1, 0))
_FEWEST_RELABELLINGS = 127
_TAIL_RANKS = 6, 48
_PLAIN_MINUS_LOG_P = -np.log(1e-3)

_WEIGHTS = np.array([component.weight for component in COMPONENTS], float)
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())


def sequential_test(relabeller: Relabeller, n_resamples: int) -> tuple[float, float, FloatArray]:
    """Return the statistic, its p-value, and each component's own -ln p.

    The statistic is -ln of the weighted harmonic mean of the components' p-values.
    """
    statistics = relabeller.observed_statistics()
    for share, bound in _STAGES:
        count = min(max(round(share * n_resamples), _FEWEST_RELABELLINGS), n_resamples)
        if more := count + 1 - statistics.shape[1]:
            statistics = np.hstack([statistics, relabeller.random_statistics(more)])
        minus_log_p = _minus_log_pvalues(statistics)
        terms = minus_log_p + _LOG_WEIGHTS[:, np.newaxis]
        largest = terms.max(axis=0)
        combined = largest + np.log(np.exp(terms - largest).sum(axis=0))
        pvalue = float(np.mean(combined >= combined[0] - 1e-9))
        if pvalue > bound:
            break
    return float(combined[0]), pvalue, minus_log_p[:, 0]


def _minus_log_pvalues(statistics: Floats) -> FloatArray:
    """Rank each line. Its few largest values get an exponential tail in place of their ranks, or
    the winner of every component would tie. All relabellings are treated alike."""
    count = statistics.shape[1]
    ordered = np.sort(statistics).astype(np.float64)
    ranks = count - np.array(list(map(np.searchsorted, ordered, statistics)))
    near, far = (
        min(rank, count // parts) for rank, parts in zip(_TAIL_RANKS, (16, 2), strict=True)
    )
    minus_log_p: FloatArray = np.log(count / ranks)
    if near == 0:
        return minus_log_p
    start = ordered[:, [-near]]
    scale = (start - ordered[:, [-far]]) / np.log(far / near)
    tail = np.log(count / near) + (statistics - start) / np.where(scale > 0, scale, np.inf)
    return np.where(statistics > start, tail, minus_log_p)


def cause_of(relabeller: Relabeller, minus_log_p: FloatArray, counts_new: bool) -> str:
    """Name the change. `counts_new` says whether the observed subset is the new sample."""
    is_plain = minus_log_p >= min(_PLAIN_MINUS_LOG_P, minus_log_p.max() - 1)
    plain = list(compress(COMPONENTS, is_plain))
    depth = min(component.depth for component in plain)
    strongest = {}
    for component in (each for each in plain if each.depth == depth):
        deviance = max(relabeller.deviances(component)[0], key=abs, default=0)
        cause = component.cause
        if cause == "share":
            cause = "clump" if (deviance > 0) == counts_new else "hole"
        # A large shift empties bands and fills the tails too, so it wins a close call.
        strongest[abs(deviance) * (2 if cause == "shift" else 1)] = cause
    return strongest[max(strongest)]


def ranked_columns(relabeller: Relabeller, count: int) -> IndexArray:
    """Order the columns by the deviances of their own scores."""
    totals = np.zeros(count)
    for component in COMPONENTS:
        if component.reading == "largest":
            deviances, owners = relabeller.deviances(component)
            largest = np.zeros(count + 1, np.float32)
            for columns in owners:
                np.maximum.at(largest, columns, np.abs(deviances))
            totals += largest[:count] ** 2
    return np.argsort(-totals, kind="stable")
