"""Filaments: whether the data holds any, and how much denser a point is for lying on one."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.outliers._cloud import Cloud, Neighbourhoods

_DENSEST_SHARES = (1 / 64, 1 / 16, 1 / 4)
_LEAST_INSPECTED, _MOST_INSPECTED = 30, 1000
# Alignment runs from 0 in a solid to 1 on a line. Needles take over between these two values.
_SOLID, _THIN = 0.015, 0.05
_NEEDLE_WEIGHT = 1.5


def thinness(points: FloatArray, rows: IndexArray, volumes: FloatArray, dim: int) -> float:
    """Return 0 if the densest points fill the space around them, up to 1 if they form filaments."""
    if dim < 2 or rows.shape[1] < 2:
        return 0.0
    step = max(1, len(points) // (16 * _MOST_INSPECTED))
    order = step * np.argsort(volumes[::step])
    excess = 0.0
    for share in _DENSEST_SHARES:  # the very densest may be a solid clump beside the filaments
        densest = order[: max(_LEAST_INSPECTED, int(share * len(order)))]
        densest = densest[:: -(-len(densest) // _MOST_INSPECTED)]
        *_, alignment = _core.neighbourhood_shapes(points, points[densest], rows[densest], 1).T
        sure = alignment.mean() - alignment.std() / np.sqrt(len(densest))
        excess = max(excess, (sure * dim - 1) / (dim - 1))
    return float(np.interp(excess, [_SOLID, _THIN], [0, 1]))


def needle_gains(cloud: Cloud, near: Neighbourhoods, dim: int) -> FloatArray:
    """Return what to add to each centre's log density for the way its neighbours lie."""
    return _gains(_shapes(cloud, near), dim) - _gain_by_chance(min(dim, 8), min(cloud.k, 16))


def lopsidedness(cloud: Cloud, near: Neighbourhoods) -> FloatArray:
    """Return the squared length of the mean direction to each centre's neighbours, up to 1."""
    return _shapes(cloud, near)[:, 1]


def _shapes(cloud: Cloud, near: Neighbourhoods) -> FloatArray:
    return _core.neighbourhood_shapes(cloud.points, near.centres, near.rows, cloud.workers)


def _gains(shapes: FloatArray, dim: int) -> FloatArray:
    on_needle, lopsided, _ = shapes.T
    # Neighbours all to one side mean a slope, and a ball overstates the density at its foot.
    return np.asarray(_NEEDLE_WEIGHT * np.log(on_needle) - dim / 2 * lopsided)


@lru_cache(maxsize=128)
def _gain_by_chance(dim: int, neighbours: int) -> float:
    points = np.random.default_rng(0).random((1024, dim))
    order, _, rows = _core.nearest_neighbours(points, neighbours, 1)
    points = points[order]
    return float(np.median(_gains(_core.neighbourhood_shapes(points, points, rows, 1), dim)))
