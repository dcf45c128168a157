"""One cluster's entropy: that of its fitted density, corrected by what its tree finds amiss."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray
from entrospan._density import NeighbourDensity
from entrospan._maps.cloud import Cloud, gaussian_parameters, normal_log_density
from entrospan._maps.ica import Unmixing
from entrospan._maps.mixture import least_size
from entrospan.estimators._means import exponential_mean, exponential_row_means, influence_variance
from entrospan.estimators._quadratic import Quadratic
from entrospan.estimators._tree_correction import GaussianTrees, TreeCorrection, null_generator
from entrospan.estimators._uncertainty import shrinkage

# These were chosen on the `panels` and `tasks` tables of bench/accuracy.py.
MAP_ERROR = 0.35  # what fitted maps get wrong, in nats a column, times the root of n
_OVERFIT = 0.25  # nats a parameter: the maps gain less from noise than a full fit would
_FALL, _RISE = 1.6, 3.2  # standard deviations: a poor fit nearly always overstates an entropy
_UNSEEN = 1.8  # the misfit that a tree misses, for each nat that it sees and each unit of blur
_RATE = 1.5  # the unresolved misfit falls like an edge's length to this power
_EXTRAPOLATION = 0.1  # the share of the unseen tails' term that a nonlinear fit may get wrong
_NOISE_ANYWAY, _NOISE_AS_BIAS = 0.1, 0.6  # shares of the tree's variance: always, and after maps

_TRUSTED_SIZE = 12  # points
_SIGNIFICANT = 2.5
_NEGLIGIBLE = 0.005  # nats: the tree corrects so little well enough, with no closer look


class Entropy(NamedTuple):
    value: float
    variance: float
    bias: float  # its likely size


class ClusterFit:
    """A Gaussianised cluster. `log_ratios` holds each point's ln(reference / fitted density)."""

    def __init__(self, cloud: Cloud, workers: int) -> None:
        self.cloud, self.white = cloud, cloud.white
        self.d, self.n = cloud.values.shape
        self.log_ratios = self.white.log_reference - normal_log_density(self.white.values)
        self._workers = workers

    @cached_property
    def tree(self) -> TreeCorrection:
        return TreeCorrection(self.white.values, self._workers)

    @property
    def missed_likelihood(self) -> float:
        """By how much the tree finds that the true log likelihood exceeds the fit's."""
        return float(-self.n * (self.tree.misfit + self.unresolved)) if self.fits_badly else 0.0

    @property
    def fits_badly(self) -> bool:
        return self.tree.misfit < -max(_SIGNIFICANT * self.tree.chance, _NEGLIGIBLE)

    @cached_property
    def unresolved(self) -> float:
        """What more points would add to the misfit, judged by what a quarter of them miss."""
        if not self.fits_badly or self.n < 4 * least_size(self.d):
            return 0.0
        shuffled = null_generator(self.n, self.d).permutation(self.white.values, axis=1)
        quarters = np.array_split(shuffled, 4, axis=1)
        coarse = np.mean([TreeCorrection(each, self._workers).misfit for each in quarters])
        drift = min(self.tree.misfit - float(coarse), 0)
        return drift * shrinkage(drift, self.tree.chance) / (4 ** (_RATE / min(self.d, 5)) - 1)

    def entropy(self, t: float) -> Entropy:
        """Return the estimate at order 1 - t."""
        quadratic, edges = Quadratic.fit(self.white, self.log_ratios, t), self.tree.edges
        exact, fitted = quadratic.mean(), quadratic.at(self.white.values)
        unseen_tails = exact - exponential_mean(fitted, t)
        plug_in = exponential_mean(self.log_ratios, t) + unseen_tails
        usual, noise = self.tree.on_null(
            lambda trees: exponential_row_means(trees.misfits + quadratic.on_null(trees.terms), t)
        )
        by_tree = exponential_mean(edges.misfits + edges.average(self.log_ratios), t)
        correction = by_tree - (usual - exact) - plug_in
        # Far from the reference a point or two carry all the weight, and can correct nothing.
        effective_size = self.n / (1 + t * t * influence_variance(fitted, t))
        trust = min((effective_size - 1) / _TRUSTED_SIZE, 1) ** 2
        variance = quadratic.variance(self.n)
        if not self.white.is_linear:
            # A sample that lacks its share of the tails understates its own variance too.
            seen = (1 - t) ** 2 * influence_variance(self.log_ratios, t) / self.n
            variance = (1 + t) * max(variance, seen) + (_EXTRAPOLATION * unseen_tails) ** 2
        if trust < 1 and not self.white.is_linear:
            # What those points add to the quadratic is as uncertain, and so is its curvature.
            by_points = plug_in - exact - float(np.median(self.log_ratios - fitted))
            by_maps = exact - Quadratic.of_scores(self.white, t).mean()
            plug_in -= (1 - trust) * by_points
            variance += ((1 - trust) * (abs(by_points) + abs(by_maps)) / 2) ** 2
        return self._corrected(quadratic, plug_in, variance, trust * correction, trust**2 * noise)

    def sparseness(self) -> FloatArray:
        """Return each point's ln(reference / density) - ln n, from neighbours if the fit is bad."""
        keys = self.log_ratios - math.log(self.n)
        if self.fits_badly:
            k = min(max(round(math.pow(self.n, 0.25)), 16), self.n // 2)
            keys += NeighbourDensity(self.white.values.T, k, self._workers).log_normal_ratios()
        return keys

    def trimmed_entropy(self, t: float, sparseness: FloatArray, kept: int) -> Entropy:
        """As `entropy`, over the `kept` points of least `sparseness`, and not rescaled."""
        quadratic, edges = Quadratic.fit(self.white, self.log_ratios, t), self.tree.edges

        def correction(misfits: FloatArray, log_ratios: FloatArray, keys: FloatArray) -> FloatArray:
            chosen = _least(keys, max(1, round(kept / self.n * keys.shape[1])))
            plain = np.take_along_axis(log_ratios, chosen, axis=1)
            by_tree = plain + np.take_along_axis(misfits, chosen, axis=1)
            return exponential_row_means(by_tree, t) - exponential_row_means(plain, t)

        def correction_of(trees: GaussianTrees) -> FloatArray:
            log_ratios = quadratic.on_null(trees.terms)
            return correction(trees.misfits, log_ratios, log_ratios)

        usual, noise = self.tree.on_null(correction_of)
        own = edges.misfits, edges.average(self.log_ratios), edges.average(sparseness)
        found = float(correction(*np.array(own)[:, np.newaxis])[0])
        log_ratios = self.log_ratios[_least(sparseness, kept)]
        plug_in = exponential_mean(log_ratios, t)
        # The kept region's edge moves too. Where the density is flat, noise alone draws it.
        edge = float(np.quantile(log_ratios, 0.95)) - plug_in
        variance = (influence_variance(log_ratios, t) + (1 - kept / self.n) * edge**2) / kept
        variance += math.log(self.n / kept) * self._parameters() / self.n / 2
        return self._corrected(quadratic, plug_in, variance, found - usual, noise)

    def _corrected(
        self, quadratic: Quadratic, plug_in: float, variance: float, correction: float, noise: float
    ) -> Entropy:
        """Undo the fit's optimism, and add as much of the correction as stands out from noise."""
        overfit = (1 - quadratic.t) * _OVERFIT * self.white.parameters / self.n
        share = shrinkage(correction, (_FALL if correction < 0 else _RISE) * math.sqrt(noise))
        unbiased = plug_in + quadratic.optimism(self.n) + overfit
        value = unbiased + share * correction + self.unresolved
        variance += (share + _NOISE_ANYWAY) * noise + self._parameters() / (2 * self.n**2)
        return Entropy(value, variance, self._bias(quadratic.t, noise))

    def _parameters(self) -> float:
        return self.white.parameters + gaussian_parameters(self.d)

    def _bias(self, t: float, noise: float) -> float:
        """Allow for what the maps and the tree both miss."""
        # A tree sees only part of a misfit: the less, the longer its edges, as in the tails.
        if missed := max(0, -self.tree.misfit - self.tree.chance):
            tails = t * math.sqrt(influence_variance(self.log_ratios, t)) / 2
            missed *= _UNSEEN * (blur(self.n, self.d) + tails)
        missed = max(missed, -self.unresolved)
        if not self.white.parameters:
            return missed
        is_unmixed = any(isinstance(step, Unmixing) for step in self.white.maps)
        # Sources that are not quite unmixed have blurred edges.
        from_maps = MAP_ERROR * self.d / math.sqrt(self.n) * (2 + 2 * t if is_unmixed else 1)
        return math.sqrt(missed**2 + from_maps**2 + _NOISE_AS_BIAS * noise)


def blur(n: int, d: int) -> float:
    """Return about the share of `n` points that lie within an edge of a boundary, up to a limit."""
    return min(d / math.pow(n, 1 / d), 5)


def _least(keys: FloatArray, count: int) -> NDArray[np.intp]:
    return keys.argpartition(count - 1, axis=-1)[..., :count]
