"""Divergences from a density that is itself known only by a sample.

The maps that make the sample a standard normal stand in for a reference's transform. A second
sample needs one such density, and mutual information one for each variable.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from entrospan._validation import FloatArray
from entrospan.estimators._auto import auto_entropy
from entrospan.estimators._balls import local_misfits, neighbours_for
from entrospan.estimators._cloud import Warped, gaussian_parameters
from entrospan.estimators._estimate import Figure
from entrospan.estimators._gaussianise import gaussianise
from entrospan.estimators._means import tilt_of
from entrospan.estimators._quadratic import Quadratic
from entrospan.estimators._reading import Reading
from entrospan.estimators._sample import Draw, standardise


class LearnedDensity:
    """A sample's maps, and what they leave of its departure from a standard normal."""

    def __init__(self, points: FloatArray, draw: Draw, workers: int) -> None:
        n, d = points.shape
        self.white = gaussianise(standardise(points)).white
        self._workers = workers
        self._divergence = self.error = 0.0
        rest = Warped.against_normal(self.white.cloud)
        self.is_exact = not Reading(rest, workers).fits_badly
        if not self.is_exact:
            ((entropy, self.error, _),) = auto_entropy(rest, [1.0], n, draw, workers)
            self._divergence = gaussian_parameters(d) / (2 * n) - entropy

    def log_factors(self, scores: FloatArray | None = None) -> FloatArray | float:
        """Return ln(density / normal density) at the sample's own scores, or at others.

        Neighbours give its shape. Its mean comes from the estimator that will use it, so that the
        two biases cancel.
        """
        if self.is_exact:
            return 0.0
        own = local_misfits(self.white, self._workers)
        misfits = own if scores is None else local_misfits(self.white, self._workers, scores)
        return np.asarray(self._divergence + own.mean() - misfits)

    def inflation(self, order: float) -> float:
        """Return what the noise in `log_factors` adds to an exponential mean."""
        noise = float(special.polygamma(1, neighbours_for(self.white.size)))
        return 0.0 if self.is_exact else tilt_of(order) * noise / 2


def entropy_against(
    density: LearnedDensity,
    scores: FloatArray,
    orders: Sequence[float],
    kept: int,
    draw: Draw,
    workers: int,
) -> list[Figure]:
    """Estimate minus the divergence of other points, given as `scores` under the density's maps."""
    m, parameters = density.white.size, density.white.parameters
    start = Warped.against_normal(scores)
    entropies = auto_entropy(
        start.weighted(density.log_factors(scores)), orders, kept, draw, workers
    )
    figures = []
    for (value, error, bounded), order in zip(entropies, orders, strict=True):
        gaussian = Quadratic.of_scores(start.white, tilt_of(order))
        value += gaussian.reference_optimism(m) + order * parameters / (2 * m)
        variance = gaussian.reference_variance(m) + density.error**2
        variance += (gaussian_parameters(len(scores)) + parameters) * (1 / m + 2 / start.size) / m
        variance += (parameters > 0) * (0.35 * len(scores)) ** 2 / m
        figures.append(
            Figure(value - density.inflation(order), math.sqrt(error**2 + variance), bounded)
        )
    return figures


def mutual_information(
    variables: Sequence[FloatArray], orders: Sequence[float], draw: Draw, workers: int
) -> list[Figure]:
    """Once each variable is a standard normal, so is the product of their densities."""
    densities = [LearnedDensity(points, draw, workers) for points in variables]
    start = Warped.against_normal(np.vstack([each.white.cloud for each in densities]))
    for each in densities:
        start = start.weighted(each.log_factors())
    # The estimate allows for fitting means and covariances, but each variable's own are exact here.
    known = sum(gaussian_parameters(points.shape[1]) for points in variables) / (2 * start.size)
    entropies = auto_entropy(start, orders, start.size, draw, workers)
    return [
        Figure(
            order * known + sum(each.inflation(order) for each in densities) - value, error, bounded
        )
        for (value, error, bounded), order in zip(entropies, orders, strict=True)
    ]
