"""A quick test of normality, which spares most clouds the search for maps."""

from __future__ import annotations

import math

import numpy as np

from entrospan._data.arrays import FloatArray


def has_normal_moments(white: FloatArray, axes: FloatArray) -> bool:
    """Say whether some of a white cloud's third and fourth moments are all within chance.

    They are those of each pair of columns, of each of the principal `axes`, and of the radius.
    """
    d, n = white.shape
    # Hermite polynomials, whose products average 0 on a Gaussian.
    second = white * white - 1
    left = np.concatenate([second, white * (second - 2), second])
    right = np.concatenate([white, second])
    # A light-tailed cloud's moments vary less than a Gaussian's, so they use its own variances.
    pairs = (left @ right.T) ** 2 / ((left * left) @ (right * right).T + 1e-300)
    pairs[2 * d :, :d] = pairs[: 2 * d, d:] = 0
    np.fill_diagonal(pairs[2 * d :, d:], 0)
    turned = axes.T @ white
    cubes = turned * turned * turned
    skews, kurtoses = cubes.sum(axis=1), (cubes * turned).sum(axis=1) - 3 * n
    radial = second.sum(axis=0)
    return bool(
        pairs.max() < 8 + 5 * math.log(d)
        and pairs.sum() < 4 * d * (d + 3)
        and (skews**2).max() < 6 * n * (9 + 2 * math.log(d))
        and kurtoses.min() > -math.sqrt(24 * n * (5 + math.log(n) / 2))
        and (radial @ radial / n - 2 * d) ** 2 * n < 72 * d * (d + 2)
    )
