import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, special, stats
from sklearn import mixture

from entrospan.reference import (
    Conditional,
    Gaussian,
    GaussianMixture,
    Independent,
    StudentT,
    Uniform,
    as_reference,
    is_sample,
)

MEAN = np.array([1.0, -2.0, 0.5])
COV = np.array([[2.0, 0.9, -0.4], [0.9, 1.0, 0.1], [-0.4, 0.1, 0.7]])
GAPPED = stats.rv_histogram(([1, 0, 3], [0.0, 1.0, 2.0, 3.0]))
N = 10_000

needs_new_style = pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="an older SciPy")


def exponential_cdf(values, before):
    return -np.expm1(-np.maximum(values, 0))


def normal_around_root_cdf(values, before):
    return special.ndtr(values - np.sqrt(before[:, 0]))


def frozen(distribution):
    return distribution, lambda rng: distribution.rvs(N, random_state=rng)


def columns(*marginals):
    return list(marginals), lambda rng: np.c_[
        tuple(m.rvs(size=N, random_state=rng) for m in marginals)
    ]


def draw_mixture(rng):
    first = rng.random((N, 1)) < 0.3
    return np.where(first, rng.multivariate_normal(MEAN, COV, N), rng.normal(0, 1.5, (N, 3)))


def draw_conditional(rng):
    first = rng.exponential(size=N)
    return np.c_[first, rng.normal(np.sqrt(first))]


CASES = {
    "uniform": (Uniform(-1, [2, 5]), lambda rng: rng.uniform(-1, [2, 5], (N, 2))),
    "gaussian": frozen(stats.multivariate_normal(MEAN, COV)),
    "t": frozen(stats.multivariate_t(MEAN, COV, df=2.5)),
    "one column": frozen(stats.gamma(0.5)),
    "columns": columns(stats.expon(), stats.beta(0.5, 2, scale=4), stats.cauchy()),
    "gap": columns(GAPPED),
    "vector parameters": (
        stats.norm([0, 5], [1, 2]),
        lambda rng: rng.normal([0, 5], [1, 2], (N, 2)),
    ),
    "mixture": (GaussianMixture([0.3, 0.7], [MEAN, np.zeros(3)], [COV, 2.25]), draw_mixture),
    "conditional": (Conditional([exponential_cdf, normal_around_root_cdf]), draw_conditional),
}


@pytest.fixture(params=CASES)
def case(request):
    distribution, draw = CASES[request.param]
    reference = as_reference(distribution)
    return reference, reference.read(draw(np.random.default_rng(1)))


def assert_uniform(cube):
    assert min(stats.kstest(column, "uniform").pvalue for column in cube.T) > 1e-3
    counts, _ = np.histogramdd(cube, bins=5, range=[(0, 1)] * cube.shape[1])
    assert stats.chisquare(counts.ravel()).pvalue > 1e-3


def test_own_samples_become_uniform(case):
    reference, x = case
    assert_uniform(reference.transform(x))
    assert_allclose(special.ndtr(reference.normal_scores(x)), reference.transform(x), atol=1e-12)


def test_own_rounded_samples_become_uniform_when_spread(case):
    reference, x = case
    steps, offsets = np.full(reference.dim, 0.1), np.random.default_rng(2).random(x.shape)
    scores = reference.spread_scores(x.round(1), steps, offsets)
    assert np.isfinite(scores).all()
    assert_uniform(special.ndtr(scores))

    spread = reference.spread(x.round(1), steps, offsets)
    assert np.abs(spread - x.round(1)).max() <= 0.05 + 1e-9
    assert len(np.unique(spread)) == x.size
    assert np.isfinite(reference.normal_scores(spread)).all()


def test_a_step_of_zero_spreads_nothing(case):
    reference, x = case
    steps, offsets = np.zeros(reference.dim), np.full(x.shape, 0.9)
    assert_array_equal(reference.spread(x, steps, offsets), x)
    assert_allclose(reference.spread_scores(x, steps, offsets), reference.normal_scores(x))


def test_references_survive_pickling_and_leave_their_input_alone(case):
    reference, x = case
    x.flags.writeable = False
    copy = pickle.loads(pickle.dumps(reference))
    assert_array_equal(copy.normal_scores(x), reference.normal_scores(x))


def test_a_grid_as_coarse_as_the_spread_is_undone_exactly():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(N, 2)).round()
    assert_uniform(
        special.ndtr(Gaussian([0, 0], 1).spread_scores(x, np.ones(2), rng.random(x.shape)))
    )


def test_spreading_keeps_far_cells_finite_and_outside_cells_outside():
    x = np.array([[-0.1], [0.0], [2000.0]])
    arguments = x, np.array([0.1]), np.zeros_like(x)
    reference = as_reference(stats.expon())
    scores = reference.spread_scores(*arguments)[:, 0]
    assert scores[0] == -np.inf
    assert np.isfinite(scores[1])
    assert scores[2] == pytest.approx(-special.ndtri_exp(-1999.95))
    assert_allclose(reference.spread(*arguments)[:, 0], [-0.1, 0, 1999.95])


