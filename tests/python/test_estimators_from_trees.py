"""The Bayes error's bounds and the intrinsic dimension."""

import numpy as np
import pytest
from scipy import special, stats

import entrospan as es


@pytest.mark.parametrize("d", [1, 2, 8])
@pytest.mark.parametrize("distance", [0, 1, 3, 12])
def test_the_bounds_hold_the_bayes_error(d, distance):
    x, y = np.random.default_rng(d).normal(size=(2, 1500, d))
    units = np.logspace(-6, 6, d)
    low, high = es.bayes_error_bounds(x * units, (y + distance / d**0.5) * units)
    assert low <= special.ndtr(-distance / 2) <= high < low + 0.2


def test_the_bounds_on_flags_and_on_unequal_classes():
    u, v = np.random.default_rng(0).random((2, 3000))
    low, high = es.bayes_error_bounds(u < 0.2, v < 0.8)
    assert 0.15 < low < 0.2 < high < 0.36
    low, high = es.bayes_error_bounds(u[:300], v[:2700])
    assert 0.07 < low <= high == 0.1


def test_too_many_columns_leave_only_the_upper_bound():
    x, y = np.random.default_rng(0).normal(size=(2, 500, 32))
    with pytest.warns(UserWarning, match="32 columns are too many for 1000 rows"):
        low, high = es.bayes_error_bounds(x, y + 2 / 32**0.5)
    assert low == 0 < special.ndtr(-1) < high < 0.5


@pytest.mark.parametrize("m", [1, 2, 5, 8])
def test_the_dimension_of_a_cube_and_of_a_sphere(m):
    rng = np.random.default_rng(m)
    z, turn = rng.normal(size=(3000, m + 1)), stats.ortho_group.rvs(20, random_state=0)
    for x in (rng.random((3000, m)), z / np.linalg.norm(z, axis=1, keepdims=True)):
        x = x @ turn[: x.shape[1]]
        estimate = es.intrinsic_dimension(x)
        low, high = estimate.confidence_interval(0.99)
        assert 0.6 * m < low < m < high < 1.3 * m
        assert es.intrinsic_dimension(np.vstack([x[::-1], x[:500]])).value == estimate.value


def test_a_dimension_too_high_for_the_sample_has_no_upper_end():
    with pytest.warns(UserWarning, match="too many for 1000 points"):
        estimate = es.intrinsic_dimension(np.random.default_rng(0).normal(size=(1000, 30)))
    assert estimate.value > 15
    assert not estimate.bounded
    with pytest.raises(ValueError, match="1 distinct point"):
        es.intrinsic_dimension(np.ones((100, 2)))
