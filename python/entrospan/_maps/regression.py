"""Location-scale regression, for a column that follows another along a curve."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import TINY, Affine, Cloud, centred, log_deviations, thinned

_LOCATION_DEGREE, _SCALE_DEGREE = 7, 3


@dataclass(frozen=True)
class LocationScale:
    """Replaces `column` by its standardised residual, given the column `along`.

    The curves stay level beyond the `limits`, where nothing is known of them.
    """

    column: int
    along: int
    limits: tuple[float, float]
    location: FloatArray
    log_scale: FloatArray

    def __call__(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        curves = _curves(values[np.newaxis, self.along].clip(*self.limits))[0]
        log_slopes = -_log_scales(self.log_scale, curves)
        mapped = values.copy()
        mapped[self.column] = (values[self.column] - self.location @ curves) * np.exp(log_slopes)
        return mapped, log_slopes


def remove_trend(cloud: Cloud) -> Cloud:
    """Take out the strongest curved trend of one column along another."""
    logs = log_deviations(cloud.values)
    cloud = cloud.through(Affine(cloud.mean, np.diag(np.exp(-logs)), -float(logs.sum())))
    along, column = _most_curved_pair(thinned(cloud.values, 1024))
    values, limits = cloud.values[column], (cloud.values[along].min(), cloud.values[along].max())
    curves = _curves(cloud.values[np.newaxis, along])[0]

    location = regress(values, curves, curves)
    plain = LocationScale(column, along, limits, location, np.zeros(1))
    sizes, gentle = np.abs(values - location @ curves), curves[: _SCALE_DEGREE + 1]
    log_scale = regress(np.log(sizes + 0.05 * sizes.mean() + TINY), gentle, gentle)
    location = regress(values, curves, curves * np.exp(-2 * _log_scales(log_scale, curves)))
    scaled = LocationScale(column, along, limits, location, log_scale)
    trials = (
        cloud.through(each, _LOCATION_DEGREE + len(each.log_scale)) for each in (plain, scaled)
    )
    return min(trials, key=lambda each: each.cost)


def powers_of(values: FloatArray, degree: int) -> FloatArray:
    powers = np.empty((len(values), degree + 1, values.shape[1]))
    powers[:, 0] = 1
    for k in range(degree):
        np.multiply(powers[:, k], values, out=powers[:, k + 1])
    return powers


def gram_of(basis: FloatArray, weighted: FloatArray) -> FloatArray:
    """Return the matrix of the normal equations, with enough of a ridge to be invertible."""
    gram = weighted @ basis.swapaxes(-1, -2)
    identity = np.eye(gram.shape[-1])
    return np.asarray(gram * (1 + 1e-10 * identity) + 1e-12 * identity)


def regress(values: FloatArray, basis: FloatArray, weighted: FloatArray) -> FloatArray:
    """Solve least squares on the rows of `basis`; `weighted` is `basis` times the weights."""
    return np.asarray(np.linalg.solve(gram_of(basis, weighted), weighted @ values))


def _log_scales(weights: FloatArray, curves: FloatArray) -> FloatArray:
    return np.asarray(weights @ curves[: len(weights)]).clip(-20, 20)


def _most_curved_pair(values: FloatArray) -> tuple[int, int]:
    """Return the column whose curves best explain another's value and size, and that other."""
    curves = _curves(values)
    inverses = np.linalg.inv(gram_of(curves, curves))

    def unexplained(targets: FloatArray) -> FloatArray:
        products = curves @ targets.T
        explained = ((inverses @ products) * products).sum(axis=1) / (targets**2 + TINY).sum(axis=1)
        return np.asarray(np.maximum(1 - explained, 1e-9))

    squares = np.maximum((values * values).sum(axis=1), TINY)
    left_by_lines = 1 - (values @ values.T) ** 2 / squares / squares[:, np.newaxis]
    gains = left_by_lines / unexplained(values) / unexplained(centred(np.abs(values)))
    np.fill_diagonal(gains, -np.inf)
    return divmod(int(gains.argmax()), len(values))


def _curves(values: FloatArray) -> FloatArray:
    """Return smooth functions of each standardised column, of which only two are unbounded."""
    bounded = powers_of(values / np.sqrt(4 + values**2), _LOCATION_DEGREE)
    return np.concatenate([bounded, powers_of(values, 2)[:, 1:]], axis=1)
