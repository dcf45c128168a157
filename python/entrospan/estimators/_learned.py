"""Divergences from a density that is itself known only by a sample.

The maps that make the sample a standard normal stand in for a reference's transform. A second
sample needs one such density, and mutual information one for each variable.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan.estimators._auto import auto_entropy, read_clusters
from entrospan.estimators._balls import local_misfits
from entrospan.estimators._cloud import Warped, gaussian_parameters
from entrospan.estimators._estimate import Figure
from entrospan.estimators._means import tilt_of
from entrospan.estimators._quadratic import Quadratic
from entrospan.estimators._reading import MAP_ERROR
from entrospan.estimators._sample import Draw, standardise

_LEAST_POINTS_ACROSS = 1.6  # the d-th root of n; below it, neighbours are hardly nearer than others


class LearnedDensity:
    """A sample's maps, and what they leave of its departure from a standard normal.

    Neighbours estimate that departure, with a bias. So the sample is measured against its own
    learned density, and `biases` holds what that reads at each order, where it should read 0.
    """

    def __init__(
        self, points: FloatArray, orders: Sequence[float], draw: Draw, workers: int
    ) -> None:
        start = standardise(points)
        readings = read_clusters(start, draw, workers)
        # Maps would only mangle clusters, which the estimator finds better as they are.
        self.white = readings[0].white if len(readings) == 1 else start.white
        self.biases = [Figure(0.0, 0.0)] * len(orders)
        self.own_misfits = None
        if len(readings) > 1 or readings[0].fits_badly:
            own = Warped.against_normal(self.white.cloud)
            if len(points) > _LEAST_POINTS_ACROSS ** points.shape[1]:
                self.own_misfits = local_misfits(self.white, workers)
                own = own.weighted(-self.own_misfits)
            entropies = auto_entropy(own, orders, own.size, draw, workers)
            self.biases = _without_moments(entropies, orders, [self.white])


def entropy_against(
    density: LearnedDensity,
    scores: FloatArray,
    orders: Sequence[float],
    kept: int,
    draw: Draw,
    workers: int,
) -> list[Figure]:
    """Estimate minus the divergence of other points, given as `scores` under the density's maps."""
    d, m, parameters = len(scores), density.white.size, density.white.parameters
    start = plain = Warped.against_normal(scores)
    if density.own_misfits is not None:
        start = plain.weighted(-local_misfits(density.white, workers, scores))
    entropies = auto_entropy(start, orders, kept, draw, workers)
    misfitting = (gaussian_parameters(d) + parameters) * (1 / m + 2 / start.size) / m
    misfitting += (MAP_ERROR * d) ** 2 / m if parameters else 0
    figures = []
    for (value, error, bounded), bias, order in zip(entropies, density.biases, orders, strict=True):
        gaussian = Quadratic.of_scores(plain.white, tilt_of(order))
        value += gaussian.reference_optimism(m) + order * parameters / (2 * m) - bias.value
        variance = error**2 + bias.error**2 + gaussian.reference_variance(m) + misfitting
        figures.append(Figure(value, math.sqrt(variance), bounded))
    return figures


def mutual_information(
    variables: Sequence[FloatArray], orders: Sequence[float], draw: Draw, workers: int
) -> list[Figure]:
    """Once each variable is a standard normal, so is the product of their densities."""
    densities = [LearnedDensity(points, orders, draw, workers) for points in variables]
    whites = [each.white for each in densities]
    start = Warped.against_normal(np.vstack([each.cloud for each in whites]))
    for each in densities:
        start = start if each.own_misfits is None else start.weighted(-each.own_misfits)
    entropies = _without_moments(
        auto_entropy(start, orders, start.size, draw, workers), orders, whites
    )
    return [
        Figure(a.value + b.value - joint.value, math.hypot(a.error, b.error, joint.error))
        for joint, a, b in zip(entropies, *(each.biases for each in densities), strict=True)
    ]


def _without_moments(
    entropies: Sequence[Figure], orders: Sequence[float], whites: Sequence[Warped]
) -> list[Figure]:
    """Take back the allowance for fitting means and covariances that were exact to begin with."""
    allowance = sum(gaussian_parameters(len(each.cloud)) / (2 * each.size) for each in whites)
    return [
        figure._replace(value=figure.value - order * allowance)
        for figure, order in zip(entropies, orders, strict=True)
    ]
