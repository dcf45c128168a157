"""Chooses the maps that bring a cloud closest to a Gaussian.

Entropy changes by a map's log Jacobian and by nothing else, so a poor map costs accuracy, never
consistency.
"""

from __future__ import annotations

from entrospan._maps.cloud import PENALTY, Cloud, thinned
from entrospan._maps.ica import separate_sources
from entrospan._maps.marginal import map_columns, map_radius
from entrospan._maps.regression import remove_trend

JOINT_MAPS = (map_radius, remove_trend, separate_sources)  # each is in accuracy.py's `ablation`

_LEAST_POINTS = 32
_POINTS_PER_COLUMN = 12  # with fewer, the joint maps would fit noise
_MOST_MIXED_COLUMNS = 64  # beyond, only the radial map is quick enough
_MOST_MAPS = 6
_MOST_TRIED = 2**14
_NEGLIGIBLE = 2e-4  # nats a point


def by_columns(cloud: Cloud) -> tuple[Cloud, bool]:
    """Map each column alone, if that pays, and say whether the search can end there."""
    if cloud.size < _LEAST_POINTS:
        return cloud, True
    mapped = map_columns(cloud)
    is_done = len(cloud.values) == 1 or mapped.looks_gaussian
    return mapped if _pays(cloud, mapped) else cloud, is_done


def gaussianise(cloud: Cloud) -> Cloud:
    """Take greedy steps of penalised likelihood."""
    d, n = cloud.values.shape
    for _ in range(_MOST_MAPS):
        best, is_done = by_columns(cloud)
        if is_done or n < _POINTS_PER_COLUMN * d:
            return best
        best = min(best, _by_best_joint_map(cloud), key=lambda each: each.cost)
        if not _pays(cloud, best):
            break
        cloud = best
        if cloud.looks_gaussian:
            break
    return cloud


def _by_best_joint_map(cloud: Cloud) -> Cloud:
    """Try each map, on a part of a large cloud, and return the whole after the best one."""
    fits = JOINT_MAPS if len(cloud.values) <= _MOST_MIXED_COLUMNS else JOINT_MAPS[:1]
    trial = cloud if cloud.size <= _MOST_TRIED else Cloud.of(thinned(cloud.values, _MOST_TRIED))
    results = {fit: fit(trial) for fit in fits}
    best = min(results, key=lambda fit: results[fit].cost)
    return results[best] if trial is cloud else best(cloud)


def _pays(before: Cloud, after: Cloud) -> bool:
    return after.cost < before.cost - max(PENALTY, _NEGLIGIBLE * before.size)