def test_mixture_conditionals_match_integration_of_the_density():
    parts = [stats.multivariate_normal(MEAN[:2], COV[:2, :2]), stats.multivariate_normal([0, 0], 3)]
    reference = GaussianMixture([0.4, 0.6], [p.mean for p in parts], [p.cov for p in parts])

    def mass_below(y):
        return integrate.quad(
            lambda t: np.dot([0.4, 0.6], [p.pdf([0.7, t]) for p in parts]), -30, y
        )[0]

    assert reference.transform([[0.7, -1.0]])[0, 1] == pytest.approx(
        mass_below(-1) / mass_below(30)
    )


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
def test_fitted_scikit_learn_mixtures(covariance_type):
    model = mixture.GaussianMixture(3, covariance_type=covariance_type, random_state=0)
    model.fit(draw_mixture(np.random.default_rng(4))[:500])
    assert_uniform(as_reference(model).transform(model.sample(N)[0]))


@needs_new_style
def test_new_style_scipy_distributions():
    halves = stats.Mixture([stats.Uniform(a=0.0, b=1.0), stats.Uniform(a=2.0, b=3.0)])
    reference = as_reference([stats.Normal(mu=1.0, sigma=2.0), halves])
    scores = reference.normal_scores([[201, 0.5], [-19, 1.5]])
    assert_allclose(scores, [[100, special.ndtri(0.25)], [-10, np.inf]], rtol=1e-6)
    with pytest.raises(ValueError, match="discrete"):
        as_reference(stats.Binomial(n=5, p=0.5))
    with pytest.raises(ValueError, match="invalid parameters"):
        as_reference(stats.Normal(mu=0.0, sigma=-1.0))


@pytest.mark.parametrize(
    "distribution",
    [
        Gaussian(0, 1),
        stats.norm(),
        GaussianMixture([0.5, 0.5], [0, 0], [1, 1]),
        StudentT(0, 1, 1e15),
    ],
)
def test_scores_do_not_saturate(distribution):
    x = np.array([-1000, -40, -9, 9, 20, 40, 1000.0])
    assert_allclose(as_reference(distribution).normal_scores(x)[:, 0], x, rtol=1e-5)


def test_scores_go_on_where_the_survival_function_underflows():
    x = np.array([30.0, 700, 800, 1e5])
    exact = -special.ndtri_exp(np.log1p(x) - x)
    assert_allclose(as_reference(stats.gamma(2)).normal_scores(x)[:, 0], exact, rtol=1e-6)


@pytest.mark.parametrize("name", ["gaussian", "t", "mixture", "vector parameters"])
def test_the_largest_floats_are_inside_an_unbounded_support(name):
    reference = as_reference(CASES[name][0])
    x = np.outer([1.7e308, -1.7e308, 1e200], np.ones(reference.dim))
    assert np.isfinite(reference.normal_scores(x)).all()


@pytest.mark.parametrize(
    "distribution",
    [
        Uniform(0, 3),
        stats.beta(2, 2, scale=3),
        GAPPED,
        Conditional([lambda x, _: (x / 3).clip(0, 1)]),
    ],
)
def test_the_edge_is_inside_the_support_and_beyond_it_is_not(distribution):
    reference = as_reference(distribution)
    x = [-1e-6, 0, 3, 3 + 1e-6]
    assert_allclose(reference.normal_scores(x)[:, 0], [-np.inf, -8.21, 8.21, np.inf], atol=0.01)
    assert_allclose(reference.transform(x)[:, 0], [0, 0, 1, 1], atol=1e-15)


def test_an_empty_bin_is_outside_the_support():
    reference, x = as_reference(GAPPED), np.array([[1.0], [1.5], [2.0]])
    spread = reference.spread_scores(x, np.array([0.5]), np.full_like(x, 0.5))
    for scores in (reference.normal_scores(x), spread):
        assert np.isinf(scores[:, 0]).tolist() == [False, True, False]


def test_a_cdf_may_be_undefined_given_a_value_outside_the_support():
    assert CASES["conditional"][0].normal_scores([[-1, 0]]).tolist() == [[-np.inf, 0]]


def test_units_do_not_make_a_covariance_singular():
    units = np.array([1e-100, 1, 1e100])
    x = np.random.default_rng(5).normal(size=(9, 3))
    rescaled = Gaussian(MEAN * units, COV * np.outer(units, units))
    assert_allclose(rescaled.normal_scores(x * units), Gaussian(MEAN, COV).normal_scores(x))


FRAME = pd.DataFrame(np.random.default_rng(6).multivariate_normal(MEAN, COV, 200), columns=[*"abc"])
SHUFFLED = FRAME[[*"cab"]]
POLARS = pl.DataFrame(FRAME.to_dict("list"))


