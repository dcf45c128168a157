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


@pytest.mark.parametrize(
    "store",
    [
        lambda x: x.astype(np.float16),
        lambda x: np.where(np.arange(len(x))[:, None] % 2, x.round(1), x.round(2)),
        lambda x: np.vectorize(lambda value: float(f"{value:.2g}"))(x),
    ],
)
def test_uneven_rounding_is_no_signal_and_hides_none(store):
    laws, clutter = [stats.lognorm(1)] * 2, np.exp(X)
    target = np.random.default_rng(1).normal(3, 0.1, (200, 2))
    for background in (laws, store(np.random.default_rng(2).lognormal(size=(8000, 2)))):
        detector = KMSTOutlierDetector("auto", background)
        assert not detector.fit(store(clutter)).support_.any()
        kept = detector.fit(store(np.vstack([target, clutter]))).support_
        assert kept[:200].mean() > 0.85 > 0.03 > kept[200:].mean()


def test_rounded_correlated_clutter_is_no_signal():
    cov = [[1, 0.95], [0.95, 1]]
    x = np.random.default_rng(0).multivariate_normal([0, 0], cov, 2000).round()
    assert not KMSTOutlierDetector("auto", Gaussian([0, 0], cov)).fit(x).support_.any()


def test_a_stuck_reading_stands_out_from_a_distribution():
    kept = KMSTOutlierDetector("auto", NORMAL).fit(np.vstack([np.full((100, 2), 0.3), X])).support_
    assert kept[:100].all()
    assert kept[100:].mean() < 0.02


@pytest.mark.parametrize("contamination", [0.1, "auto"])
def test_degenerate_data_is_scored(contamination):
    gross = np.vstack([X, [[1e308, -1e308]] * 3])
    tables = [X[:1], X[:2], X[:5], X[:6].T, np.ones((50, 3)), np.eye(40), X > 0, gross]
    tables += [np.column_stack([X[:, 0], other]) for other in (np.ones(2000), 2 * X[:, 0])]
    for x in tables:
        detector = KMSTOutlierDetector(contamination, novelty=True).fit(x)
        assert np.isfinite(detector.scores_).all()
        assert len(detector.explain()) == np.sum(~detector.support_) < len(x) / 2
        assert detector.predict(np.full((1, x.shape[1]), 1e300)) == -1
