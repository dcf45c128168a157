"""Puts columns on one scale, so that distances do not depend on their units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from entrospan._data.arrays import FloatArray

LARGEST_COORDINATE = 1e100  # squared distances must not overflow
ROUNDING_ERROR = 2.0**-46  # relative: arithmetic leaves equal readings a few ulps apart

_MOST_QUANTILES = 4096


@dataclass(frozen=True)
class ColumnScaling:
    """Each column's centre and positive scale."""

    centres: FloatArray
    scales: FloatArray

    @classmethod
    def robust(cls, points: FloatArray) -> ColumnScaling:
        """Find each column's median, and its Winsorised standard deviation about it.

        Values at the median do not count, so a flag or a column of mostly zeros has the scale of
        its other values. A constant has that of its rounding error: any other value is far out.
        """
        ordered = np.sort(points.T)
        if len(points) > _MOST_QUANTILES:
            ordered = ordered[:, np.linspace(0, len(points) - 1, _MOST_QUANTILES).astype(int)]
        centres = ordered[:, ordered.shape[1] // 2].copy()
        halves = np.abs(ordered / 2 - centres[:, np.newaxis] / 2)  # halved, so as not to overflow
        least = np.maximum(ROUNDING_ERROR * np.abs(centres), np.finfo(np.float64).tiny)
        return cls(centres, np.maximum(2 * _winsorised_root_mean_square(halves), least))

    def apply(self, points: FloatArray) -> FloatArray:
        """Return the points centred and scaled, and within `LARGEST_COORDINATE` of 0."""
        with np.errstate(over="ignore"):
            scaled = (points - self.centres) / self.scales
        return np.clip(scaled, -LARGEST_COORDINATE, LARGEST_COORDINATE, out=scaled)


def _winsorised_root_mean_square(deviations: FloatArray) -> FloatArray:
    """Cap each row at twice its ninth decile, or at eight medians if that decile is gross too.

    Deviations of 0 are left out.
    """
    deviations.sort()
    rows, count = np.arange(len(deviations)), deviations.shape[1]
    positive = (deviations > 0).sum(axis=1)
    median = deviations[rows, count - 1 - positive // 2]
    ninth_decile = deviations[rows, count - 1 - positive // 10]
    cap = np.maximum(np.minimum(ninth_decile / 4, median), np.finfo(np.float64).tiny)
    shares = np.minimum(deviations / 8, cap[:, np.newaxis]) / cap[:, np.newaxis]
    mean_squares = np.einsum("ij,ij->i", shares, shares) / np.maximum(positive, 1)
    return np.asarray(8 * np.sqrt(mean_squares) * cap)
