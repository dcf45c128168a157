"""Reading a distribution's parameters, with the column labels that they may carry."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import linalg

from entrospan._data.arrays import FloatArray
from entrospan._data.containers import row_labels, unwrap
from entrospan._data.labels import Labels, arranged, own_labels
from entrospan._data.options import as_written
from entrospan._data.tables import read_rows

_SYMMETRY_TOLERANCE = 1e-6  # float32 covariances are symmetric to about 1e-7
_SINGULAR_EIGENVALUE = 64 * np.finfo(np.float64).eps


def labels_of(name: str, *values: Any) -> Labels:
    """Return the column labels of the first of a parameter's `values` that has any."""
    found = (own_labels(unwrap(value, name, axes=1).labels) for value in values)
    return next(filter(None, found), None)


def as_vector(value: Any, name: str, columns: Labels = None) -> FloatArray:
    """Return a copy of a number, a sequence or a one-row frame, in the order of `columns`."""
    table = read_rows(value, name).matched(columns, name).points
    if min(table.shape) > 1:
        raise ValueError(f"{name} must be a number or a vector, got shape {table.shape}")
    return table.flatten()


def as_covariance(value: Any, name: str, dim: int, columns: Labels) -> FloatArray:
    """Return a (dim, dim) matrix, given one, its diagonal or one variance for every column."""
    matrix, columns, given = read_rows(value, name).matched(columns, name)
    if matrix.shape in ((1, 1), (1, dim), (dim, 1)):
        return np.eye(dim) * matrix
    if matrix.shape != (dim, dim):
        shape = matrix.shape[1:] if len(matrix) == 1 else matrix.shape
        raise ValueError(f"{name} must have shape ({dim}, {dim}) or ({dim},), got {shape}")
    rows = row_labels(value)
    if set(rows or ()) != set(given or ()):  # unlabelled rows follow the columns
        rows = given
    return arranged(matrix.T, rows, columns, name).T.copy()


def whitening_matrix(covariance: FloatArray, name: str) -> FloatArray:
    """Return the inverse of the lower Cholesky factor, or say why there is none."""
    variances = np.diag(covariance)
    if (variances <= 0).any():
        column = int(np.argmin(variances))
        raise ValueError(
            f"{name} is singular or invalid: column {column} has variance "
            + as_written(variances[column])
        )
    # Judged as a correlation matrix, so that the columns' units do not matter.
    scales = np.sqrt(variances)
    correlation = covariance / scales / scales[:, np.newaxis]
    if np.abs(correlation - correlation.T).max() > _SYMMETRY_TOLERANCE:
        raise ValueError(f"{name} is not symmetric")
    smallest = np.linalg.eigvalsh(correlation)[0]
    if smallest < -_SYMMETRY_TOLERANCE:
        raise ValueError(f"{name} is not positive definite: it implies a negative variance")
    if smallest < _SINGULAR_EIGENVALUE * len(scales):
        raise ValueError(
            f"{name} is singular: its columns are linearly dependent, "
            f"so there is no density in {len(scales)} dimensions"
        )
    inverse = linalg.solve_triangular(
        np.linalg.cholesky(correlation), np.eye(len(scales)), lower=True
    )
    return np.ascontiguousarray(inverse / scales, dtype=np.float64)
