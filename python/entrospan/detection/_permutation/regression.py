"""Ridge regression of every variable on all the others, from one inverse.

Each variable is a standardised line of an array. The ridges grow with the variables for each row.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray

Floats: TypeAlias = NDArray[np.float32]


def standardised(lines: Floats) -> Floats:
    centred = lines - lines.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("ij,ij->i", centred, centred) / lines.shape[1])
    return np.asarray(centred / np.maximum(spreads, 1e-3)[:, np.newaxis])


def covariances(lines: Floats) -> FloatArray:
    return np.asarray(lines @ lines.T / lines.shape[1], np.float64)


def linear_residuals(lines: Floats) -> Floats:
    """Return the residuals, each line on a scale of its own."""
    d, n = lines.shape
    precision = np.linalg.inv(covariances(lines) + (1e-3 + 0.1 * d / n) * np.eye(d))
    return np.asarray(precision.astype(np.float32) @ lines)


def location_scale_residuals(lines: Floats) -> Floats:
    """Predict each variable, and then the size of its error, from the others' values and sizes."""
    d, n = lines.shape
    basis = np.vstack([lines, standardised(np.abs(lines))])
    gram = covariances(basis)

    def predicted(targets: Floats, ridges: FloatArray) -> Floats:
        precision = np.linalg.inv(gram + np.diag(ridges))
        slopes = targets @ basis.T / n @ precision
        # Constrain each variable's slopes on its own two lines to 0.
        own = np.arange(2 * d).reshape(2, d).T
        corners = precision[own[:, :, np.newaxis], own[:, np.newaxis]]
        excess = np.linalg.solve(corners, np.take_along_axis(slopes, own, 1)[..., np.newaxis])
        slopes -= (excess * precision[own]).sum(axis=1)
        return np.asarray(slopes.astype(np.float32) @ basis)

    errors = lines - predicted(lines, np.repeat([1e-3 + 0.1 * d / n, 0.02 + 2 * d / n], d))
    sizes = np.log(np.abs(standardised(errors)) + 0.16)
    return np.asarray(errors / np.exp(predicted(sizes, np.full(2 * d, 0.05 + 4 * d / n))))
