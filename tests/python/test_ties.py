"""Cells of rounded values, and detectors on rounded streams."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from processes import autoregressive
from scipy import special, stats

import entrospan as es
from entrospan._data.resolution import stated_steps
from entrospan._data.ties import dequantise, local_cells, window_cells
from entrospan.reference import Conditional, Gaussian, GaussianMixture, StudentT


@pytest.fixture
def rng():
    return np.random.default_rng(0)


GRIDS = {
    "one decimal": (lambda z: z.round(1), 0.1),
    "integers": (lambda z: (10 * z).round(), 1),
    "coarse integers": (lambda z: z.round(), 1),
    "multiples of five": (lambda z: 5 * (4 * z).round(), 5),
    "8-bit": (lambda z: (128 + 20 * z).round().clip(0, 255), 1),
    "8-bit, printed": (lambda z: ((128 + 10 * z).round() / 255).round(5), 1 / 255),
    "scaled and offset": (lambda z: np.pi * z.round(1) + np.e, np.pi / 10),
    "far offset": (lambda z: 1e9 + z.round(1), 0.1),
    "tiny": (lambda z: 1e-200 * z.round(1), 1e-201),
    "subnormal": (lambda z: 5e-321 * (10 * z).round(), 5e-321),
    "float32": (lambda z: (20 + z).round(1).astype(np.float32).astype(float), 0.1),
    "differences": (lambda z: (100 + z).round(1) - (100 + z[::-1] ** 2).round(1), 0.1),
}


@pytest.mark.parametrize("n", [32, 300, 10_000])
@pytest.mark.parametrize("grid", GRIDS)
def test_an_even_grid_gives_its_step(rng, grid, n):
    record, step = GRIDS[grid]
    below, above, is_atom = local_cells(record(rng.standard_normal((n, 20))))
    assert np.isclose(below + above, step, rtol=0.01, atol=0).mean() > 0.9
    assert not is_atom.any()


def significant(x, digits):
    scale = 10.0 ** (digits - 1 - np.floor(np.log10(x)))
    return np.round(x * scale) / scale


def mixed(z, share, coarse, fine):
    return np.where(
        np.arange(z.size).reshape(z.shape) % 100 < share, z.round(coarse), z.round(fine)
    )


# Each records standard normal values, and has the function that takes them back.
UNEVEN = {
    "two digits": (lambda z: significant(np.exp(z), 2), np.log),
    "four digits": (lambda z: significant(np.exp(z), 4), np.log),
    "float16": (lambda z: z.astype(np.float16).astype(float), None),
    "logged counts": (lambda z: 2 * np.log(np.exp(3 + z / 2).round()) - 6, None),
    "converted units": (lambda z: ((9 * z).round() / 1.8).round(1) / 5, None),
    "mixed steps": (lambda z: mixed(z, 50, 1, 2), None),
    "faint heaps": (lambda z: mixed(z, 15, 1, 2), None),
    "heaps on whole numbers": (lambda z: mixed(z, 50, 0, 1), None),
}


@pytest.mark.parametrize("kind", UNEVEN)
def test_uneven_rounding_is_undone(rng, kind):
    record, undo = UNEVEN[kind]
    x = record(rng.standard_normal((20_000, 1)))
    cells = local_cells(x)
    z = (undo or np.asarray)(dequantise(x, cells, rng))
    # Uniform spacings are exponential, so the mean of their logs is known.
    spacings = len(z) * np.diff(np.sort(special.ndtr(z[:, 0])))
    assert np.log(spacings).mean() == pytest.approx(-np.euler_gamma, abs=0.035)
    assert not cells.is_atom.any()


@pytest.mark.parametrize("decimals", [15, 2])
def test_clips_sentinels_and_labels_are_atoms(rng, decimals):
    x = rng.standard_normal((3000, 3)).round(decimals)
    x[:, 0], x[:100, 1], x[:, 2] = x[:, 0].clip(-1.5, 1), -999, rng.integers(3, size=3000)
    expected = np.column_stack([np.isin(x[:, 0], [-1.5, 1]), x[:, 1] == -999, np.ones(3000)])
    assert_array_equal(local_cells(x).is_atom, expected)


def test_continuous_values_and_two_levels_have_no_cells_and_gaps_are_skipped(rng):
    windows = rng.standard_normal((5, 200, 3))
    windows[..., 1], windows[..., 2] = windows[..., 1] > 0, windows[..., 2].round(1)
    windows[:, ::3] = np.nan
    below, above, _ = window_cells(windows)
    assert not above[..., :2].any()
    assert_allclose((below + above)[:, 1::3, 2], 0.1)


def test_stated_steps_are_taken_as_given():
    cells = local_cells(np.zeros((4, 2)), stated_steps([0, 2], 2))
    assert (cells.below.tolist(), cells.above.tolist()) == ([[0, 1]] * 4, [[0, 1]] * 4)


@pytest.mark.parametrize("resolution", ["fine", -1, np.nan, np.inf, [1, 2, 3], None, True])
def test_a_bad_resolution_is_refused(resolution):
    with pytest.raises((ValueError, TypeError), match="resolution"):
        stated_steps(resolution, 2)


COV = [[1, 0.95], [0.95, 1]]
BY_CDFS = Conditional(
    [
        lambda values, before: special.ndtr(values),
        lambda values, before: special.ndtr((values - 0.95 * before[:, 0]) / np.sqrt(0.0975)),
    ]
)


@pytest.mark.parametrize(
    "reference",
    [
        Gaussian([0, 0], COV),
        GaussianMixture([1], [[0, 0]], [COV]),
        StudentT([0, 0], COV, 5),
        BY_CDFS,
    ],
    ids=repr,
)
def test_rounded_and_correlated_points_keep_the_rate(rng, reference):
    df = getattr(reference, "df", 1e9)
    x = stats.multivariate_t([0, 0], COV, df).rvs(20_000, random_state=rng).round()
    pvalues = es.Detector(reference, 100).update(x).pvalue
    assert stats.kstest(pvalues, "uniform").pvalue > 0.001
    scores = reference.normal_scores(reference.dequantise(x[:5000], local_cells(x[:5000]), rng))
    assert_allclose(np.cov(scores.T), np.eye(2), atol=0.07)


REFERENCES = {
    "gaussian": Gaussian(20, 1),
    "scipy": stats.norm(20),
    "mixture": GaussianMixture([1], [20], [1]),
    "sample": np.random.default_rng(1).normal(20, 1, 30_000),
}


@pytest.mark.parametrize("reference", REFERENCES.values(), ids=REFERENCES)
def test_no_window_changes_how_later_ones_are_read(rng, reference):
    detector = es.Detector(reference, 100)
    normal = rng.normal(20, 1, 50_000).round()
    normal[5] = 20.0371
    assert detector.update(normal).alarm.mean() < 0.03
    for start in ([0] * 3 + [20] * 97, [0, 100] * 50, [0, 20, 20, 40] * 25):
        detector.reset()
        assert detector.update(np.r_[start, rng.normal(21, 1, 2000)]).alarm.all()


@pytest.mark.parametrize("kind", ["two digits", "float16", "mixed steps", "heaps on whole numbers"])
def test_uneven_rounding_keeps_the_rate(rng, kind):
    record, undo = UNEVEN[kind]
    reference = [stats.lognorm(1) if undo else stats.norm()] * 2
    found = es.Detector(reference, 200).update(record(rng.standard_normal((200_000, 2))))
    assert found.alarm.mean() < 0.022


def sparse_counts(rng, n):
    counts = rng.exponential(20, (n, 2)).round() * (rng.random((n, 2)) < 0.35)
    return np.column_stack([counts, rng.random(n) < 0.1, rng.normal(36.8, 0.4, n).round(1)])


def test_against_a_sample_atoms_flags_and_float32_are_no_change(rng):
    detector, stream = es.Detector(sparse_counts(rng, 20_000), 64), sparse_counts(rng, 128_000)
    for values in (stream, stream.astype(np.float32)):
        assert detector.update(values).alarm.mean() == pytest.approx(0.01, abs=0.008)
    stream[:, 2] = rng.random(len(stream)) < 0.5
    assert np.mean(detector.update(stream).column == 2) > 0.9


@pytest.mark.parametrize(("coefficient", "rows"), [(0, 2000), (0, 20_000), (0.9, 20_000)])
def test_a_stream_may_be_finer_than_its_sample(rng, coefficient, rows):
    sample, stream = np.split(autoregressive(rng, rows + 100_000, coefficient), [rows])
    assert es.Detector(sample.round(), 100).update(stream).alarm.mean() < 0.02


def test_a_resolution_of_zero_leaves_ties_against_a_sample(rng):
    sample, window = rng.normal(size=8000).round(), rng.normal(size=(1, 64)).round()
    options = {"statistic": "length", "order": 0.01}
    broken, kept = (es.Detector(sample, 64, resolution=r, **options) for r in ("auto", 0))
    assert np.isclose(broken.score(np.zeros((1, 64))).statistic, 0.38, atol=0.05)
    assert kept.score(np.zeros((1, 64))).statistic < 1e-9
    assert kept.score(window).pvalue > 0.01
