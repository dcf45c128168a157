"""Gaussian mixtures, whose conditionals are mixtures again."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.tables import read_table
from entrospan.reference._base import Reference
from entrospan.reference._elliptical import Gaussian
from entrospan.reference._parameters import as_covariance, as_vector, labels_of

_BLOCK_VALUES = 2**16  # per block of rows, over all components: bounds memory, and fits the cache
_TAIL_SCORE = 4.0  # beyond this, probabilities are summed as logarithms


class GaussianMixture(Reference):
    """A mixture of multivariate normal distributions.

    Parameters
    ----------
    weights : array-like of shape (m,)
        The components' probabilities, which sum to 1.
    means : array-like of shape (m, d), or (m,) for one column
    covariances : sequence of length m
        Each is a matrix, a diagonal or one variance, as for `Gaussian`.

    Attributes
    ----------
    weights : ndarray
    components : tuple of Gaussian
        Those of positive weight.

    Examples
    --------
    >>> from entrospan.reference import GaussianMixture
    >>> GaussianMixture([0.2, 0.8], [[-9, 0], [9, 5]], [1, 1]).transform([[9, 5]])
    array([[0.6, 0.5]])
    """

    def __init__(self, weights: ArrayLike, means: Any, covariances: Any) -> None:
        shares = as_vector(weights, "weights")
        if shares.min() < 0 or abs(shares.sum() - 1) > 1e-5:
            raise ValueError(f"weights must be at least 0 and sum to 1, got {shares.tolist()}")
        if not np.iterable(covariances):
            raise TypeError(f"covariances must hold one for each component, got {covariances!r}")
        covariances = list(covariances)
        if isinstance(means, list | tuple):
            columns = labels_of("means", *means) or labels_of("covariances", *covariances)
            means = [as_vector(mean, "means", columns) for mean in means]
            centres = read_table(means, "means").points
        else:
            centres, columns, _ = read_table(means, "means")
            columns = columns or labels_of("covariances", *covariances)
        if not len(shares) == len(centres) == len(covariances):
            raise ValueError(
                f"there are {len(shares)} weights, {len(centres)} means and "
                f"{len(covariances)} covariances, but each component needs one of each"
            )
        super().__init__(centres.shape[1], columns)
        self.weights = shares[shares > 0] / shares.sum()
        self.components = tuple(
            self._component(index, centres[index], covariance)
            for index, covariance in enumerate(covariances)
            if shares[index] > 0
        )

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        scores = np.empty_like(values)
        block = max(1, _BLOCK_VALUES // (self.dim * len(self.weights)))
        for start in range(0, len(values), block):
            rows = slice(start, start + block)
            seen = self._component_scores(given[rows], given[rows])
            asked = seen if values is given else self._component_scores(values[rows], given[rows])
            scores[rows] = _mixture_scores(self._log_posteriors(seen), asked)
        return scores

    def _log_density(self, points: FloatArray, steps: FloatArray) -> FloatArray:
        logs = [
            np.log(weight)
            + np.log(np.diag(part.whitening)).sum()
            + part._log_density(points, steps)
            for weight, part in zip(self.weights, self.components, strict=True)
        ]
        return np.asarray(np.logaddexp.reduce(logs))

    def _component(self, index: int, mean: FloatArray, covariance: Any) -> Gaussian:
        try:
            return Gaussian(mean, as_covariance(covariance, "covariance", self.dim, self.columns))
        except ValueError as error:
            raise ValueError(f"component {index}: {error}") from None

    def _component_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        return np.stack([part.conditional_scores(values, given) for part in self.components])

    def _log_posteriors(self, seen: FloatArray) -> FloatArray:
        """Each component's probability given the columns before each one, shape (m, n, d)."""
        log_scales = np.log([np.diag(part.whitening) for part in self.components])
        evidence = np.empty_like(seen)
        evidence[..., 0] = np.log(self.weights)[:, np.newaxis]
        evidence[..., 1:] = log_scales[:, np.newaxis, :-1] - seen[..., :-1] ** 2 / 2
        logs = np.cumsum(evidence, axis=2)
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        return logs


def _mixture_scores(log_weights: FloatArray, component_scores: FloatArray) -> FloatArray:
    probabilities = (np.exp(log_weights) * special.ndtr(component_scores)).sum(axis=0)
    scores: FloatArray = special.ndtri(np.minimum(probabilities, 1))
    far = np.abs(scores) > _TAIL_SCORE
    if far.any():
        side = -np.sign(scores[far])
        log_tails = log_weights[:, far] + special.log_ndtr(side * component_scores[:, far])
        scores[far] = side * special.ndtri_exp(np.logaddexp.reduce(log_tails, axis=0))
    return scores