@pytest.mark.parametrize(
    "distribution",
    [
        Gaussian(FRAME.mean(), FRAME.cov()),
        Gaussian(MEAN, FRAME.cov()),
        Gaussian(POLARS.mean(), POLARS.var()),
        StudentT(FRAME.mean(), COV, 4),
        Uniform(FRAME.min(), FRAME.max()),
        GaussianMixture([1], [FRAME.mean()], [COV]),
        {"a": stats.norm(), "b": stats.norm(-2), "c": stats.t(3)},
        mixture.GaussianMixture(2, random_state=0).fit(FRAME),
    ],
)
def test_frames_are_matched_to_labelled_parameters_by_name(distribution):
    reference = as_reference(distribution)
    for frame in (SHUFFLED, POLARS[[*"bca"]]):
        assert_array_equal(reference.transform(frame), reference.transform(FRAME.to_numpy()))
    with pytest.raises(ValueError, match=r"\['a', 'b', 'c'\] are expected"):
        reference.transform(FRAME.rename(columns={"a": "z"}))


def test_labelled_parameters_are_matched_to_each_other():
    for cov in (SHUFFLED.cov(), SHUFFLED.cov().sort_index(), SHUFFLED.cov().reset_index(drop=True)):
        assert_allclose(Gaussian(FRAME.mean(), cov).cov, FRAME.cov())
    assert_allclose(np.diag(Gaussian(FRAME.mean(), SHUFFLED.var()).cov), FRAME.var())
    assert_array_equal(Uniform(FRAME.min(), SHUFFLED.max()).high, FRAME.max())
    both = GaussianMixture([0.5, 0.5], [FRAME.mean(), SHUFFLED.mean()], [COV, SHUFFLED.cov()])
    assert_allclose(both.components[1].mean, FRAME.mean())
    assert_allclose(both.components[1].cov, FRAME.cov())


def test_numbered_columns_are_labels_too():
    numbered = pd.DataFrame(FRAME.to_numpy())
    reference = Gaussian(numbered.mean(), numbered.cov())
    assert_array_equal(reference.transform(numbered[[2, 0, 1]]), reference.transform(numbered))


def test_parameters_are_copied():
    mean = np.zeros(2)
    reference = Gaussian(mean, 1)
    mean += 5
    assert reference.normal_scores([[0, 0]]).tolist() == [[0, 0]]


def test_samples_are_told_from_distributions():
    assert all(map(is_sample, [FRAME, POLARS, FRAME["a"], COV, [1.0, 2.0], COV.tolist()]))
    assert not any(is_sample(distribution) for distribution, _ in CASES.values())


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Uniform([0, 1], [1, 1]), "column 1 runs from 1 to 1"),
        (lambda: Uniform([0, 0], [1, 1, 1]), "low has 2 columns, but high has 3"),
        (lambda: Uniform(0, np.inf), "high"),
        (lambda: Gaussian([0, 0], [[1, 1], [1, 1]]), "singular"),
        (lambda: Gaussian([0, 0], [1, 0]), "column 1 has variance 0"),
        (lambda: Gaussian([0, 0], [[1, 2], [2, 1]]), "not positive definite"),
        (lambda: Gaussian([0, 0], [[1, 0], [0.5, 1]]), "not symmetric"),
        (lambda: Gaussian([0, 0], COV), r"shape \(2, 2\)"),
        (lambda: Gaussian(COV, COV), "mean must be a number or a vector"),
        (lambda: Gaussian([0, 0], 1).transform(FRAME), "has 2 column.*x has 3"),
        (lambda: Gaussian([0, 0], 1).transform([[0, np.nan]]), "row 0, column 1"),
        (lambda: StudentT(0, 1, df=0), "df must be in"),
        (lambda: GaussianMixture([0.5, 0.6], [0, 1], [1, 1]), "sum to 1"),
        (lambda: GaussianMixture([0.5, 0.5], [0, 1], [1]), "2 means and 1 covariances"),
        (lambda: GaussianMixture([0.5, 0.5], [0, 1], [1, 0]), "component 1: .*singular"),
        (lambda: Independent([]), "empty"),
        (lambda: as_reference([stats.norm(), stats.poisson(3)]), "column 1 is discrete"),
        (lambda: as_reference(stats.norm(0, -1)), "invalid parameters"),
        (lambda: as_reference(stats.norm(np.nan)), "invalid parameters"),
        (lambda: as_reference(stats.vonmises(2, loc=2)), r"CDF lies in \[0, 1\]"),
        (lambda: as_reference([stats.norm(), stats.vonmises(5000)]), "CDF of .* column 1"),
        (lambda: as_reference(stats.gamma), "freeze it"),
        (lambda: as_reference(stats.dirichlet([1, 1])), "cannot use dirichlet_frozen"),
        (lambda: as_reference(mixture.GaussianMixture()), "not been fitted"),
        (lambda: as_reference("norm"), "cannot use str"),
        (lambda: as_reference(COV), "not a sample"),
        (lambda: Conditional([0.5]), r"cdfs\[0\] must be a function"),
        (lambda: Conditional([lambda x, _: x]).transform([2.0]), "returned 2 for the value 2"),
        (lambda: Conditional([lambda x, _: np.sqrt(x)]).transform([-1.0]), "returned NaN"),
        (lambda: Conditional([lambda x, _: 0.5]).transform([2.0]), r"must return shape \(1,\)"),
    ],
)
def test_refusals_name_the_cause(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
