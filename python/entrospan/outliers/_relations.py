"""Linear relations between columns, from the covariance of the most ordinary rows.

The table `parts` of bench/outliers.py shows what they are worth.
"""

from __future__ import annotations

import numpy as np

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.outliers._cloud import Neighbourhoods

_LEAST_VARIANCE = 0.01  # the ordinary rows may all agree in a column where others do not
_LEAST_RIDGE = 1e-6
_RELATED = 4.0  # a variance inflation factor: the other columns explain three quarters of this one
_BROKEN = 4.0  # standard deviations off a relation


class Relations:
    """A Gaussian fitted to the `ordinary` rows of a `sample` of a cloud's `own` points.

    The columns are rounded to `steps`. `related` lists those that the others predict well. A row's
    breach is the factor by which its worst residual is too large, or 1.
    """

    def __init__(
        self, own: Neighbourhoods, sample: IndexArray, ordinary: IndexArray, steps: FloatArray
    ) -> None:
        count = len(ordinary)
        self._mean = own.centres[ordinary].mean(axis=0)
        centred = own.centres[ordinary] - self._mean
        covariance = centred.T @ centred / count
        variances = np.maximum(np.diag(covariance), _LEAST_VARIANCE)
        ridge = _LEAST_RIDGE + (len(steps) / count) ** 2  # few rows fit any relation by chance
        np.fill_diagonal(covariance, (1 + ridge) * variances + steps**2 / 12)
        precision = np.linalg.inv(covariance)
        self.related = np.flatnonzero(np.diag(precision) * variances > _RELATED)
        self._weights = (precision / np.sqrt(np.diag(precision))[:, np.newaxis])[self.related]

        self._worst = self.residuals(own.centres).max(axis=1, initial=0)
        # Measure each ordinary row as if it had been left out of the fit, like any new row.
        leverages = np.einsum("ij,ij->i", centred @ precision, centred) / (count + 1)
        self._worst[ordinary] /= 1 - leverages
        # Where residuals have heavy tails, a large one is no news.
        median, upper = np.quantile(np.maximum(self._worst[sample], 1), [0.5, 0.84])
        self._tolerance = max(_BROKEN, upper * (upper / median) ** 2)
        self.fitted = self._breaches(self._worst, own.rows)

    def of(self, new: Neighbourhoods) -> FloatArray:
        return self._breaches(self.residuals(new.centres).max(axis=1, initial=0), new.rows)

    def residuals(self, points: FloatArray) -> FloatArray:
        """Return how many standard deviations each related column is off, given all the others."""
        # Unlike a matrix product, einsum gives a row the same bits in any batch.
        return np.asarray(np.abs(np.einsum("ij,kj->ik", points - self._mean, self._weights)))

    def _breaches(self, worst: FloatArray, neighbours: IndexArray) -> FloatArray:
        suspects = np.flatnonzero(worst > self._tolerance)
        # A residual that a row's neighbours share is the shape of the data, and no breach.
        shared = np.median(self._worst[neighbours[suspects]], axis=1)
        breaches = np.ones(len(worst))
        breaches[suspects] = np.maximum(
            worst[suspects] / np.maximum(self._tolerance, 2 * shared), 1
        )
        return breaches
