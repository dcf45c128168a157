"""What the outlier detector keeps, on scenes whose labels are known."""

import numpy as np
import pytest
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from entrospan.outliers import KMSTOutlierDetector
from entrospan.reference import Gaussian, Uniform, as_reference

NORMAL = Gaussian([0, 0], 1)


def ring_in_clutter(seed, n=2000, signal=200):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, signal)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.005, (signal, 2))
    return np.vstack([ring, rng.normal(size=(n - signal, 2))]), np.arange(n) < signal


def blobs_in_clutter(seed, clutter, signal=900):
    rng = np.random.default_rng(seed)
    centres = np.array([[0.2, 0.2], [0.8, 0.3], [0.5, 0.8]])[np.arange(signal) % 3]
    x = np.vstack([rng.normal(centres, 0.015), rng.random((clutter, 2))])
    return x, np.arange(len(x)) < signal


def test_a_thin_target_beats_neighbour_distance_and_needs_no_share():
    results = []
    for seed in range(4):
        x, is_signal = ring_in_clutter(seed)
        flat = NORMAL.transform(x)
        radii = KDTree(flat).query(flat, [11])[0][:, 0]
        given = KMSTOutlierDetector(0.9, NORMAL).fit(x).support_
        auto = KMSTOutlierDetector("auto", NORMAL).fit(x).support_
        assert given.sum() == 200
        kept = (radii <= np.sort(radii)[199], given, auto)
        results.append([matthews_corrcoef(is_signal, each) for each in kept])
    neighbours, given, auto = np.mean(results, axis=0)
    assert given > neighbours + 0.03
    assert auto > given - 0.05


@pytest.mark.parametrize("clutter", [100, 900, 4000])
@pytest.mark.parametrize("background", [None, Uniform(0, [1, 1])])
def test_separate_clusters_are_kept_without_a_bridge(clutter, background):
    x, is_signal = blobs_in_clutter(0, clutter)
    detector = KMSTOutlierDetector("auto", background).fit(x)
    assert matthews_corrcoef(is_signal, detector.support_) > 0.85
    assert detector.tree_.lengths[-2] > 0.4


@pytest.mark.parametrize(("n", "d"), [(50, 1), (300, 2), (5000, 2), (1000, 5), (500, 20)])
def test_pure_clutter_keeps_nothing(n, d):
    for seed in range(3):
        x = np.random.default_rng(seed).gamma(2, size=(n, d))
        detector = KMSTOutlierDetector("auto", [stats.gamma(2)] * d).fit(x)
        assert not detector.support_.any()
        assert detector.contamination_ == 1
        assert detector.tree_.edges.shape == (0, 2)


@pytest.mark.parametrize("law", [stats.norm, stats.uniform, stats.expon, stats.t(4)])
@pytest.mark.parametrize(("n", "d"), [(200, 2), (3000, 1), (3000, 2), (2000, 6)])
def test_clean_data_loses_a_few_percent_at_most(law, n, d):
    x = law.rvs(size=(n, d), random_state=0)
    assert KMSTOutlierDetector("auto").fit(x).contamination_ <= 0.035


def test_a_sample_can_stand_for_the_background():
    sample = np.random.default_rng(9).normal(size=(20_000, 2))
    x, is_signal = ring_in_clutter(0, signal=400)
    detector = KMSTOutlierDetector("auto", sample)
    assert matthews_corrcoef(is_signal, detector.fit(x).support_) > 0.75
    assert not detector.fit(x[~is_signal]).support_.any()


@pytest.mark.parametrize("background", [None, stats.multivariate_t([0, 0], df=3)])
def test_the_tree_is_the_minimal_one_on_the_support(background):
    x, _ = ring_in_clutter(1, n=300, signal=100)
    detector = KMSTOutlierDetector(0.6, background).fit(x)
    points = x if background is None else as_reference(background).transform(x)
    kept = points[detector.support_]
    tree = detector.tree_
    np.testing.assert_array_equal(tree.vertices, np.flatnonzero(detector.support_))
    assert tree.total_length() == pytest.approx(minimum_spanning_tree(cdist(kept, kept)).sum())
    ends = points[tree.edges]
    np.testing.assert_allclose(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), tree.lengths)


def test_scores_estimate_the_log_density_over_the_background():
    x = np.random.default_rng(0).normal(0, 0.5, size=(20_000, 2))
    truth = (stats.norm.logpdf(x, scale=0.5) - stats.norm.logpdf(x)).sum(axis=1)
    errors = KMSTOutlierDetector(background=NORMAL).fit(x).scores_ - truth
    assert np.median(np.abs(errors)) < 0.2


@pytest.mark.parametrize("background", [None, NORMAL])
def test_new_points_are_judged_like_fitted_ones(background):
    x, _ = ring_in_clutter(0, signal=1000)
    fresh, is_signal = ring_in_clutter(1, signal=1000)
    detector = KMSTOutlierDetector(0.5, background, novelty=True).fit(x)
    scores = detector.score_samples(fresh)
    assert roc_auc_score(is_signal, scores) > 0.95
    assert np.mean(detector.predict(fresh) == -1) == pytest.approx(0.5, abs=0.04)
    np.testing.assert_array_equal(detector.decision_function(fresh), scores - detector.offset_)
    np.testing.assert_array_equal(detector.score_samples(x), detector.scores_)
    alone = [detector.score_samples(fresh[[row]])[0] for row in range(0, 2000, 100)]
    np.testing.assert_array_equal(alone, scores[::100])
