"""The estimators on data as people hold it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, signal, stats
from sklearn import datasets

import entrospan as es
from entrospan.reference import Gaussian, Uniform

X = np.random.default_rng(0).normal(size=(4000, 2))
NORMAL = Gaussian([0, 0], 1)
ESTIMATORS = {
    "entropy": es.renyi_entropy,
    "paper": lambda x, **options: es.renyi_entropy(x, method="paper", **options),
    "divergence": lambda x, **options: es.renyi_divergence(x, NORMAL, **options),
    "from a sample": lambda x, **options: es.renyi_divergence(x, X[::-1, ::-1], **options),
    "as the sample": lambda x, **options: es.renyi_divergence(X[::-1, ::-1], x, **options),
    "information": lambda x, **options: es.renyi_mutual_information(x[:, 0], x[:, 1], **options),
}
each_estimator = pytest.mark.parametrize("estimate", ESTIMATORS.values(), ids=ESTIMATORS)


@each_estimator
@pytest.mark.parametrize("order", [0.5, 1])
def test_rounding_and_repeats_do_not_move_the_value(estimate, order):
    expected = estimate(X, order=order).value
    for x, options in [
        (X.round(1), {}),
        (X.round(1).astype(np.float32), {}),
        (X.round(1), {"resolution": 0.1}),
        (np.column_stack([X[:, 0].round(1), X[:, 1]]), {}),
        (np.vstack([X, X[:100], X[:5].repeat(40, axis=0)]), {}),
    ]:
        assert estimate(x, order=order, **options).value == pytest.approx(expected, abs=0.04)


def significant(x, digits):
    return np.array([float(f"{value:.{digits}g}") for value in x])


Z, U = np.random.default_rng(1).normal(size=20_000), np.random.default_rng(2).random(20_000)
ROUNDINGS = {  # each with what it adds to the entropy of Z
    "coarse step": (Z.round(), 0),
    "significant digits": (significant(np.exp(Z), 2), 0),
    "float16": (Z.astype("f2"), 0),
    "converted units": (((9 * Z).round() / 1.8).round(1), np.log(5)),
    "logged counts": (np.log(np.exp(4 + Z / 2).round()), -np.log(2)),
    "mixed steps": (np.where(U < 0.5, Z.round(1), Z.round(2)), 0),
    "heaps": (np.where(U < 0.85, (2 * Z).round(), (2 * Z).round(2)), np.log(2)),
}


@pytest.mark.parametrize(("x", "added"), ROUNDINGS.values(), ids=ROUNDINGS)
def test_the_entropy_behind_any_rounding(x, added):
    truth = stats.norm.entropy() + added
    assert es.renyi_entropy(x, order=1).value == pytest.approx(truth, abs=0.05)


def test_coarse_cells_of_correlated_columns():
    cov = [[1, 0.95], [0.95, 1]]
    x = (X @ np.linalg.cholesky(cov).T).round()
    truth = stats.multivariate_normal(cov=cov).entropy()
    assert es.renyi_entropy(x, order=1).value == pytest.approx(truth, abs=0.1)
    assert es.renyi_divergence(x, Gaussian([0, 0], cov), order=1).value == pytest.approx(
        0, abs=0.03
    )


def test_stuck_rows_are_left_out_of_an_entropy_up_to_one_in_a_hundred():
    x = X.copy()
    x[:40, 0] = 0.123456
    assert es.renyi_entropy(x).value == pytest.approx(es.renyi_entropy(X[40:]).value, abs=1e-3)
    x[:200, 0] = 0.123456
    with pytest.raises(ValueError, match=r"column 0 .*0\.123456 appears 200 times, in 5\.0%"):
        es.renyi_entropy(x)


def test_an_atom_is_outside_a_distribution_and_part_of_a_sample():
    x, y = (
        np.where(U[:4000, None] < share, 0.5, z) for share, z in ((0.3, X), (0.1, X[::-1, ::-1]))
    )
    assert_allclose(
        es.renyi_divergence(x, NORMAL, order=[0.5, 1]).value, [-np.log(0.7), np.inf], atol=0.03
    )
    truth = stats.entropy([0.3, 0.7], [0.1, 0.9])
    assert es.renyi_divergence(x, y, order=1).value == pytest.approx(truth, abs=0.03)


def test_repeats_are_weights():
    rng = np.random.default_rng(1)
    proposal = 2 * rng.normal(size=(20_000, 2))
    weights = np.exp(-3 / 8 * (proposal**2).sum(axis=1))
    draws = rng.choice(proposal, 10_000, p=weights / weights.sum())
    assert es.renyi_entropy(draws, order=1).value == pytest.approx(
        np.log(2 * np.pi * np.e), abs=0.08
    )
    for reference in (NORMAL, X):
        assert es.renyi_divergence(draws, reference).value == pytest.approx(0, abs=0.01)
    assert es.renyi_entropy(X[:50].repeat(20, axis=0)).value == es.renyi_entropy(X[:50]).value


@pytest.mark.parametrize("name", sorted(set(ESTIMATORS) - {"paper"}))
@pytest.mark.parametrize("far", [30, 9999, 1e200])
def test_a_few_gross_values_have_a_bounded_effect(name, far):
    x = X + np.array([1, 0])
    expected = ESTIMATORS[name](x).value
    x[:4, 0] = far * np.array([1, -1, 1.1, 2])
    assert ESTIMATORS[name](x).value == pytest.approx(expected, abs=0.02)


def test_heavy_tails_against_a_light_reference():
    root = integrate.quad(lambda v: np.sqrt(stats.cauchy.pdf(v) * stats.norm.pdf(v)), -12, 12)[0]
    for seed in range(5):
        x = np.random.default_rng(seed).standard_cauchy((5000, 2))
        assert es.renyi_divergence(x, NORMAL).value == pytest.approx(-4 * np.log(root), abs=0.05)


@each_estimator
@pytest.mark.parametrize("digits", [1, 15])
def test_the_order_of_the_rows_never_changes_a_value(estimate, digits):
    x = np.vstack([X, X[:500]])[:, ::-1].cumsum(axis=1).round(digits)
    expected = estimate(x)
    grouped = estimate(x[x[:, 1].argsort()])
    assert (grouped.value, grouped.standard_error) == (expected.value, expected.standard_error)


def test_intervals_allow_for_memory():
    covered = []
    for seed in range(20):
        noise = np.random.default_rng(seed).normal(size=(3200, 2)) * np.sqrt(1 - 0.95**2)
        x = signal.lfilter([1], [1, -0.95], noise, axis=0)[200:]
        for name, truth in (
            ("entropy", np.log(2 * np.pi * np.e)),
            ("information", 0),
            ("divergence", 0),
        ):
            found, naive = (ESTIMATORS[name](x, order=1, time_series=s) for s in ("auto", False))
            assert found.value == naive.value
            covered.append(
                [abs(each.value - truth) < 2 * each.standard_error for each in (found, naive)]
            )
    with_memory, without = np.mean(covered, axis=0)
    assert with_memory > max(0.85, without + 0.2)
    with pytest.raises(ValueError, match="time_series must be"):
        es.renyi_entropy(X, time_series="yes")


@pytest.mark.parametrize(
    "load", [datasets.load_breast_cancer, datasets.load_diabetes, datasets.load_digits]
)
def test_random_halves_of_a_real_table_do_not_differ(load):
    x = np.random.default_rng(0).permutation(load().data)
    estimate = es.renyi_divergence(x[::2], x[1::2], order=[0.5, 1])
    assert_allclose([estimate.value, estimate.standard_error], 0, atol=0.05)


def test_samples_may_hold_categories_and_gaps():
    def table(share, rows):
        kind = np.where(U[rows] < share, "a", "b")
        return pd.DataFrame({"kind": kind, "size": np.where(Z[rows] > 1, np.nan, Z[rows])})

    estimate = es.renyi_divergence(table(0.75, slice(5000)), table(0.5, slice(5000, None)), order=1)
    assert estimate.value == pytest.approx(stats.entropy([3, 1], [1, 1]), abs=0.02)


def test_precision_alone_is_no_divergence():
    x, y = np.split(X, 2)
    for pair in ((x.round(1), y.round(1).astype("f4")), (x.round(), y)):
        assert_allclose(es.renyi_divergence(*pair, order=[0.5, 1]).value, 0, atol=0.005)


def test_a_sample_that_reaches_beyond_the_reference_gets_no_upper_end():
    x, y = np.split(U, 2)
    assert es.renyi_divergence(x + 2, y, order=[0.5, 1]).bounded.tolist() == [False, False]
    assert es.renyi_divergence(1.1 * x, y, order=[0.5, 1]).bounded.tolist() == [True, False]
    assert es.renyi_divergence(0.5 * x, y, order=[0.5, 1]).bounded.all()


def test_clusters_may_alternate_row_by_row():
    x = np.random.default_rng(1).normal(size=(32_768, 2))
    x[::2] += 9
    expected = np.log(2 * np.pi * np.e) + np.log(2)
    for rows in (x, x[x[:, 0].argsort()]):
        assert es.renyi_entropy(rows, order=1).value == pytest.approx(expected, abs=0.02)


def test_a_rounded_variable_shares_its_whole_entropy_with_its_negative():
    levels = np.random.default_rng(1).integers(16, size=8000)
    estimate = es.renyi_mutual_information(levels, 15 - levels, order=1)
    assert estimate.value == pytest.approx(np.log(16), abs=0.1)


def test_eight_bit_data():
    pixels = (128 + 20 * X).round().astype(np.uint8)
    expected = es.renyi_entropy(X).value + 2 * np.log(20)
    assert es.renyi_entropy(pixels).value == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_rounded_values_on_the_edge_are_inside_the_support(method):
    x = np.random.default_rng(1).exponential(size=4000).round(1)
    estimate = es.renyi_divergence(x, stats.expon(), order=1, method=method)
    assert estimate.value == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("scales", [(1e-3, 1e3), (1e-200, 1e-200), (1e200, 1e-9)])
def test_units_add_their_logarithm(scales):
    x = np.column_stack([X[:, 0], np.exp(X[:, 1]) + X[:, 0] ** 2])
    for trim in (0, 0.2):
        moved = es.renyi_entropy(x * scales, trim=trim).value - np.log(scales).sum()
        assert moved == pytest.approx(es.renyi_entropy(x, trim=trim).value, abs=1e-4)
    assert es.renyi_entropy(X + 1e9).value == pytest.approx(es.renyi_entropy(X).value, abs=1e-3)


@pytest.mark.parametrize("reference", [NORMAL, [stats.norm(), stats.norm()], X[::-1, ::-1]])
def test_a_far_sample_does_not_saturate(reference):
    estimate = es.renyi_divergence(X + np.array([40, 0]), reference, order=[0.5, 1])
    assert_allclose(estimate.value, [400, 800], rtol=0.06)


def test_the_papers_method_refuses_a_far_sample():
    with pytest.raises(ValueError, match="saturated"):
        es.renyi_divergence(X + 40, NORMAL, method="paper")


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_only_the_mass_inside_the_support_counts(method):
    x = np.random.default_rng(2).uniform(0, 2, 5000)
    estimate = es.renyi_divergence(x, Uniform(0, 1), order=[0.5, 1], method=method)
    assert_allclose(estimate.value, [np.log(2), np.inf], atol=0.05)
    assert es.renyi_divergence(x + 5, Uniform(0, 1), method=method).value == np.inf


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(("n", "d"), [(256, 1), (4096, 1), (256, 2), (4096, 3)])
def test_heavy_tails_get_no_upper_end(method, n, d):
    for seed in range(5):
        x = stats.multivariate_t(np.zeros(d), df=1).rvs(n, random_state=seed)
        assert es.renyi_entropy(x, method=method).confidence_interval()[1] == np.inf
        assert es.renyi_entropy(x, method=method, order=1).bounded
        assert es.renyi_entropy(x, method=method, trim=0.2).bounded
    assert not es.renyi_divergence(x, Gaussian(np.zeros(d), 1), order=1).bounded
    assert es.renyi_entropy(X[:n], method=method).bounded


def test_a_frames_columns_are_matched_by_name():
    x, y = (pd.DataFrame(part * [1, 50], columns=["a", "b"]) for part in np.split(X, 2))
    assert es.renyi_divergence(x, y[["b", "a"]]).value == es.renyi_divergence(x, y).value
    with pytest.raises(ValueError, match="has the columns"):
        es.renyi_divergence(x, y.rename(columns={"b": "c"}))


@pytest.mark.parametrize("name", ["entropy", "paper", "divergence"])
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.column_stack([X[:, 0], np.ones(4000)]), r"column \S+ of .* is constant"),
        (np.column_stack([X[:, 0], 3 - 2 * X[:, 0]]), "linearly dependent"),
    ],
)
def test_data_with_no_density_is_refused(name, x, message):
    with pytest.raises(ValueError, match=message):
        ESTIMATORS[name](x)


@each_estimator
def test_too_few_points_are_refused(estimate):
    with pytest.raises(ValueError, match="at least 8"):
        estimate(X[:5])


def test_the_limits_are_named():
    with pytest.raises(ValueError, match="may be transposed"):
        es.renyi_entropy(X[:100].T)
    with pytest.raises(ValueError, match="limit is 256"):
        es.renyi_entropy(np.ones((400, 300)))
    with pytest.raises(ValueError, match="must be paired"):
        es.renyi_mutual_information(X, X[1:])
    with pytest.raises(ValueError, match="needs a distribution"):
        es.renyi_divergence(X, X, method="paper")


@pytest.mark.parametrize("seed", range(60))
def test_awkward_shapes_give_finite_figures(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([12, 33, 70, 400, 1500]), rng.choice([1, 2, 3, 8])
    x, y = rng.standard_t(rng.choice([0.5, 2, 30]), (2, n, d)) ** rng.choice([1, 2, 3])
    x[: n // 3] += rng.choice([0, 5, 1e6])
    options = {"order": [0.05, 0.5, 1], "trim": rng.choice([0, 0.05])}
    for estimate in (
        es.renyi_entropy(x, **options),
        es.renyi_divergence(x, Gaussian(np.zeros(d), 1), **options),
        es.renyi_divergence(x, y, **options),
        es.renyi_mutual_information(x, y[:, 0], order=options["order"]),
    ):
        assert np.isfinite(estimate.value).all()
        assert (estimate.standard_error > 0).all()


@pytest.mark.parametrize("seed", range(60))
def test_no_divergence_is_far_below_zero(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([20, 100, 600]), rng.choice([1, 2, 6])
    spoil = [
        lambda v: v.round(),
        lambda v: v.clip(0),
        lambda v: v > 1,
        lambda v: np.exp(3 * v).cumsum(axis=1),
        lambda v: v[rng.integers(n, size=n)],
        lambda v: v + 20 * rng.integers(5, size=(n, 1)),
    ][seed % 6]
    x, y = (spoil(rng.normal(size=(n, d))) for _ in "xy")
    for estimate in (es.renyi_divergence, es.renyi_mutual_information):
        found = estimate(x, y, order=[0.1, 0.5, 1])
        assert (found.value > -4 * found.standard_error).all()
        assert (found.value > -10 * d / n).all()


def test_the_fewest_points_with_a_gross_one_among_them():
    x = np.random.default_rng(0).normal(size=(8, 5))
    x[0, 0] = 1e9
    for estimate in (es.renyi_entropy(x), es.renyi_divergence(x, Gaussian([0] * 5, 1))):
        assert np.isfinite([estimate.value, estimate.standard_error]).all()
