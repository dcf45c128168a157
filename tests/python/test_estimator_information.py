"""Mutual information against closed forms, on columns of every kind."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import SelectKBest, mutual_info_regression

import entrospan as es

N = 6000
RNG = np.random.default_rng(0)
Z, U = RNG.normal(size=(N, 12)), RNG.random((N, 3))
PARTNER = 0.8 * Z[:, :2] + 0.6 * Z[:, 10:]
PAIR = -np.log(0.6)
LABELS = RNG.integers(300, size=N)
IS_ZERO = U[:, 0] < 0.08


def spiral(v):
    angle = (v * v).sum(axis=1) / v.shape[1]
    turned = (v[:, 0] + 1j * v[:, 1]) * np.exp(1j * angle)
    return np.column_stack([turned.real, turned.imag, v[:, 2:]])


def student_information(d, df):
    def part(k):
        return special.gammaln(k / 2) - k / 2 * special.digamma(k / 2)

    return part(df) + part(df + 2 * d) - 2 * part(df + d)


STUDENT = Z / np.sqrt(RNG.chisquare(2, (N, 1)) / 2)
CASES = {
    "stripes": (U[:, 0], (5 * U[:, 0] + U[:, 1] / 4) % 1, np.log(4)),
    "close pair": (Z[:, 0], np.exp(Z[:, 0] + Z[:, 1] / 100), np.log(100)),
    "significant digits": (np.exp(Z[:, 0]).astype("f2"), PARTNER[:, 0].round(1), PAIR),
    "atom": (np.exp(Z[:, 0]) * ~IS_ZERO, 9 * IS_ZERO + Z[:, 1], stats.entropy([0.08, 0.92])),
    "text": (np.where(Z[:, 0] > 0, "up", "down"), Z[:, 0], np.log(2)),
    "digits as text": ((LABELS % 2).astype(str), LABELS % 4, np.log(2)),
    "many labels": (LABELS, RNG.permutation(300)[LABELS], np.log(300)),
    "labels in no order": (LABELS, stats.zscore(Z[:300, 5])[LABELS] + Z[:, 6], np.log(2) / 2),
    "resampled": (Z[:2000, 0].repeat(3), PARTNER[:2000, 0].repeat(3), PAIR),
    "signs among noise": (Z[:, :10], abs(Z[:, 10]) * np.sign(Z[:, 0] * Z[:, 1]), np.log(2)),
    "spiral": (spiral(Z[:, :5]), spiral(np.c_[PARTNER, Z[:, 5:8]]), 2 * PAIR),
    "Student": (STUDENT[:, :5], np.arcsinh(STUDENT[:, 5:10]), student_information(5, 2)),
    "one class in every column": (
        Z[:, :6] + 9 * IS_ZERO[:, None],
        Z[:, 6:] + 9 * IS_ZERO[:, None],
        stats.entropy([0.08, 0.92]),
    ),
    "on a curve": (np.c_[Z[:, 0], Z[:, 0] ** 3], np.c_[PARTNER[:, 0], np.ones(N)], PAIR),
    "one far value": (np.r_[1e300, Z[1:, 0]], PARTNER[:, 0], PAIR),
}


@pytest.mark.parametrize(("x", "y", "truth"), CASES.values(), ids=CASES)
def test_known_values_and_their_shuffles(x, y, truth):
    estimate = es.renyi_mutual_information(x, y, order=1)
    assert estimate.value == pytest.approx(truth, abs=0.08)
    low, high = estimate.confidence_interval(0.999)
    assert low < truth < high
    shuffled = np.random.default_rng(1).permutation(y)
    assert_allclose(es.renyi_mutual_information(x, shuffled, order=[0.5, 1]).value, 0, atol=0.02)


@pytest.mark.parametrize("order", [0.3, 0.5, 1])
def test_a_table_of_counts_at_any_order(order):
    joint = np.array([[0.3, 0.05, 0], [0.05, 0.2, 0.1], [0, 0.02, 0.28]])
    x, y = divmod(np.random.default_rng(0).choice(9, N, p=joint.ravel()), 3)
    product, a = np.outer(joint.sum(axis=1), joint.sum(axis=0)), order - 1e-7
    truth = np.log(np.sum(joint**a * product ** (1 - a))) / (a - 1)
    assert es.renyi_mutual_information(x, y, order=order).value == pytest.approx(truth, abs=0.04)


@pytest.mark.parametrize("order", [0.5, 1])
def test_a_function_of_x_gets_no_upper_end(order):
    for x, y in [(Z[:, 0], np.exp(Z[:, 0])), (Z[:, 0], Z[:, 0] ** 2), (Z, Z.sum(axis=1))]:
        low, high = es.renyi_mutual_information(x, y, order=order).confidence_interval()
        assert (low > 2.5, high) == (True, np.inf)
    assert es.renyi_mutual_information(LABELS % 5, LABELS % 5, order=order).bounded


def test_scores_select_the_features_that_matter():
    number = Z[:, 3] ** 2 + Z[:, 7]
    for target in (number, np.where(number > 1, "high", "low"), pd.Categorical(number > 1)):
        chosen = SelectKBest(es.mutual_information_scores, k=2).fit(Z, target)
        assert chosen.get_support(indices=True).tolist() == [3, 7]


def test_scores_agree_with_scikit_learns_on_its_own_data():
    x, y = load_diabetes(return_X_y=True)
    ours, theirs = es.mutual_information_scores(x, y), mutual_info_regression(x, y, random_state=0)
    assert set(ours.argsort()[-2:]) == set(theirs.argsort()[-2:])
    assert stats.spearmanr(ours, theirs).statistic > 0.8
    x, y = load_wine(return_X_y=True)
    assert es.mutual_information_scores(x, y).max() < np.log(3)


@pytest.mark.parametrize("order", [0.5, 1])
def test_the_matrix_holds_each_pairs_estimate(order):
    x = np.c_[Z[:, 0], PARTNER[:, 0], Z[:, 0] ** 2 + Z[:, 1], LABELS % 4, np.zeros(N)]
    matrix = es.pairwise_mutual_information(x, order=order, workers=1)
    assert_array_equal(matrix, matrix.T)
    assert_array_equal(matrix, es.pairwise_mutual_information(x, order=order, workers=2))
    singles = [es.renyi_mutual_information(x[:, 0], each, order=order).value for each in x.T[1:]]
    assert_allclose(matrix[0, 1:], singles, atol=0.01)
    assert_allclose(matrix.diagonal()[3:], [np.log(4), 0], atol=0.02)


def test_a_frame_gives_a_frame():
    columns = {"size": Z[:500, 0], "kind": np.where(Z[:500, 0] > 0, "large", "small")}
    found = es.pairwise_mutual_information(pd.DataFrame(columns))
    assert found.loc["size", "kind"] == pytest.approx(np.log(2), abs=0.05)
    other = es.pairwise_mutual_information(pl.DataFrame(columns))
    assert other.columns == ["size", "kind"]
    assert_array_equal(other.to_numpy(), found)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: es.mutual_information_scores(Z, Z[1:, 0]), "must be paired"),
        (lambda: es.mutual_information_scores(Z, Z[:, 0].astype(str)), "numbers as text"),
        (lambda: es.mutual_information_scores(Z, Z), "y must be one column"),
        (lambda: es.mutual_information_scores(Z, Z[:, 0], order=2), "got 2"),
        (lambda: es.pairwise_mutual_information(Z, order=[0.5, 1]), "must be a number"),
        (lambda: es.pairwise_mutual_information(Z[:5]), "at least 8"),
        (lambda: es.pairwise_mutual_information(np.where(Z > 3, np.nan, Z)), "row .*column"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
