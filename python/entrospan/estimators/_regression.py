"""Least squares on powers of a cloud's columns."""

from __future__ import annotations

import numpy as np

from entrospan._data.arrays import FloatArray


def powers_of(cloud: FloatArray, degree: int) -> FloatArray:
    powers = np.empty((len(cloud), degree + 1, cloud.shape[1]))
    powers[:, 0] = 1
    for k in range(degree):
        np.multiply(powers[:, k], cloud, out=powers[:, k + 1])
    return powers


def gram_of(basis: FloatArray, weighted: FloatArray) -> FloatArray:
    gram = weighted @ basis.swapaxes(-1, -2)
    identity = np.eye(gram.shape[-1])
    return np.asarray(gram * (1 + 1e-10 * identity) + 1e-12 * identity)


def regress(values: FloatArray, basis: FloatArray, weighted: FloatArray) -> FloatArray:
    return np.asarray(np.linalg.solve(gram_of(basis, weighted), weighted @ values))
