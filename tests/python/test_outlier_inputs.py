"""The outlier detector on data as people hold it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from entrospan.outliers import KMSTOutlierDetector
from entrospan.reference import Gaussian

NORMAL = Gaussian([0, 0], 1)
X = np.random.default_rng(0).normal(size=(2000, 2))


@pytest.mark.parametrize("scales", [(1e-3, 1e3), (1e200, 1e-200)])
@pytest.mark.parametrize("contamination", [0.1, "auto"])
def test_units_do_not_matter(scales, contamination):
    detector = KMSTOutlierDetector(contamination)
    assert_array_equal(detector.fit_predict(X * scales), detector.fit_predict(X))


def test_duplicates_do_not_make_their_neighbours_outliers():
    kept = KMSTOutlierDetector().fit(np.vstack([X, np.zeros((500, 2))])).support_
    assert kept[:2000][np.linalg.norm(X, axis=1) < 1].all()
    assert kept[2000:].all()


def test_far_points_are_not_merged_into_a_false_cluster():
    rng = np.random.default_rng(1)
    scattered, cluster = rng.uniform(20, 400, (60, 2)), rng.normal([-30, 30], 0.1, (100, 2))
    kept = KMSTOutlierDetector("auto", NORMAL).fit(np.vstack([scattered, cluster, X])).support_
    assert not kept[:60].any()
    assert kept[60:160].mean() > 0.95
    assert kept[160:].mean() < 0.02


def test_rounding_and_repeats_are_no_signal():
    waits = np.random.default_rng(1).exponential(size=(3000, 2)).round(1)
    cases = [(NORMAL, X.round(1)), (NORMAL, X.repeat(2, axis=0)), ([stats.expon()] * 2, waits)]
    for background, x in cases:
        assert not KMSTOutlierDetector("auto", background).fit(x).support_.any()


def test_degenerate_data_is_scored():
    for x in (X[:1], X[:2], np.ones((50, 3)), np.column_stack([X[:, 0], np.ones(2000)])):
        assert np.isfinite(KMSTOutlierDetector().fit(x).scores_).all()
