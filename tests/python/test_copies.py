"""Copies of a row, against rows that are identical by chance."""

import numpy as np
import pytest

from entrospan._data.copies import copy_groups

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(2000, 8))
LABELS = RNG.integers(200, size=5000)


@pytest.mark.parametrize(
    "distinct",
    [
        Z[:, :1],
        Z[:, :2],
        Z[:50, :2],
        Z.round(1),
        np.unique(Z[:, :2].round(2), axis=0),
        np.c_[Z[:, 0], Z[:, 1] > 0],
        np.c_[np.arange(2000), Z[:, 0].round(2)],
        np.where(RNG.random(Z.shape) < 0.1, np.nan, Z),
    ],
)
@pytest.mark.parametrize("draws", [0.1, 5])
def test_resampled_rows_are_copies(distinct, draws):
    n = len(distinct)
    source = np.r_[np.arange(n), np.random.default_rng(1).integers(n, size=int(draws * n))]
    groups = copy_groups(distinct[source])
    assert groups.max() + 1 == n
    assert (groups == groups[source]).all()


@pytest.mark.parametrize(
    "table",
    [
        Z,
        Z[:, :1].round(3),
        Z[:, :2].round(1),
        Z[:, :5] > 0,
        np.log1p(RNG.poisson(3, (2000, 3))),
        np.c_[Z[:, 0], Z[:, 0] + Z[:, 1] / 100].round(2),
        np.c_[LABELS, RNG.permutation(200)[LABELS]],
        np.c_[Z[:, 0].clip(0), Z[:, 1] > 0],
        np.where(Z[:, 2:4] < 1, Z[:, :2].round(), Z[:, :2].round(2)),
        np.c_[LABELS, np.where(RNG.random(5000) < 0.7, LABELS, LABELS[::-1])],
        np.c_[LABELS % 3, LABELS % 3 + (LABELS > 190)],
        Z[:, :2] * (Z[:, 2:3] > -1),
        np.ones((10, 2)),
    ],
)
def test_ties_and_atoms_are_not(table):
    assert len(set(copy_groups(table.astype(float)))) == len(table)
