"""How a white cloud's density departs from a standard normal's, point by point.

A tree measures only its own points, and only on average. This takes neighbours instead: if the
cloud is normal, the mass of the ball that holds k of its n points is Gamma(k) / n.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.estimators._cloud import TINY, Warped

_FARTHEST = 1e4  # squared; from there a ball's edge is too uncertain to tell anything


def local_misfits(white: Warped, workers: int, at: FloatArray | None = None) -> FloatArray:
    """Estimate ln(normal density / the cloud's density) at its own points, or `at` another's."""
    own = np.ascontiguousarray(white.cloud.T)
    k = min(max(round(math.pow(white.size, 0.25)), 16), white.size // 2)
    if at is None:
        points, radii = own, np.empty(white.size)
        order, distances, _ = _core.nearest_neighbours(own, k, workers)
        radii[order] = distances[:, -1]
    else:
        points = np.ascontiguousarray(at.T)
        distances = _core.NeighbourIndex(own).query(points, k + 1, workers)[0]
        # A row that both clouds hold is not its own neighbour.
        radii = np.where(distances[:, 0] < 1e-9, distances[:, -1], distances[:, -2])
    squares = np.einsum("ij,ij->i", points, points)
    is_near = squares < _FARTHEST
    masses = special.chndtr(radii * radii * is_near, points.shape[1], squares * is_near)
    misfits = np.log(white.size * np.fmax(masses, TINY)) - special.digamma(k)
    return np.where(is_near, misfits, 0)
