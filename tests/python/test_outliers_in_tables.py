"""The outlier detector without a background: its scores, "auto", and its explanations."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, make_blobs
from sklearn.ensemble import IsolationForest
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from entrospan.outliers import KMSTOutlierDetector
from entrospan.outliers._cloud import distinct_rows, find_neighbours
from entrospan.outliers._relations import Relations
from entrospan.reference import Gaussian


def telemetry(rng, n=3000):
    """Thirty-eight readings that five loads drive."""
    return rng.normal(rng.normal(size=(n, 5)) @ np.random.default_rng(0).normal(size=(5, 38)), 0.1)


def blobs_in_noise(seed, share, n=2000):
    rng = np.random.default_rng(seed)
    count, d = round(share * n), 2 + seed % 3
    blobs, _ = make_blobs(
        n - count, d, centers=4, cluster_std=[0.3, 0.5, 0.8, 1.2], random_state=seed
    )
    return np.vstack([rng.uniform(-14, 14, (count, d)), blobs]), np.arange(n) < count


@pytest.mark.parametrize(
    ("d", "size", "contamination"), [(30, 60, 0.03), (3, 60, 0.03), (5, 160, "auto")]
)
def test_a_far_group_cannot_hide(d, size, contamination):
    x = np.random.default_rng(0).normal(size=(2000, d))
    x[:size] = 20 + x[:size] / 3
    assert not KMSTOutlierDetector(contamination).fit(x).support_[:size].any()


def test_a_new_point_cannot_hide_in_a_far_group():
    x = np.random.default_rng(0).normal(size=(2100, 4))
    x[:120] += 20
    detector = KMSTOutlierDetector(0.05, novelty=True).fit(x[60:-40])
    assert (detector.predict(x[:60]) == -1).all()
    assert np.mean(detector.predict(x[-40:]) == 1) > 0.85


def test_a_broken_relation_is_found_and_named():
    rng = np.random.default_rng(1)
    x, columns = telemetry(rng), rng.integers(38, size=30)
    x[np.arange(30), columns] += rng.choice([-1, 1], 30)
    fitted = KMSTOutlierDetector(0.01).fit(x).explain()
    new = KMSTOutlierDetector(0.01, novelty=True).fit(x[30:]).explain(x[:30])
    for reasons in (fitted, new):
        assert sum(reasons.get(row) == (columns[row],) for row in range(30)) >= 27


def test_residuals_are_those_of_a_regression():
    points = telemetry(np.random.default_rng(0), 4000)[:, :8]
    cloud, own = find_neighbours(distinct_rows(points), 16, 1)
    rows = np.arange(4000)
    relations = Relations(own, rows, rows, np.zeros(8))
    residuals = relations.residuals(cloud.points)
    for column, found in zip(relations.related, residuals.T, strict=True):
        others = np.column_stack([np.delete(cloud.points, column, axis=1), np.ones(4000)])
        errors = (
            cloud.points[:, column]
            - others @ np.linalg.lstsq(others, cloud.points[:, column], rcond=None)[0]
        )
        assert_allclose(found, np.abs(errors) / errors.std(), atol=0.02)
    assert len(relations.related) == 8


def test_strange_digits_rank_higher_than_in_isolation_forest():
    images, digits = load_digits(return_X_y=True)
    x = np.vstack([images[digits >= 5][:40], images[digits < 5]])
    is_usual = np.arange(len(x)) >= 40
    forest = IsolationForest(random_state=0).fit(x).score_samples(x)
    ours = KMSTOutlierDetector().fit(x).scores_
    assert roc_auc_score(is_usual, ours) > roc_auc_score(is_usual, forest) + 0.1


@pytest.mark.parametrize("shape", [(150, 40), (60, 100)])
def test_new_rows_of_a_wide_table_are_rejected_at_the_stated_rate(shape):
    rng = np.random.default_rng(0)
    detector = KMSTOutlierDetector(0.1, novelty=True).fit(rng.normal(size=shape))
    assert np.mean(detector.predict(rng.normal(size=(500, shape[1]))) == -1) < 0.3


@pytest.mark.parametrize("share", [0.01, 0.05, 0.2, 0.5])
def test_auto_does_as_well_as_being_told_the_share(share):
    gaps = []
    for seed in range(6):
        x, is_noise = blobs_in_noise(seed, share)
        told, auto = (KMSTOutlierDetector(each).fit(x).support_ for each in (share, "auto"))
        gaps.append(matthews_corrcoef(~is_noise, told) - matthews_corrcoef(~is_noise, auto))
    assert np.mean(gaps) < 0.04


def test_auto_finds_clutter_that_is_not_even_or_holds_a_typo():
    x, is_noise = blobs_in_noise(1, 0.3)
    with_typo, bell = x.copy(), x.copy()
    with_typo[0, 0] = 1e6
    bell[is_noise] = np.random.default_rng(0).normal(0, 9, (600, 3))
    for each in (with_typo, bell):
        assert matthews_corrcoef(~is_noise, KMSTOutlierDetector("auto").fit(each).support_) > 0.85


def test_auto_cleans_a_scan():
    rng = np.random.default_rng(0)
    walls = rng.random((10_000, 3)) ** 2  # densest near the scanner
    walls[np.arange(10_000), rng.integers(3, size=10_000)] = rng.normal(0, 0.001, 10_000)
    kept = KMSTOutlierDetector("auto").fit(np.vstack([walls, rng.random((100, 3))])).support_
    assert matthews_corrcoef(np.arange(10_100) < 10_000, kept) > 0.75


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, shape: rng.normal(size=shape).clip(-1.5, 1.5),
        lambda rng, shape: rng.exponential(size=shape).clip(0, 2),
        lambda rng, shape: rng.random(shape) * (rng.random(shape) < 0.5),
        lambda rng, shape: np.c_[
            rng.normal(size=shape), rng.gamma(4, size=2000) * (rng.random(2000) < 0.08)
        ],
        lambda rng, shape: np.c_[
            rng.normal(size=shape), rng.exponential(size=2000) * (rng.random(2000) < 0.3)
        ],
        lambda rng, shape: np.c_[rng.random(shape), rng.random((2000, 3)) < [0.03, 0.08, 0.3]],
        lambda rng, shape: np.c_[rng.random(shape), rng.random(2000) < 0.09],
        lambda rng, shape: rng.poisson(0.7, shape),
        lambda rng, shape: rng.standard_cauchy(shape),
        lambda rng, shape: make_blobs(*shape, cluster_std=[1, 2.5, 0.5], random_state=170)[0],
    ],
)
@pytest.mark.parametrize("d", [1, 2, 6])
def test_auto_spares_awkward_clean_data(draw, d):
    x = draw(np.random.default_rng(0), (2000, d))
    assert KMSTOutlierDetector("auto").fit(x).contamination_ < 0.04


def test_chance_clumps_of_uniform_data_are_no_signal():
    samples = np.random.default_rng(0).random((40, 1500, 2))
    assert max(KMSTOutlierDetector("auto").fit(x).contamination_ for x in samples) < 0.01


def test_a_flag_does_not_outrank_real_outliers():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(2000, 2)), rng.random(2000) < 0.05])
    x[:4, :2] = [[5, 0], [0, 5], [-5, 0], [0, -5]]
    rejected = ~KMSTOutlierDetector(0.02).fit(x).support_
    assert rejected[:4].all()
    assert rejected[x[:, 2] == 1].mean() < 0.1


def test_a_stray_level_of_a_coarse_column_is_an_outlier():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=2000), rng.random(2000) < 0.2, rng.integers(1, 6, 2000)])
    new = [[0, 1, 5], [0, 2, 3], [0, 0, 9]]
    assert KMSTOutlierDetector(0.01, novelty=True).fit(x).predict(new).tolist() == [1, -1, -1]
    reasons = KMSTOutlierDetector(0.01).fit(np.vstack([new, x])).explain()
    assert (reasons[1], reasons[2]) == ((1,), (2,))


@pytest.mark.parametrize("copies", [1000, 1700])
def test_the_commonest_row_is_kept_and_hides_nothing(copies):
    x = np.random.default_rng(0).normal(size=(2000, 10))
    x[:copies], x[-1] = 2.5, -6
    detector = KMSTOutlierDetector().fit(x)
    assert detector.contamination_ == 0.1
    assert detector.support_[:copies].all()
    auto = KMSTOutlierDetector("auto").fit(x)
    assert auto.contamination_ < 0.04
    assert not auto.support_[-1]


@pytest.mark.parametrize("constant", [0, 230.1])
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_a_departure_from_a_constant_is_an_outlier(constant, unit):
    x = np.column_stack([np.random.default_rng(0).normal(size=(1000, 20)), np.full(1000, constant)])
    new = np.column_stack([np.zeros((3, 20)), constant + np.array([0, -1e-3, 70])])
    x[:, -1] *= unit
    new[:, -1] *= unit
    assert KMSTOutlierDetector(novelty=True).fit(x).predict(new).tolist() == [1, -1, -1]
    reasons = KMSTOutlierDetector(0.01).fit(np.vstack([new, x])).explain()
    assert reasons[1] == reasons[2] == (20,)


def test_a_constant_is_the_same_in_either_precision():
    x = np.column_stack([np.random.default_rng(0).normal(size=(500, 2)), np.full(500, 230.1)])
    for known, new in ((x, x.astype(np.float32)), (x.astype(np.float32), x)):
        assert np.mean(KMSTOutlierDetector(novelty=True).fit(known).predict(new) == -1) < 0.15


def test_explanations_use_the_labels():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4)), columns=list("abcd"))
    frame.loc[3, "c"], frame.loc[7, ["a", "d"]] = 12, [-10, 12]
    detector = KMSTOutlierDetector(0.02, novelty=True).fit(frame)
    reasons = detector.explain()
    assert list(reasons) == np.flatnonzero(~detector.support_).tolist()
    assert (reasons[3], reasons[7]) == (("c",), ("d", "a"))
    assert detector.explain(frame.loc[[7, 3], ::-1]) == {0: ("d", "a"), 1: ("c",)}
    assert detector.explain(frame[detector.support_]) == {}
    with pytest.raises(ValueError, match="no column sets it apart"):
        KMSTOutlierDetector(background=Gaussian(np.zeros(4), 1)).fit(frame).explain()


def test_neither_workers_nor_the_order_of_rows_nor_the_batch_matter():
    rng = np.random.default_rng(0)
    x, new, order = telemetry(rng, 1500).round(1), telemetry(rng, 20), rng.permutation(1500)
    first = KMSTOutlierDetector("auto", novelty=True, workers=1).fit(x)
    second = KMSTOutlierDetector("auto", novelty=True, workers=2).fit(x[order])
    assert_array_equal(first.scores_[order], second.scores_)
    assert first.offset_ == second.offset_
    assert_array_equal(first.score_samples(new), [first.score_samples([row])[0] for row in new])
