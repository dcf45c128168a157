"""The usual one-sample tests, against a standard normal. Large values are evidence of a change.

Expectations under the reference are in closed form, so none suffers from a finite sample of it.
"""

import numpy as np
from scipy import special, stats
from scipy.spatial.distance import pdist

NAMES = ["MMD", "energy", "KS"]


def statistics(window: np.ndarray) -> list[float]:
    """Return one window's statistic for each of NAMES, up to a constant."""
    squares = pdist(window, "sqeuclidean")
    return [_mmd(window, squares), _energy(window, squares), _kolmogorov_smirnov(window)]


def _mmd(window: np.ndarray, squares: np.ndarray) -> float:
    """Gaussian kernel exp(-r^2 / (2 s^2)), with 2 s^2 the reference's median squared distance."""
    n, d = window.shape
    variance = special.chdtri(d, 0.5)
    to_reference = (variance / (variance + 1)) ** (d / 2) * np.exp(
        -(window**2).sum(axis=1) / (2 * variance + 2)
    )
    return 2 * np.exp(-squares / (2 * variance)).sum() / n**2 - 2 * to_reference.mean()


def _energy(window: np.ndarray, squares: np.ndarray) -> float:
    n, d = window.shape
    to_reference = stats.chi.mean(d) * special.hyp1f1(-0.5, d / 2, -(window**2).sum(axis=1) / 2)
    return 2 * to_reference.mean() - 2 * np.sqrt(squares).sum() / n**2


def _kolmogorov_smirnov(window: np.ndarray) -> float:
    """The largest over the columns."""
    n = len(window)
    middles = (np.arange(n)[:, np.newaxis] + 0.5) / n
    return np.abs(special.ndtr(np.sort(window, axis=0)) - middles).max()
