"""The detector's rate, causes and streams."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import entrospan as es
from entrospan.reference import Conditional, Gaussian, Uniform

NORMAL = Gaussian([0, 0], 1)
SAMPLE = np.random.default_rng(5).normal(size=(20_000, 2))
REFERENCES = {"gaussian": NORMAL, "scipy": [stats.norm(), stats.norm()], "sample": SAMPLE}
each_reference = pytest.mark.parametrize("reference", REFERENCES.values(), ids=REFERENCES)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_same_rows(parts, expected):
    for field, column in vars(expected).items():
        assert_array_equal(np.concatenate([getattr(part, field) for part in parts]), column)


@each_reference
@pytest.mark.parametrize("decimals", [15, 1])
@pytest.mark.parametrize(
    "options", [{}, {"statistic": "length"}, {"statistic": "length", "order": 1, "trim": 0.2}]
)
def test_pvalues_are_uniform_when_nothing_changes(rng, reference, decimals, options):
    windows = rng.normal(size=(6000, 64, 2)).round(decimals)
    pvalues = es.Detector(reference, 64, **options).score(windows).pvalue
    # A sample of 230 windows misplaces the null a little; 6,000 windows alone leave 0.018.
    assert stats.kstest(pvalues, "uniform").statistic < (0.05 if reference is SAMPLE else 0.025)
    assert np.mean(pvalues <= 0.02) == pytest.approx(0.02, rel=0.35)


def test_the_rate_holds_for_long_windows_eight_bits_and_an_edge(rng):
    cases = [
        (NORMAL, rng.normal(size=(3000, 900, 2))),
        (Gaussian([128, 128], 400), rng.normal(128, 20, (3000, 100, 2)).round().astype(np.uint8)),
        (stats.expon(), rng.exponential(size=(3000, 100, 1)).round(1)),
    ]
    for reference, windows in cases:
        detector = es.Detector(reference, windows.shape[1], false_alarm_rate=0.05)
        assert detector.score(windows).alarm.mean() == pytest.approx(0.05, abs=0.017)


def test_the_rate_holds_where_a_samples_transform_fits_poorly(rng):
    z = rng.normal(size=(300_000, 2))
    sample, stream = np.split(z + [0, 1] * z[:, :1] ** 2, [10_000])
    detector = es.Detector(sample, 50, false_alarm_rate=0.02)
    assert 0.01 < detector.update(stream).alarm.mean() < 0.04


def test_the_length_statistic_is_the_flattened_trees_length(rng):
    windows = rng.normal(size=(9, 100, 3))
    detector = es.Detector(Gaussian([0, 0, 0], 1), 100, statistic="length")
    expected = es.tree_lengths(special.ndtr(windows), power=1.5)
    assert_allclose(detector.score(windows).statistic, expected, rtol=1e-9)


@pytest.mark.parametrize("n", [100, 900, 9000])
def test_trimming_keeps_the_points_that_kmst_does(rng, n):
    windows = rng.random((2, n, 2))
    detector = es.Detector(
        Uniform(0, [1, 1]), n, statistic="length", trim=0.2, false_alarm_rate=0.5
    )
    expected = [es.kmst(x, n * 4 // 5, method="cells").total_length() for x in windows]
    assert_allclose(detector.score(windows).statistic, expected, rtol=1e-12)


def test_columns_far_apart_are_tested_for_correlation(rng):
    x = rng.normal(size=(200, 80))
    x[:, 79] = 0.7 * x[:, 0] + 0.714 * x[:, 79]
    result = es.goodness_of_fit(x, Gaussian([0] * 80, 1))
    assert (result.pvalue < 1e-4, result.cause, result.columns) == (True, "correlation", (79,))


CHANGES = {
    "shift": lambda z: z + 0.5,
    "spread": lambda z: z * 1.5,
    "correlation": lambda z: z @ [[1, 0.6], [0, 0.8]],
    "clump": lambda z: np.where(np.arange(len(z))[:, None] % 6, z, 0.3 + z / 10),
    "hole": lambda z: z[np.abs(z[:, 0] - 0.1) > 0.2],
    "structure": lambda z: np.repeat(z, 2, axis=0)[: len(z)] + 1e-3 * z,
}


@pytest.mark.parametrize("cause", CHANGES)
def test_the_cause_names_the_change(rng, cause):
    found = es.Detector(NORMAL, 256).update(CHANGES[cause](rng.normal(size=(10_000, 2))))
    assert found.alarm.all()
    assert np.mean(found.cause == cause) > 0.75


@each_reference
@pytest.mark.parametrize("statistic", ["omnibus", "length"])
def test_a_stuck_sensor_alarms(rng, reference, statistic):
    windows = rng.normal(size=(3, 100, 2))
    windows[0], windows[1, :, 0], windows[2, :, 1] = 0.25, 0.25, windows[2, :, 0]
    found = es.Detector(reference, 100, statistic=statistic).score(windows)
    assert found.alarm.all()
    assert (found.pvalue > 0).all()


def test_only_a_point_outside_the_support_gives_zero(rng):
    windows = rng.random((3, 50, 2))
    windows[0, 7], windows[1, 7] = [0, 1], [0.5, 1.001]
    found = es.Detector(Uniform(0, [1, 1]), 50).score(windows)
    assert found.cause.tolist() == ["", "support", ""]
    assert found.pvalue[1] == 0
    assert es.Detector(NORMAL, 50).score(windows + 1e6).pvalue.min() > 0


@each_reference
@pytest.mark.parametrize("step", [None, 7, 55])
@pytest.mark.parametrize("decimals", [15, 1])
def test_any_chunks_give_the_rows_of_score(rng, reference, step, decimals):
    stream = rng.normal(size=(900, 2)).round(decimals)
    detector = es.Detector(reference, 40, step=step)
    expected = detector.score([stream[i : i + 40] for i in range(0, 861, detector.step)])
    assert expected.stop[1] == 40 + detector.step
    for cuts in ([], np.sort(rng.integers(900, size=60)), np.arange(900)):
        detector.reset()
        assert_same_rows([detector.update(chunk) for chunk in np.split(stream, cuts)], expected)


@each_reference
def test_a_bad_chunk_loses_nothing(rng, reference):
    stream = rng.normal(size=(200, 2))
    detector = es.Detector(reference, 40)
    expected = detector.score(stream.reshape(5, 40, 2))
    parts = [detector.update(stream[:50])]
    with pytest.raises(ValueError, match="row 100, column 1"):
        detector.update(np.vstack([stream[:100], [0, np.inf]]))
    with pytest.raises(ValueError, match="column"):
        detector.update(np.ones((100, 3)))
    assert_same_rows([*parts, detector.update(stream[50:])], expected)


def test_a_failing_cdf_loses_nothing(rng):
    detector = es.Detector(
        Conditional([lambda values, before: np.where(values < 2, values, np.nan)]), 20
    )
    stream = rng.random(40)
    first = detector.update(stream[:25])
    with pytest.raises(ValueError, match=r"NaN|nan"):
        detector.update([3.0])
    assert_same_rows(
        [first, detector.update(stream[25:])], detector.score(stream.reshape(2, 20, 1))
    )


@each_reference
def test_a_pickle_resumes_the_stream(rng, reference):
    stream = rng.normal(size=(300, 2)).round(1)
    detector = es.Detector(reference, 40, step=30)
    detector.update(stream[:95])
    copy = pickle.loads(pickle.dumps(detector))
    assert_same_rows([copy.update(stream[95:])], detector.update(stream[95:]))


def test_threads_share_a_detector_and_change_nothing(rng):
    windows = rng.normal(size=(8, 300, 64, 2))
    alone, shared = (es.Detector(NORMAL, 64, workers=workers) for workers in (1, 2))
    with ThreadPoolExecutor(4) as pool:
        for batch, found in zip(windows, pool.map(shared.score, windows), strict=True):
            assert_same_rows([found], alone.score(batch))


def test_frames_are_matched_by_name(rng):
    sample = pd.DataFrame(SAMPLE * [1, 100], columns=["a", "b"])
    detector = es.Detector(sample, 50)
    stream = pd.DataFrame(rng.normal(size=(200, 2)) * [1, 100], columns=["a", "b"])
    expected = detector.score(stream.to_numpy().reshape(4, 50, 2))
    assert_same_rows([detector.update(stream[["b", "a"]])], expected)
    with pytest.raises(ValueError, match="has the columns"):
        detector.update(stream.rename(columns={"a": "c"}))


def test_a_small_sample_is_refused_with_the_size_needed():
    with pytest.raises(ValueError, match=r"has 999 points.* need at least 1000"):
        es.Detector(SAMPLE[:999], 50)
    assert es.Detector(SAMPLE[:1000], 50, false_alarm_rate=1e-5).window == 50


def test_single_points_and_single_columns_need_no_extra_axis(rng):
    frame = pd.DataFrame(rng.normal(size=(40, 2)), columns=["a", "b"])
    detector = es.Detector(Gaussian(pd.Series({"a": 0, "b": 1}), 1), 20)
    expected = detector.update(frame)
    for points in (frame.to_numpy(), frame.to_numpy().tolist(), frame[["b", "a"]].iloc):
        detector.reset()
        assert_same_rows([detector.update(points[row]) for row in range(40)], expected)
    detector, column = es.Detector(stats.norm(), 20), frame["a"].to_numpy()
    assert_same_rows([detector.update(column)], detector.score(column.reshape(2, 20)))
