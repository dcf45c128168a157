"""A detector whose reference is a recording: its rate, its power, and what it blames."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from processes import PROCESSES, autoregressive, daily

import entrospan as es
from entrospan._data.serial import correlation_times, memory_of, row_order

WINDOW = 50


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fitted(x, windows=100, **options):
    """Return a detector of the first windows, and the rest of the stream."""
    reference, stream = np.split(x, [windows * WINDOW])
    return es.Detector(reference, WINDOW, **options), stream


@pytest.mark.parametrize("windows", [20, 100])
@pytest.mark.parametrize("process", PROCESSES.values(), ids=PROCESSES)
def test_the_rate_holds_for_update_and_for_score(rng, process, windows):
    rates = []
    for _ in range(4):
        detector, stream = fitted(process(rng, (windows + 400) * WINDOW), windows)
        batch = stream.reshape(-1, WINDOW, 3)
        rates.append([detector.update(stream).alarm.mean(), detector.score(batch).alarm.mean()])
    assert np.mean(rates, axis=0).max() < 0.02


def test_added_noise_and_a_shift_in_a_cycle_are_seen(rng):
    detector, stream = fitted(autoregressive(rng, 7000))
    stream[:, 1] += rng.normal(scale=0.7, size=len(stream))
    found = detector.update(stream)
    assert set(zip(found.cause, found.column, strict=True)) == {("spread", 1)}
    detector, stream = fitted(daily(rng, 7000), 20)
    assert detector.wandering == ()
    assert detector.update(stream + np.array([2, 0, 0])).alarm.mean() > 0.3


@pytest.mark.parametrize("step", [None, 7, 80])
def test_chunks_do_not_matter_and_score_has_no_past(rng, step):
    detector, stream = fitted(PROCESSES["with gaps"](rng, 6000).round(1), step=step)
    stream[600:, 2] += 5
    expected = detector.update(stream)
    assert expected.alarm.any()
    for cuts in (np.sort(rng.integers(1000, size=40)), np.arange(1000)):
        detector.reset()
        parts = [vars(detector.update(chunk)) for chunk in np.split(stream, cuts)]
        for field, column in vars(expected).items():
            assert_array_equal(np.concatenate([part[field] for part in parts]), column)
    batch = stream.reshape(-1, WINDOW, 3)
    alone = [detector.score(window[None]).pvalue[0] for window in batch]
    assert_array_equal(detector.score(batch).pvalue, alone)
    assert alone[0] == expected.pvalue[0]


@pytest.mark.parametrize("change", ["shift", "noise", "stuck"])
@pytest.mark.parametrize("kind", ["independent", "autoregressive", "mixed", "gaussian"])
def test_the_column_and_the_onset(rng, kind, change):
    cov = 0.7 + 0.3 * np.eye(3)
    draw = PROCESSES.get(kind, lambda rng, n: rng.multivariate_normal([0, 0, 0], cov, n))
    reference = es.reference.Gaussian([0, 0, 0], cov) if kind == "gaussian" else draw(rng, 6000)
    detector, right = es.Detector(reference, WINDOW), []
    for _ in range(60):
        stream, column, onset = draw(rng, 350), rng.integers(3), rng.integers(100, 150)
        after = stream[onset:, column]
        changed = {"shift": after + 4, "noise": after + rng.normal(0, 2, len(after))}
        stream[onset:, column] = changed.get(change, after[0])
        detector.reset()
        found = detector.update(stream)
        first, *_, last = np.flatnonzero(found.alarm & (found.stop > onset))
        right.append(
            [found.column[first] == column, *(abs(found.onset[[first, last]] - onset) <= 5)]
        )
    assert (np.mean(right, axis=0) >= [0.9, 0.75, 0.7]).all()


def test_a_wandering_column_alarms_on_a_jump_or_far_away(rng):
    frame = pd.DataFrame(autoregressive(rng, 5500), columns=["flow", "drift", "heat"])
    frame["drift"] = rng.normal(size=5500).cumsum()
    reference, stream = frame[:5000], frame[5000:]
    detector, span = es.Detector(reference, WINDOW), np.ptp(reference["drift"])
    assert detector.wandering == ("drift",)

    def after(offset):
        detector.reset()
        return detector.update(stream.assign(drift=stream["drift"] + offset))

    assert after(2 * span).alarm.mean() <= 0.1
    assert after(-11 * span).column.tolist() == ["drift"] * 10
    jumped = after(20 * (np.arange(500) >= 200))
    assert (jumped.column[4], jumped.onset[4]) == ("drift", 200)


@pytest.mark.parametrize("coefficient", [0, 0.9])
@pytest.mark.parametrize("windows", [20, 120])
@pytest.mark.parametrize(("column", "value"), [(0, 1e9), (1, -9999), (1, 1.7e308), (2, 230.2)])
def test_one_far_value_alarms(rng, coefficient, windows, column, value):
    x = autoregressive(rng, (windows + 4) * WINDOW, coefficient)
    x[:, 2] = 230.1
    detector, stream = fitted(x, windows, false_alarm_rate=0.002)
    stream = stream.astype(np.float32).astype(float)
    stream[120, column] = value
    found = detector.update(stream)
    assert found.alarm.tolist() == [False, False, True, False]
    assert (found.column[2], found.onset[2], found.pvalue[2] > 0) == (column, 120, True)


@pytest.mark.parametrize("coefficient", [0, 0.9])
def test_gaps_alarm_only_if_unusual_and_the_rest_is_judged(rng, coefficient):
    x = autoregressive(rng, 26_000, coefficient)
    x[rng.random(len(x)) < 0.2, 0] = np.nan
    x[1000:1400] = np.nan
    detector, stream = fitted(np.delete(x, slice(1000, 1400), axis=0), 120)
    assert detector.update(stream).alarm.mean() < 0.025
    assert detector.update(stream + np.array([5, 0, 0])).alarm.mean() > 0.95
    detector.reset()
    stream[170:300, 1] = np.nan
    found = detector.update(stream[:300])
    assert found.cause[3:].tolist() == ["missing"] * 3
    assert (found.column[3:].tolist(), found.onset[3:].tolist()) == ([1] * 3, [170] * 3)
    assert es.Detector(x[:6000], WINDOW).update(x[6000:]).alarm.mean() < 0.025


@pytest.mark.parametrize("coefficient", [0, 0.8])
def test_a_few_typos_in_the_reference_do_not_blind_it(rng, coefficient):
    x = autoregressive(rng, 9000, coefficient)
    x[[100, 2000], 0] = -9999, 1e300
    detector, stream = fitted(x)
    assert detector.update(stream).alarm.mean() < 0.04
    assert detector.update(stream + np.array([3, 0, 0])).alarm.mean() > 0.95
    stream[10, 0] = -9999
    assert detector.update(stream).alarm[0]


def test_a_column_with_no_readings_is_refused(rng):
    frame = pd.DataFrame({"a": rng.normal(size=2000), "b": np.nan})
    with pytest.raises(ValueError, match="column 'b' of the reference has 0 readings"):
        es.Detector(frame, WINDOW)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_units_do_not_matter(rng, scale):
    x = autoregressive(rng, 6000)
    (plain, stream), (scaled, _) = fitted(x), fitted(x * scale)
    assert_allclose(scaled.update(stream * scale).pvalue[1:], plain.update(stream).pvalue[1:], 0.2)


def table(rng, n):
    group = rng.integers(3, size=n)
    return rng.normal(size=(n, 3)) @ [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]] + np.outer(
        group, [0, 0, 5]
    )


@pytest.mark.parametrize("windows", [20, 120])
@pytest.mark.parametrize("key", [lambda x: x[:, 0], lambda x: np.digitize(x[:, 2], [2.5, 7.5])])
def test_a_sorted_or_grouped_table_is_a_table(rng, key, windows):
    reference, stream = table(rng, windows * WINDOW), table(rng, 20_000)
    detector = es.Detector(reference[np.argsort(key(reference), kind="stable")], WINDOW)
    assert detector.update(stream).alarm.mean() < 0.025
    assert np.mean(detector.update(stream + np.array([0, 1.5, 0])).column == 1) > 0.9


def test_time_series_can_be_stated(rng):
    x = autoregressive(rng, 12_000)
    detector, stream = fitted(x, time_series=False)
    assert detector.update(stream).alarm.mean() > 0.9
    assert detector.update(rng.permutation(stream)).alarm.mean() < 0.2
    detector, stream = fitted(x, time_series=True)
    assert detector.update(stream).alarm.mean() < 0.04
    with pytest.raises(ValueError, match="needs a recording"):
        es.Detector(es.reference.Gaussian(0, 1), WINDOW, time_series=True)
    with pytest.raises(ValueError, match="got 'yes'"):
        es.Detector(x, WINDOW, time_series="yes")


@pytest.mark.parametrize("step", [1, 5, 20, 30])
def test_run_length_is_the_mean_distance_between_episodes(rng, step):
    detector = es.Detector(es.reference.Gaussian([0, 0], 1), 20, step=step, run_length=1500)
    found = detector.update(rng.normal(size=(150_000, 2)))
    episodes = 1 + np.sum(np.diff(found.stop[found.alarm]) >= 20)
    assert 1 / 1.5 < 150_000 / episodes / 1500 < 1.5


def test_run_length_is_checked():
    normal = es.reference.Gaussian(0, 1)
    with pytest.raises(ValueError, match="not both"):
        es.Detector(normal, 50, run_length=1e4, false_alarm_rate=0.01)
    with pytest.raises(ValueError, match=r"run_length must be in \[250, 5000000\].* got 10$"):
        es.Detector(normal, 50, run_length=10)


def test_goodness_of_fit_allows_for_memory(rng):
    normal = es.reference.Gaussian([0, 0, 0], 1)
    pvalues = [es.goodness_of_fit(autoregressive(rng, 600, 0.7), normal).pvalue for _ in range(60)]
    assert np.mean(np.array(pvalues) < 0.05) < 0.12
    result = es.goodness_of_fit(autoregressive(rng, 600, 0.7) + np.array([0, 1, 0]), normal)
    assert (result.cause, result.columns) == ("shift", (1,))


@pytest.mark.parametrize("change", ["step", "ramp", "stuck", "noisier"])
def test_goodness_of_fit_takes_no_change_within_the_sample_for_memory(rng, change):
    later = np.arange(1000)[:, None] > 600
    for _ in range(5):
        z = rng.normal(size=(1000, 2))
        x = {
            "step": z + 0.8 * later,
            "ramp": z + np.linspace(0, 0.8, 1000)[:, None],
            "stuck": np.where(later, 0.3, z),
            "noisier": z * (1 + later),
        }[change]
        assert es.goodness_of_fit(x, es.reference.Gaussian([0, 0], 1)).pvalue < 0.001


@pytest.mark.parametrize("coefficient", [0, 0.5, 0.9])
def test_correlation_times_match_the_closed_form(rng, coefficient):
    times = correlation_times(autoregressive(rng, 100_000, coefficient))
    assert_allclose(times, (1 + coefficient) / (1 - coefficient), rtol=0.15)


def test_memory_is_told_from_sorting(rng):
    samples = [np.exp(rng.normal(size=(300, 4))) for _ in range(200)]
    assert np.mean([memory_of(x) > 1 for x in samples]) < 0.02
    x = table(rng, 2000)
    x[:, 2] = rng.integers(4, size=2000)
    assert row_order(x[np.lexsort((x[:, 0], x[:, 2]))]) == (1, True)
    assert 12 < memory_of(np.column_stack([np.arange(2000), autoregressive(rng, 2000)])) < 40
