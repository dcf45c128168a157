"""The default method: fit a density by invertible maps, and let the tree correct it.

Everything here is an entropy relative to a reference, which is minus the divergence from it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from entrospan._data.arrays import IndexArray
from entrospan.estimators._balls import local_misfits
from entrospan.estimators._cloud import Warped
from entrospan.estimators._clusters import cluster_cost, divide
from entrospan.estimators._estimate import Figure
from entrospan.estimators._gaussianise import by_columns, gaussianise
from entrospan.estimators._means import influences, tilt_of, tilted_mean
from entrospan.estimators._reading import Reading
from entrospan.estimators._sample import Draw
from entrospan.estimators._tails import entropy_is_bounded, kullback_leibler_is_bounded

_UNBIASED_CHARGE = 0.5
_APART = 0.01  # nats of doubt about a point's cluster
_SURELY_GAUSSIAN = 64  # with fewer points, a heavy tail can pass for a normal one


def auto_entropy(
    start: Warped, orders: Sequence[float], kept: int, draw: Draw, workers: int
) -> list[Figure]:
    """Estimate the entropy of the `kept` densest points, at each order."""
    readings = read_clusters(start, draw, workers)
    if kept < start.size:
        return _trimmed(readings, orders, kept, workers)
    sizes = np.array([each.n for each in readings])
    figures = []
    for tilt in map(tilt_of, orders):
        value, error = _pooled([each.entropy(tilt) for each in readings], sizes, sizes, tilt)
        figures.append(Figure(value, error, _is_bounded(readings, start, tilt)))
    return figures


def read_clusters(start: Warped, draw: Draw, workers: int) -> list[Reading]:
    """Read the cloud as a whole, unless its clusters are better fitted one by one."""
    simple, is_done = first_try = by_columns(start)
    whole = Reading(simple, workers) if is_done else None
    if whole and not whole.fits_badly:
        return [whole]
    parts, overlap = divide(start, draw)
    clusters = [gaussianise(each) for each in parts]
    cost = sum(cluster_cost(each, start.size, _UNBIASED_CHARGE) for each in clusters)

    def is_beaten(warped: Warped) -> bool:
        own_cost = cluster_cost(warped, start.size, _UNBIASED_CHARGE)
        return bool(clusters) and cost < own_cost

    # No map bridges a gap, so clusters that stand apart need not wait for the search.
    if overlap > _APART or not is_beaten(simple):
        warped = gaussianise(start, first_try)
        if not is_beaten(warped):
            return [whole or Reading(warped, workers)]
    return [Reading(each, workers) for each in clusters]


def _trimmed(
    readings: Sequence[Reading], orders: Sequence[float], kept: int, workers: int
) -> list[Figure]:
    keys = [
        each.surprises
        - math.log(each.n)
        + (local_misfits(each.white, workers) if each.fits_badly else 0)
        for each in readings
    ]
    sizes = np.array([each.n for each in readings])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    counts = np.bincount(
        owners[np.concatenate(keys).argpartition(kept)[:kept]], minlength=len(sizes)
    )
    used = np.flatnonzero(counts).tolist()
    figures = []
    for tilt in map(tilt_of, orders):
        parts = [readings[i].trimmed_entropy(tilt, keys[i], counts[i]) for i in used]
        figures.append(Figure(*_pooled(parts, sizes[used], counts[used], tilt)))
    return figures


def _pooled(
    parts: Sequence[tuple[float, float]], sizes: IndexArray, kept: IndexArray, tilt: float
) -> tuple[float, float]:
    """Combine clusters' values and squared errors into one value and its error."""
    if len(parts) == 1:
        return parts[0][0] + math.log(kept[0] / sizes[0]), math.sqrt(parts[0][1])
    values, squared_errors = np.transpose(parts)
    total = kept.sum()
    values, shares = values + np.log(total / sizes), kept / total
    moves = influences(values, tilt, shares)
    weights = shares * (1 + tilt * moves)
    between = (1 - tilt) ** 2 * (shares @ moves**2) / total
    # Clusters' biases tend to agree, so their errors add up further than independent ones would.
    within = (weights**2 @ squared_errors + (weights @ np.sqrt(squared_errors)) ** 2) / 2
    return tilted_mean(values, tilt, shares), math.sqrt(between + within)


def _is_bounded(readings: Sequence[Reading], start: Warped, tilt: float) -> bool:
    is_divergence = start.scores is not None
    is_gaussian = (
        len(readings) == 1 and readings[0].white.is_linear and start.size >= _SURELY_GAUSSIAN
    )
    if is_divergence == (tilt > 0) or (is_gaussian and tilt <= 0.5):
        return True
    surprises = np.concatenate([each.surprises - math.log(each.n) for each in readings])
    if is_divergence:
        return kullback_leibler_is_bounded(surprises)
    return entropy_is_bounded(surprises, len(start.cloud), tilt)
