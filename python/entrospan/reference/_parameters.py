"""Reading a distribution's parameters, with the column labels that they may carry."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from scipy import linalg

from entrospan._validation import FloatArray, as_points, column_names, match_columns

Labels: TypeAlias = tuple[object, ...] | None

_SYMMETRY_TOLERANCE = 1e-6  # float32 covariances are symmetric to about 1e-7
_SINGULAR_EIGENVALUE = 64 * np.finfo(np.float64).eps


def shared_labels(*parameters: Any) -> Labels:
    """Return the column labels of the first parameter that has any."""
    return next((labels for labels in map(_labels, parameters) if labels is not None), None)


def as_vector(value: Any, name: str, columns: Labels = None) -> FloatArray:
    """Return a copy of a number, a sequence or a one-row frame, in the order of `columns`."""
    if _is_series(value) and _labels(value) is not None:
        value = value.to_frame().T
    if np.isscalar(value) or getattr(value, "shape", None) == ():
        value = np.atleast_1d(value)
    table = as_points(match_columns(value, columns, name), name)
    if min(table.shape) > 1:
        raise ValueError(f"{name} must be a number or a vector, got shape {table.shape}")
    return table.flatten()


def as_covariance(value: Any, name: str, dim: int, columns: Labels) -> FloatArray:
    """Return a (dim, dim) matrix, given one, its diagonal or one variance for every column."""
    if getattr(value, "shape", None) == () or not hasattr(value, "__len__"):
        value = [value]
    if (found := column_names(value)) is not None and len(value) == len(found):
        matrix = as_points(match_columns(value, columns, name), name)
        row_labels = list(getattr(value, "index", ()))
        if set(row_labels) != set(found):  # unlabelled rows follow the columns
            row_labels = list(found)
        matrix = matrix[[row_labels.index(label) for label in columns or found]]
    elif found is not None or _is_series(value):
        matrix = as_vector(value, name, columns)[:, np.newaxis]
    else:
        matrix = as_points(value, name)
    if matrix.shape in ((1, 1), (dim, 1)):
        return np.eye(dim) * matrix
    if matrix.shape != (dim, dim):
        raise ValueError(f"{name} must have shape ({dim}, {dim}) or ({dim},), got {matrix.shape}")
    return matrix.copy()


def whitening_matrix(covariance: FloatArray, name: str) -> FloatArray:
    """Return the inverse of the lower Cholesky factor, or say why there is none."""
    variances = np.diag(covariance)
    if (variances <= 0).any():
        column = int(np.argmin(variances))
        raise ValueError(
            f"{name} is singular or invalid: column {column} has variance {variances[column]:g}"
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


def _is_series(value: Any) -> bool:
    return hasattr(value, "keys") and hasattr(value, "to_frame") and column_names(value) is None


def _labels(value: Any) -> Labels:
    if not _is_series(value):
        return column_names(value)
    # A series that was never given an index names no columns.
    labels = tuple(value.index)
    return None if labels == tuple(range(len(labels))) else labels
