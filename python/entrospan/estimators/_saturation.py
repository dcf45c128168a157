"""Refuses a divergence that depends on what the reference's transform has rounded away."""

from __future__ import annotations

import math
from typing import NoReturn

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan.estimators._means import one_minus
from entrospan.estimators._uncertainty import Estimate
from entrospan.reference._scores import ROUNDED_MASS, ROUNDED_SCORE

_LARGEST_ON_CUBE = 8.3  # the normal score whose probability rounds to 1


def to_cube(scores: FloatArray) -> FloatArray:
    """Return the points on the unit cube, with some columns mirrored, which changes no tree."""
    n, d = scores.shape
    medians = np.median(scores, axis=0)
    # Floats are dense near 0 and sparse near 1.
    cube = special.ndtr(np.where(medians > 0, -scores, scores))
    # Points lie at least about 1 / n^2 apart in the other columns. One that is thinner than that
    # adds nothing to any edge, so the tree would have a dimension too few.
    is_flat = d > 1 and special.ndtr(-np.abs(medians).max()) < n**-2
    far = np.abs(scores).max(axis=1) > ROUNDED_SCORE
    has_merged = len(np.unique(cube[far], axis=0)) < far.sum()
    if np.abs(scores).max() > _LARGEST_ON_CUBE or is_flat or has_merged:
        raise ValueError(
            "the reference's transform has saturated: x lies too far from it for method='paper'"
        )
    return cube


def is_unmoved(divergence: Estimate, share: float, dim: int) -> bool:
    """Say whether a `share` of the points, left out where the CDFs round, could not matter.

    By Hölder's inequality they add at most share^order * mass^(1 - order) to the integral of
    f^order g^(1 - order), where the reference g has that mass out there.
    """
    order, t = divergence.order, one_minus(divergence.order)
    if t == 0 or math.isinf(divergence.value):
        return False
    log_most = order * math.log(share) + t * math.log(2 * dim * ROUNDED_MASS)
    return bool(np.logaddexp(0, log_most + t * divergence.value) / t < divergence.standard_error)


def refuse_saturated(count: int, n: int) -> NoReturn:
    raise ValueError(
        f"the reference's CDFs have saturated at {count} of the {n} points of x: they round to 0 "
        "or 1, and so do not say how far out those lie. Give the reference as a SciPy "
        "distribution or another class of entrospan.reference, or trim those points"
    )
