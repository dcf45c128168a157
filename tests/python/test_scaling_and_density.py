"""The robust scaling and the neighbour density that the estimators and detectors share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import cdist

from entrospan._data.scaling import ColumnScaling
from entrospan._density import NeighbourDensity

X = np.random.default_rng(0).normal(size=(6000, 2))


@pytest.mark.parametrize("unit", [1, 1e-200, 1e300])
def test_the_scale_is_the_standard_deviation_of_clean_columns(unit):
    x = np.column_stack([X, X[:, 0] > 1.5, np.maximum(X[:, 0], 1)])
    squares = (x - np.median(x, axis=0)) ** 2
    expected = np.sqrt(np.mean(squares, axis=0, where=squares > 0))
    assert_allclose(ColumnScaling.robust(x * unit).scales / unit, expected, rtol=0.03)


@pytest.mark.parametrize(("share", "most"), [(0.01, 1.1), (0.3, 6)])
def test_gross_values_have_a_bounded_effect(share, most):
    x = X.copy()
    x[: int(share * len(x))] = 1e300
    assert (ColumnScaling.robust(x).scales < most).all()


@pytest.mark.parametrize("constant", [0, 1e-30, 230, 1.7e9])
def test_any_departure_from_a_constant_is_far(constant):
    scaling = ColumnScaling.robust(np.full((50, 1), float(constant)))
    same, other = scaling.apply(np.array([[constant], [constant * (1 + 1e-9) + 1e-200]])).ravel()
    assert same == 0
    assert other > 1e4


def test_radii_leave_out_the_point_itself():
    points, others = X[:200], X[190:300]
    density = NeighbourDensity(points, 5, 1)
    for at in (None, others):
        distances = cdist(points if at is None else at, points)
        distances[distances == 0] = np.inf
        assert_allclose(density.radii(at), np.sort(distances)[:, 4], rtol=1e-4)


def test_volumes_and_ratios_estimate_the_density():
    density = NeighbourDensity(X / 2, 16, 1)
    truth = stats.norm.logpdf(X / 2, scale=0.5).sum(axis=1)
    assert abs(np.mean(density.log_volumes() + np.log(len(X)) + truth)) < 0.03
    ratios = stats.norm.logpdf(X / 2).sum(axis=1) - truth
    assert abs(np.mean(density.log_normal_ratios() - ratios)) < 0.03
