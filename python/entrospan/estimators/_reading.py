"""One cluster's entropy: that of its fitted density, corrected by what its tree finds amiss."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan.estimators._calibration import Edges, GaussianTrees, gaussian_trees, misfit_variance
from entrospan.estimators._cloud import LOG_ROOT_TWO_PI, Warped, gaussian_parameters
from entrospan.estimators._estimate import corrected
from entrospan.estimators._means import tilted_mean, tilted_row_means, tilted_variance
from entrospan.estimators._quadratic import Quadratic

MAP_ERROR = 0.35  # what fitted maps get wrong, in nats a column, times the root of n

_NOISE_POINTS = 4096  # much larger trees are too few to show their own variance
_OVERFIT = 0.25  # nats a parameter: the maps gain less from noise than a full fit would
_SIGNIFICANT = 2.5
_NEGLIGIBLE = 0.005  # nats: the tree corrects so little well enough, with no closer look


class Reading:
    """A Gaussianised cluster and its tree.

    `surprises` holds each point's ln(reference / fitted density). `misfit` is the tree's correction
    to their mean, and `chance` is its standard deviation when the fit is right.
    """

    def __init__(self, warped: Warped, workers: int) -> None:
        self.white = warped.white
        self.d, self.n = len(warped.cloud), warped.size
        self.surprises = self.white.log_jacobians + self.white.energies + self.d * LOG_ROOT_TWO_PI
        self.edges = Edges.of(self.white, workers)
        self._edge_surprises = self.edges.average(self.surprises)
        self._workers = workers
        self._null = gaussian_trees(self.n, self.d, workers)
        self.misfit = tilted_mean(self.edges.misfits, 0) - self._null.mean_misfit
        self.chance = math.sqrt(misfit_variance(self.n, self.d) * (1 + 1 / len(self._null.misfits)))

    @property
    def fits_badly(self) -> bool:
        return self.misfit < -max(_SIGNIFICANT * self.chance, _NEGLIGIBLE)

    def entropy(self, tilt: float) -> tuple[float, float]:
        """Return the estimate and its mean squared error."""
        quadratic = Quadratic.fit(self.white, self.surprises, tilt)
        exact = quadratic.mean()
        unseen_tails = exact - tilted_mean(quadratic.at(self.white.cloud), tilt)
        fitted = tilted_mean(self.surprises, tilt) + unseen_tails
        usual, noise = self._on_null(
            lambda trees: tilted_row_means(trees.misfits + quadratic.on_null(trees.terms), tilt)
        )
        by_tree = tilted_mean(self.edges.misfits + self._edge_surprises, tilt) - (usual - exact)
        sampling = quadratic.variance(self.n)
        if not self.white.is_linear:
            seen = (1 - tilt) ** 2 * tilted_variance(self.surprises, tilt) / self.n
            sampling = max(sampling, seen)
        return self._conclude(quadratic, fitted, sampling, by_tree - fitted, noise)

    def trimmed_entropy(
        self, tilt: float, sparseness: FloatArray, kept: int
    ) -> tuple[float, float]:
        """The same over the `kept` points of least `sparseness`, with the density not rescaled."""
        quadratic = Quadratic.fit(self.white, self.surprises, tilt)

        def correction(misfits: FloatArray, surprises: FloatArray, keys: FloatArray) -> FloatArray:
            chosen = _least(keys, max(1, round(kept / self.n * keys.shape[1])))
            plain = np.take_along_axis(surprises, chosen, axis=1)
            read = plain + np.take_along_axis(misfits, chosen, axis=1)
            return tilted_row_means(read, tilt) - tilted_row_means(plain, tilt)

        def correction_of(trees: GaussianTrees) -> FloatArray:
            surprises = quadratic.on_null(trees.terms)
            return correction(trees.misfits, surprises, surprises)

        usual, noise = self._on_null(correction_of)
        own = self.edges.misfits, self._edge_surprises, self.edges.average(sparseness)
        found = float(correction(*np.array(own)[:, np.newaxis])[0])
        surprises = self.surprises[_least(sparseness, kept)]
        fitted = tilted_mean(surprises, tilt)
        # The kept region's edge moves too. Where the density is flat, noise alone draws it.
        edge = float(np.quantile(surprises, 0.95)) - fitted
        sampling = (tilted_variance(surprises, tilt) + (1 - kept / self.n) * edge**2) / kept
        sampling += math.log(self.n / kept) * self._parameters() / self.n / 2
        return self._conclude(quadratic, fitted, sampling, found - usual, noise)

    def _conclude(
        self, quadratic: Quadratic, fitted: float, sampling: float, correction: float, noise: float
    ) -> tuple[float, float]:
        overfit = (1 - quadratic.tilt) * _OVERFIT * self.white.parameters / self.n
        unbiased = fitted + quadratic.optimism(self.n) + overfit
        value, variance = corrected(unbiased, sampling, correction, noise)
        return value, variance + self._parameters() / (2 * self.n**2) + self._squared_bias(noise)

    def _parameters(self) -> float:
        return self.white.parameters + gaussian_parameters(self.d)

    def _squared_bias(self, noise: float) -> float:
        """Allow for what the maps and the tree both miss. The factors come from known densities."""
        # A tree sees only part of a misfit, the less the longer its edges are.
        blur = min(self.d / math.pow(self.n, 1 / self.d), 5)
        missed = 1.5 * blur * max(0, -self.misfit - self.chance)
        if not self.white.parameters:
            return missed**2 + 0.1 * noise
        return missed**2 + 0.7 * noise + (MAP_ERROR * self.d) ** 2 / self.n

    def _on_null(self, read: Callable[[GaussianTrees], FloatArray]) -> tuple[float, float]:
        """Return what Gaussian trees read on average, and the variance of our departure from it."""
        readings = few = read(self._null)
        if self.n > 2 * _NOISE_POINTS:
            few = read(gaussian_trees(_NOISE_POINTS, self.d, self._workers))
        gaps = few - tilted_mean(few, 0)
        variance = float(gaps @ gaps) / (len(few) - 1) * (1 + 1 / len(readings))
        variance *= 1 if few is readings else _NOISE_POINTS / self.n
        # A few trees may by chance look too alike.
        return tilted_mean(readings, 0), max(variance, self.chance**2)


def _least(keys: FloatArray, count: int) -> np.typing.NDArray[np.intp]:
    return keys.argpartition(count - 1, axis=-1)[..., :count]
