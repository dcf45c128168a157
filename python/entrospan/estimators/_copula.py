"""The mutual information of a Gaussian copula, as far as the sample bears it out."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import thinned
from entrospan.estimators._means import exponential_row_means, one_minus
from entrospan.estimators._quadratic import log_volume_lost
from entrospan.estimators._uncertainty import Estimate
from entrospan.estimators._variational import variational_bound

_MOST_CROSSED = 1024  # rows
_REFUTED = 3.0  # standard errors

# These were chosen on the `tasks` table of bench/accuracy.py.
_RANK_NOISE = 3.5  # ranks cost a close pair this many nats, over n times the root of 1 - rho^2
_MISFIT = 0.01  # the share of the information that is too little for the counts to notice


class GaussianCopula:
    """Fitted to whitened normal scores. Breaking their ties would scale correlations by `tied`."""

    def __init__(self, x: FloatArray, y: FloatArray, tied: float) -> None:
        self._x, self._y, self._tied = x, y, tied
        n = x.shape[1]
        self._left, correlations, self._right = np.linalg.svd(x @ y.T / n, full_matrices=False)
        self._squares = np.minimum((tied * correlations) ** 2, 1 - n**-2)
        self.shannon = self._estimate(1.0)

    def estimate(self, order: float) -> Estimate:
        return self.shannon if order == 1 else self._estimate(order)

    def _estimate(self, order: float) -> Estimate:
        (dx, n), dy, t, squares = self._x.shape, len(self._y), one_minus(order), self._squares
        value = -float(np.log1p(-squares).sum()) / 2
        value += float(np.log1p(-t * t * squares).sum()) / (2 * t) if t else 0
        if dx + dy > 2:
            # Normal scores need not be jointly normal, and then the formula can claim too much.
            bounds = []
            for bound, error in self._bounds(t):
                if bound > value - _REFUTED * error:
                    break
                bounds.append((bound, error))
            else:
                return Estimate(*max(*bounds, (0.0, 1 / n)), order)  # a flat guess gives 0
        optimism = log_volume_lost(n, dx + dy) - log_volume_lost(n, dx) - log_volume_lost(n, dy)
        optimism -= t * dx * dy / (2 * (n - 1))
        slopes = squares * (1 - t * (1 - squares) / (1 - t * t * squares)) ** 2
        chance = order**2 * dx * dy / (2 * n)
        variance = max(float(slopes.sum()) - chance, chance) / (n - dx - dy)
        from_ranks = min(_RANK_NOISE / (n * math.sqrt(1 - squares[0])), 0.5)
        variance += (squares[0] * from_ranks) ** 2 + (_MISFIT * value) ** 2
        return Estimate(value - self._tied**2 * optimism, math.sqrt(variance), order)

    def _bounds(self, t: float) -> Iterator[tuple[float, float]]:
        """Read the copula's log density on the true pairs, and on pairs of different rows.

        A few pairs off its ridge would spoil the bound, so it is then raised to a floor.
        """
        u, v, rho = self._left.T @ self._x, self._right @ self._y, np.sqrt(self._squares)
        weights = rho / (1 - self._squares)
        of_u, of_v = -(weights * rho / 2) @ u**2, -(weights * rho / 2) @ v**2
        paired = weights @ (u * v) + of_u + of_v
        u, v, of_u, of_v = (thinned(each, _MOST_CROSSED) for each in (u, v, of_u, of_v))
        crossed = (u.T * weights) @ v + of_u[:, np.newaxis] + of_v
        # Pairs that share a row are not independent, so each row gives one value.
        others = crossed[~np.eye(len(crossed), dtype=bool)].reshape(len(crossed), -1)
        for floor in (-np.inf, *np.quantile(paired, [0.01, 0.1])):
            by_row = exponential_row_means(np.maximum(others, floor), 1 - t)
            yield variational_bound(np.maximum(paired, floor), by_row, t)
