"""How a white cloud's density departs from a standard normal's, point by point.

A tree measures only its own points, and only on average. This takes neighbours instead: if the
cloud is normal, the mass of the ball that holds k of its n points is Gamma(k) / n.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._validation import FloatArray
from entrospan.estimators._cloud import TINY, Warped

_FARTHEST = 1e4  # squared; from there a ball's edge is too uncertain to tell anything


def log_ball_masses(points: FloatArray, radii: FloatArray, n: int, k: int) -> FloatArray:
    """Return ln(normal density / cloud's density) from the `radii` to its k-th nearest points."""
    squares = np.einsum("ij,ij->i", points, points)
    is_near = squares < _FARTHEST
    masses = special.chndtr(radii * radii * is_near, points.shape[1], squares * is_near)
    return np.where(is_near, np.log(n * np.fmax(masses, TINY)) - special.digamma(k), 0)


def local_misfits(white: Warped, workers: int) -> FloatArray:
    """Return a smooth estimate of ln(normal density / cloud's density) at each of its points."""
    points = np.ascontiguousarray(white.cloud.T)
    k = min(max(round(white.size**0.25), 16), white.size // 2)
    distances, rows = _core.nearest_neighbours(points, k, workers)
    misfits = log_ball_masses(points, distances[:, -1], white.size, k)
    # The neighbours' view of a point does not depend on its own luck.
    return np.asarray(misfits[rows].mean(axis=1))
