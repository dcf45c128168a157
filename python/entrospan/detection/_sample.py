"""A transform learned from a sample. It need only be rough, since calibration allows for it."""

from __future__ import annotations

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray, next_float
from entrospan._data.labels import Labels
from entrospan._rounding import grid_steps
from entrospan.detection._flattening import Flattening

_KNOTS = 512
_RIDGE = 1e-3  # keeps whitening finite when one column determines another


class SampleFlattening(Flattening):
    """Ranks each column, removes the correlation of the ranks' normal scores, and ranks again.

    Ranks are bounded, so no single point can raise an alarm. It must be so: a sample cannot
    vouch for anything rarer than its own rarest point.
    """

    def __init__(
        self,
        sample: FloatArray,
        steps: FloatArray | None,
        columns: Labels,
        seed: int,
    ) -> None:
        super().__init__(_steps_of(sample) if steps is None else steps, columns, seed)
        self.sample_steps = np.nan_to_num(self.known_steps)
        self._marginals = _Marginals(sample)
        scores = self._scores(sample[np.newaxis], self.sample_steps)
        moments = scores.T @ scores / len(scores) + _RIDGE * np.eye(self.dim)
        self._whitening = np.linalg.inv(np.linalg.cholesky(moments)).T
        self._whitened_marginals = _Marginals(scores @ self._whitening)

    def to_cube(self, windows: FloatArray, steps: FloatArray) -> FloatArray:
        whitened = self._scores(windows, steps) @ self._whitening
        return self._whitened_marginals.cdf(whitened).reshape(windows.shape)

    def _scores(self, windows: FloatArray, steps: FloatArray) -> FloatArray:
        points = windows.reshape(-1, self.dim)
        shares = self._marginals.cdf(points + steps / 2)
        if steps.any() or self._marginals.has_ties:
            # A tied value goes anywhere within the CDF's jump, whether or not a grid explains it.
            below = self._marginals.cdf(next_float(points - steps / 2, -1))
            shares -= self.offsets(windows) * (shares - below)
        return special.ndtri(shares)


class _Marginals:
    """Each column's empirical CDF, interpolated between some of its order statistics."""

    def __init__(self, sample: FloatArray) -> None:
        n = len(sample)
        # Cosine spacing puts more of the knots in the tails.
        ranks = np.unique(np.rint((n - 1) * np.sin(np.linspace(0, np.pi / 2, _KNOTS)) ** 2))
        self._shares = (ranks + 1) / (n + 1)
        self._knots = [np.sort(column)[ranks.astype(np.intp)] for column in sample.T]
        self.has_ties = any((knots[1:] == knots[:-1]).any() for knots in self._knots)

    def cdf(self, points: FloatArray) -> FloatArray:
        shares = np.empty_like(points, order="C")
        for column, knots in enumerate(self._knots):
            shares[:, column] = np.interp(points[:, column], knots, self._shares)
        return shares


def _steps_of(sample: FloatArray) -> FloatArray:
    """Return the sample's grid steps, with NaN for a continuous column: a stream may round it."""
    steps = grid_steps(sample)
    distinct = np.array([len(np.unique(column)) for column in sample.T])
    return np.where((steps == 0) & (distinct > 0.99 * len(sample)), np.nan, steps)
