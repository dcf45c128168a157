"""The omnibus test of two tables: its level, its power, and what it says of a change."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse, stats
from sklearn import datasets

import entrospan as es
from entrospan import _core, plot
from entrospan.detection._permutation import regression
from entrospan.detection._permutation.relabelling import Relabeller


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def pvalues(draw, trials, **options):
    pairs = (draw(np.random.default_rng(seed)) for seed in range(trials))
    tests = (
        es.two_sample_test(*pair, n_resamples=199, rng=i, **options) for i, pair in enumerate(pairs)
    )
    return np.array([test.pvalue for test in tests])


def orders(rng, n):
    price = rng.lognormal(3, 1, n).round(2)
    columns = {
        "price": np.where(rng.random(n) < 0.1, np.nan, price),
        "items": rng.poisson(np.sqrt(price)),
        "town": [f"town {code}" for code in rng.zipf(1.6, n)],
        "paid": rng.random(n) < 0.9,
        "currency": "EUR",
    }
    return pd.DataFrame(columns)


def counts(rng, n):
    return rng.geometric(0.05, (n, 10)) * (rng.random((n, 10)) < 0.35)


def recording(rng, n):
    return signal.lfilter([0.19**0.5], [1, -0.9], rng.normal(size=(n + 100, 2)), axis=0)[100:]


def held(series):
    """As from an analyser that reports every fifth row."""
    return np.c_[series[:, 0], series[::5, 1].repeat(5)]


# The core, against enumeration


def test_deviances_follow_the_moments_of_all_subsets(rng):
    lines = rng.exponential(size=(40, 18)).astype("f4")
    subsets = np.array(list(itertools.combinations(range(9), 3)))
    table = _core.ScoreTable(9, 2, 3)
    table.add(lines)
    table.add(lines[:1] > 1)
    units = np.vstack([lines, lines[:1] > 1]).reshape(41, 9, 2).sum(axis=2)
    z = stats.zscore(units[:, subsets].sum(axis=2).T)
    skews = stats.skew(units, axis=1) * (1 - 2 * 3 / 9) / np.sqrt(3 * 6 / 8)
    expected = z**2 / np.sqrt(np.maximum(1 + 2 * skews * z / 3, 0.25))
    readings = np.c_[expected.max(axis=1), expected.sum(axis=1), expected @ units.var(axis=1)]
    assert_allclose(table.read(subsets, 1), readings, rtol=2e-3)
    assert_allclose(table.signed_deviances(subsets[:1]), np.sign(z[0]) * expected[0], atol=2e-3)


def test_the_largest_possible_sum_does_not_overflow():
    table = _core.ScoreTable(510, 1, 255)
    table.add(np.arange(510)[np.newaxis] < 255)
    assert table.signed_deviances(np.arange(255)[np.newaxis]) == pytest.approx([509], rel=0.01)


def test_subsets_are_uniform_and_their_edges_are_weighed(rng):
    subsets = _core.draw_subsets(7, 3, 7000, 1)
    found = np.unique(np.sort(subsets), axis=0, return_counts=True)[1]
    assert (len(found), stats.chisquare(found).pvalue > 0.01) == (35, True)
    weights = rng.integers(-3, 4, (7, 7))
    graph = sparse.csr_array(weights)
    parts = (part.astype(np.int64) for part in (graph.indptr, graph.indices, graph.data))
    expected = [weights[np.ix_(subset, subset)].sum() for subset in subsets[:50]]
    assert_array_equal(_core.weigh_edges_within(*parts, subsets[:50]), expected)


def test_residuals_find_a_curved_relation_and_its_changing_noise(rng):
    driver, noise = rng.normal(size=(2, 5000))
    follower = np.abs(driver) + 0.1 * np.exp(0.7 * driver) * noise
    lines = regression.standardised(np.array([driver, follower], "f4"))
    assert stats.spearmanr(regression.location_scale_residuals(lines)[1], noise)[0] > 0.95


# Level


def test_a_flag_gets_the_p_value_of_the_hypergeometric_law():
    x, y = np.arange(12) < 2, np.arange(12) < 8
    result = es.two_sample_test(x, y, time_series=False, n_resamples=40_000)
    assert result.pvalue == pytest.approx(2 * stats.hypergeom.cdf(2, 24, 10, 12), abs=0.02)


NULLS = {
    "sparse counts": lambda rng: (counts(rng, 6), counts(rng, 200)),
    "frames": lambda rng: (orders(rng, 100), orders(rng, 30)),
    "merged units": lambda rng: (rng.gamma(1, size=520), rng.gamma(1, size=777)),
}


@pytest.mark.parametrize("draw", NULLS.values(), ids=NULLS)
def test_p_values_are_uniform(draw):
    found = pvalues(draw, 200)
    assert stats.kstest(found, "uniform").pvalue > 0.01
    assert np.mean(found <= 0.05) < 0.09


NO_DRIFT = {
    "logged twice": lambda rng: [orders(rng, 80).iloc[np.r_[:80, :80]] for _ in "xy"],
    "resampled": lambda rng: [rng.choice(rng.normal(size=(150, 2)), 150) for _ in "xy"],
    "coarse copies": lambda rng: [rng.integers(5, size=(150, 3)).repeat(2, axis=0) for _ in "xy"],
    "float32": lambda rng: [rng.normal(37, 0.4, 300).round(1).astype(t) for t in ("f4", "f8")],
    "rounded": lambda rng: (orders(rng, 150), orders(rng, 150).round()),
    "recording": lambda rng: np.split(recording(rng, 1000), 2),
    "short stretch": lambda rng: np.split(recording(rng, 550), [500]),
    "held readings": lambda rng: np.split(held(recording(rng, 600)), 2),
    "row numbers": lambda rng: [np.c_[np.arange(400), recording(rng, 400)] for _ in "xy"],
}


@pytest.mark.parametrize("draw", NO_DRIFT.values(), ids=NO_DRIFT)
def test_what_is_no_drift(draw):
    assert np.mean(pvalues(draw, 60) <= 0.05) <= 0.12


def test_time_series_can_be_stated(rng):
    stretches = NO_DRIFT["recording"]
    assert np.mean(pvalues(stretches, 10, time_series=False) <= 0.05) > 0.7
    assert np.mean(pvalues(stretches, 30, time_series=True, statistic="edges") <= 0.05) <= 0.1
    with pytest.raises(ValueError, match=r"time_series .* got 'yes'"):
        es.two_sample_test(*stretches(rng), time_series="yes")


# Power, causes and columns


def replaced(column, share, value):
    return np.where(np.arange(len(column)) % 100 < 100 * share, value, column)


CHANGES = {
    "small shift": (lambda c: c + 0.3, "shift"),
    "large shift": (lambda c: c + 5, "shift"),
    "wider": (lambda c: 1.5 * c, "spread"),
    "narrower": (lambda c: 0.6 * c, "spread"),
    "shuffled": (lambda c: np.roll(c, 1), "correlation"),
    "stuck": (lambda c: replaced(c, 0.1, 0.3), "clump"),
    "a gap": (lambda c: np.where(np.abs(c) < 0.2, 6 * c + 0.2 * np.sign(c), c), "hole"),
    "lost": (lambda c: replaced(c, 0.05, np.nan), "missing"),
}


@pytest.mark.parametrize("sizes", [(1000, 400), (400, 1000)])
@pytest.mark.parametrize(("change", "cause"), CHANGES.values(), ids=CHANGES)
def test_a_change_of_one_column_is_named(rng, change, cause, sizes):
    x, y = (0.7 * rng.normal(size=(n, 5)) + 0.7 * rng.normal(size=(n, 1)) for n in sizes)
    y[:, 3] = change(y[:, 3])
    result = es.two_sample_test(x, rng.permutation(y), n_resamples=999)
    assert (result.pvalue < 0.01, result.cause, result.columns[0]) == (True, cause, 3)
    assert sorted(result.columns) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("column", "share", "value"),
    [
        ("town", 0.04, "Atlantis"),
        ("currency", 0.03, "USD"),
        ("paid", 0.3, False),
        ("price", 0.3, np.nan),
    ],
)
def test_a_change_in_a_frame_is_named(rng, column, share, value):
    x, y = orders(rng, 2000), orders(rng, 100)
    y[column] = replaced(y[column], share, value)
    result = es.two_sample_test(x, y[y.columns[::-1]])
    assert (result.pvalue < 0.01, result.columns[0]) == (True, column)
    assert es.goodness_of_fit(y, x) == result
    assert es.two_sample_test(*(pl.DataFrame(each.to_dict("list")) for each in (x, y))) == result


def test_changes_in_the_mix_of_real_rows(rng):
    pixels, digits = datasets.load_digits(return_X_y=True)
    old, new = np.split(rng.permutation(len(pixels)), [1200])
    near_copies = pixels[new[:100]]
    near_copies[:6] = near_copies[0] + (rng.random((6, 64)) < 0.1) * np.sign(8 - near_copies[0])
    for y in (pixels[new[digits[new] != 0]], rng.permutation(near_copies)):
        assert es.two_sample_test(pixels[old], y).pvalue < 0.005
    assert es.two_sample_test(pixels[old], pixels[new]).pvalue > 0.05


def test_a_new_correlation_and_a_few_gross_rows(rng):
    x, y = rng.normal(size=(1000, 8)), rng.normal(size=(100, 8))
    result = es.two_sample_test(x, np.c_[y[:, :7], 0.7 * y[:, 2] + 0.7 * y[:, 7]])
    assert (result.cause, set(result.columns[:2])) == ("correlation", {2, 7})
    assert es.two_sample_test(x, np.r_[y, 1e3 * rng.normal(size=(4, 8))]).pvalue < 0.005


def test_copies_in_one_sample_alone_are_a_change(rng):
    x, y = rng.normal(size=(500, 4)), rng.normal(size=(100, 4))
    assert es.two_sample_test(x, rng.permutation(np.r_[y, y[[0] * 9]])).pvalue < 0.002


@pytest.mark.parametrize("keys", [["mean radius"], ["target"], ["target", "worst area"]])
def test_sorting_costs_no_power(keys):
    frame = datasets.load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    x, y = frame[:300], frame[300:].assign(**{"mean texture": frame["mean texture"] + 1})
    result = es.two_sample_test(x.sort_values(keys), y.sort_values(keys), n_resamples=999)
    assert (result.pvalue, result.columns[0]) == (0.001, "mean texture")


def test_recordings_still_show_a_change(rng):
    x, y = np.split(recording(rng, 3000), 2)
    assert es.two_sample_test(x, y + np.array([0, 1.5])).pvalue < 0.002
    # A change that begins midway must not pass for memory.
    x, y = rng.normal(size=(2, 500, 2))
    assert es.two_sample_test(x, y + (np.arange(500) > 350)[:, np.newaxis]).pvalue < 0.01


# The rest of the contract


def test_it_stops_early_only_when_the_p_value_is_large(rng, monkeypatch):
    drawn, draw = [], Relabeller.random_statistics
    monkeypatch.setattr(Relabeller, "random_statistics", lambda *a: drawn.append(a[1]) or draw(*a))
    x = rng.normal(size=(100, 3))
    assert (es.two_sample_test(x, x + 0.01).pvalue > 0.5, sum(drawn)) == (True, 127)
    drawn.clear()
    assert (es.two_sample_test(x, x + 1).pvalue, sum(drawn)) == (1e-4, 9999)


def test_workers_and_scales_change_nothing_and_the_data_stays(rng):
    x, y = rng.normal(size=(400, 300)), rng.normal(size=(250, 300))
    y[:, 299] += 0.5
    kept = x.copy()
    expected = es.two_sample_test(x, y, workers=1, n_resamples=999)
    assert expected.columns[0] == 299
    assert es.two_sample_test(x, y, workers=3, n_resamples=999) == expected
    for scale in (2.0**600, 2.0**-600):
        assert es.two_sample_test(x * scale, y * scale, n_resamples=999) == expected
    assert_array_equal(x, kept)


@pytest.mark.parametrize("statistic", ["omnibus", "edges"])
def test_degenerate_samples(statistic):
    for x, y in (([1, 1], [1, 1, 1]), ([np.nan] * 3, [np.nan] * 2), ([*"abc"], [*"def"])):
        assert es.two_sample_test(x, y, statistic=statistic).pvalue == 1
    for x, y in (([1] * 12, [2] * 12), (["on"] * 12, ["off"] * 12), ([np.nan] * 12, [0] * 12)):
        assert es.two_sample_test(x, y, statistic=statistic).pvalue < 0.001
    assert es.two_sample_test([1, 2], [3, 4], statistic=statistic).pvalue > 0.3
    with pytest.raises(ValueError, match="at least 2 points, but y has 1"):
        es.two_sample_test([1, 2], [3], statistic=statistic)


def test_a_stated_resolution_rounds_both_samples(rng):
    x, reference = rng.normal(0, 0.5, (2, 600)).clip(-1.4, 1.4)
    x = x.round()
    assert es.goodness_of_fit(x, reference).pvalue < 0.001  # three values are no sign of a grid
    assert es.goodness_of_fit(x, reference, resolution=1).pvalue > 0.05


def test_the_plot_shows_the_changed_columns_as_text(rng):
    x, y = (orders(rng, 400).rename(columns={"town": "$town_$"}) for _ in "xy")
    y["$town_$"], y["price"] = replaced(y["$town_$"], 0.5, r"$\new$"), 2 * y["price"]
    figure = Figure()
    towns, prices = plot.drift(x, y, names=("_old", "new"), axes=figure.subplots(2))
    figure.draw_without_rendering()
    assert (towns.get_title(), prices.get_title()) == ("$town_$", "price")
    place = [label.get_text() for label in towns.get_yticklabels()].index(r"$\new$")
    assert [bars[place].get_width() for bars in towns.containers] == [0, 0.5]
    shown = [sum(bar.get_height() for bar in bars) for bars in prices.containers]
    assert_allclose(shown, [x["price"].notna().mean(), y["price"].notna().mean()])
    assert towns.get_legend().get_texts()[0].get_text() == "_old (400 rows)"
    with pytest.raises(ValueError, match="must rank the columns"):
        plot.drift(x, y, es.two_sample_test(x, y, statistic="edges"))
