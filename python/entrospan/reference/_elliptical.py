"""The Gaussian and Student's t, whose conditionals follow from Cholesky whitening."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.options import number_in
from entrospan.reference._base import Reference
from entrospan.reference._parameters import (
    as_covariance,
    as_vector,
    labels_of,
    whitening_matrix,
)
from entrospan.reference._scores import LARGEST_SCORE, SMALLEST_PROBABILITY


class Gaussian(Reference):
    """A multivariate normal distribution.

    Parameters
    ----------
    mean : array-like of shape (d,), or a number
    cov : array-like of shape (d, d) or (d,), or a number
        The covariance matrix, its diagonal, or one variance for all columns.

    Attributes
    ----------
    mean, cov : ndarray
    whitening : ndarray of shape (d, d)
        Lower triangular. The normal scores are ``(x - mean) @ whitening.T``.

    Examples
    --------
    >>> from entrospan.reference import Gaussian
    >>> Gaussian([0, 0], [[1, 0.6], [0.6, 1]]).normal_scores([[1, 1]])
    array([[1. , 0.5]])
    """

    def __init__(self, mean: ArrayLike, cov: ArrayLike) -> None:
        columns = labels_of("mean", mean) or labels_of("the covariance", cov)
        self.mean = as_vector(mean, "mean", columns)
        super().__init__(len(self.mean), columns)
        self.cov = as_covariance(cov, "the covariance", self.dim, columns)
        self.whitening = whitening_matrix(self.cov, "the covariance")

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        bound = LARGEST_SCORE / np.abs(self.whitening).max(axis=0)
        centred = np.clip(given - self.mean, -bound, bound)
        scores = centred @ self.whitening.T
        if values is not given:
            moved = np.clip(values - self.mean, -bound, bound) - centred
            scores += moved * np.diag(self.whitening)
        return scores

    def _log_density(self, points: FloatArray, steps: FloatArray) -> FloatArray:
        scores = self.unchecked_scores(points)
        return np.asarray(np.einsum("ij,ij->i", scores, scores) / -2)


class StudentT(Reference):
    """A multivariate t distribution, with the parameters of `scipy.stats.multivariate_t`.

    Parameters
    ----------
    loc : array-like of shape (d,), or a number
    shape : array-like of shape (d, d) or (d,), or a number
        The scale matrix. The covariance is ``shape * df / (df - 2)``.
    df : float
        Degrees of freedom, above 0.

    Examples
    --------
    >>> from entrospan.reference import StudentT
    >>> StudentT([0, 0], 1, df=1).transform([[1, 0]])
    array([[0.75, 0.5 ]])
    """

    def __init__(self, loc: ArrayLike, shape: ArrayLike, df: float) -> None:
        self.df = number_in("df", df, 0, np.inf, "()")
        self._gaussian = Gaussian(loc, shape)
        super().__init__(self._gaussian.dim, self._gaussian.columns)

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        # Each column seen adds a degree of freedom, and its square to the scale of the next.
        squares = np.zeros_like(given)
        squares[:, 1:] = self._gaussian.unchecked_scores(given)[:, :-1] ** 2
        df = self.df + np.arange(self.dim, dtype=np.float64)
        scales = np.sqrt((self.df + np.cumsum(squares, axis=1)) / df)
        t = self._gaussian.conditional_scores(values, given) / scales
        return np.copysign(special.ndtri_exp(_log_t_tail(df, np.abs(t))), t)

    def _log_density(self, points: FloatArray, steps: FloatArray) -> FloatArray:
        squares = -2 * self._gaussian._log_density(points, steps)
        return -(self.df + self.dim) / 2 * np.log1p(squares / self.df)


def _log_t_tail(df: FloatArray, t: FloatArray) -> FloatArray:
    tail = special.stdtr(df, -t)
    logs: FloatArray = np.log(np.maximum(tail, SMALLEST_PROBABILITY))
    far = tail < SMALLEST_PROBABILITY
    if far.any():
        df, t = np.broadcast_to(df, t.shape)[far], t[far]
        # The tail tends to the density times (df + t^2) / (df t).
        log_peak = -special.betaln(df / 2, 0.5) - np.log(df) / 2
        logs[far] = log_peak - (df - 1) / 2 * np.log1p(t * t / df) - np.log(t)
    return logs
