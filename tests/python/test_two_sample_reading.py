"""Reading two tables of mixed types, and bringing them to one precision."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import datasets

from entrospan._data.mixed import read_mixed, read_two_mixed
from entrospan._data.precision import at_common_precision

CSV = "size,town,paid\n1.5,Oslo,True\n,Bergen,False\n3,,\n4,Oslo,True\n"
FRAME = pd.read_csv(io.StringIO(CSV))
CODED = [[1.5, 1, 1], [np.nan, 0, 0], [3, np.nan, np.nan], [4, 1, 1]]
HOLDERS = {
    "pandas": FRAME,
    "nullable": FRAME.convert_dtypes(),
    "categorical": FRAME.astype({"town": "category"}),
    "objects": FRAME.to_numpy(),
    "lists": FRAME.to_numpy().tolist(),
    "columns": FRAME.to_dict("list"),
    "dicts": FRAME.to_dict("records"),
    "named tuples": list(FRAME.itertuples(index=False)),
    "records": FRAME.to_records(index=False),
    "polars": pl.read_csv(io.StringIO(CSV)),
    "lazy": pl.read_csv(io.StringIO(CSV)).cast({"town": pl.Categorical}).lazy(),
    "arrow": pa.Table.from_pandas(FRAME.astype({"town": "category"})),
}


@pytest.mark.parametrize("held", HOLDERS.values(), ids=HOLDERS)
def test_every_container_gives_the_same_codes(held):
    table = read_mixed(held)
    assert_array_equal(table.points, CODED)
    assert table.levels == {1: ("Bergen", "Oslo")}


def test_one_column_of_labels():
    for labels in (["b", "a", "b"], np.array([b"b", b"a", b"b"]), pl.Series(["b", "a", "b"])):
        assert_array_equal(read_mixed(labels).points, [[1], [0], [1]])
    assert read_mixed(["1", "0"], labels=True).levels == {0: ("0", "1")}
    assert read_mixed(pd.Series(["1", "0"], dtype="category")).levels == {0: ("0", "1")}
    assert_array_equal(read_mixed(pd.cut(pd.Series([1, 9, 2]), 2)).points, [[0], [1], [0]])


def test_two_tables_share_their_codes():
    other = pd.DataFrame({"town": ["Alta", "Oslo"], "paid": [True, False], "size": [1, 2]})
    first, second = read_two_mixed(FRAME, other, ("x", "y"))
    assert first.levels == second.levels == {1: ("Alta", "Bergen", "Oslo")}
    assert_array_equal(second.points, [[1, 0, 1], [2, 2, 0]])
    empty = read_two_mixed(FRAME, other.assign(town=np.nan), ("x", "y"))[1]
    assert np.isnan(empty.points[:, 1]).all()


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (["1,5", "2", "3,25"] * 4, "'a' of y holds numbers as text, such as '1,5'"),
        ([*map(str, range(11)), "#DIV/0!"], "'a' of y holds numbers as text, such as '#DIV/0!'"),
        ([*range(6), *"??????"], r"numbers as text, such as '\?'"),
        (["low", "high"] * 6, "'a' of y holds text, such as 'low', but x has numbers"),
        (pd.date_range("2020", periods=12), "'a' of y must hold real numbers"),
        ([np.nan, np.inf] * 6, "row 1, column 0"),
    ],
)
def test_what_is_refused_is_named(column, message):
    x = pd.DataFrame({"a": range(12), "b": "word"})
    with pytest.raises((TypeError, ValueError), match=message):
        read_two_mixed(x, x.assign(a=column), ("x", "y"))


def digits(x, count):
    return np.array([float(f"{value:.{count}g}") for value in x])


def aligned(first, second):
    both = at_common_precision(first[:, None], second[:, None], np.random.default_rng(0))
    return both[0][:, 0], both[1][:, 0]


VALUES = np.random.default_rng(0).lognormal(3, 0.7, 2000)
STORED = {
    "float32": (VALUES.round(1), lambda x: x.astype("f4")),
    "float16": (VALUES.round(1), lambda x: x.astype("f2")),
    "arithmetic": (VALUES.round(1), lambda x: x * 3 / 10 / 0.3),
    "printed": (VALUES.round() / 7, lambda x: digits(x, 6)),
    "decimals": (VALUES, lambda x: x.round(1)),
    "fives": (VALUES, lambda x: (x / 5).round() * 5),
    "digits": (VALUES, lambda x: digits(x, 2)),
    "digits of a fine grid": (VALUES.round(2) / np.pi - 5, lambda x: digits(x, 2)),
    "halves to even": (VALUES.round(1), np.round),
    "halves up": (VALUES.round(1), lambda x: np.floor(x + 0.5)),
    "converted": (VALUES, lambda x: ((x * 1.8 + 32).round() - 32) / 1.8),
}


@pytest.mark.parametrize(("values", "store"), STORED.values(), ids=STORED)
def test_the_same_values_stored_more_coarsely_become_equal(values, store):
    stored = store(values).astype(float)
    assert_array_equal(*aligned(values, stored))
    assert_array_equal(*aligned(stored, values))
    assert_allclose(aligned(values, stored)[1], stored, rtol=1e-5)


@pytest.mark.parametrize(
    "store", [lambda x: x.round(2), lambda x: x.round(1), np.vectorize(lambda v: float(f"{v:.2g}"))]
)
def test_a_whole_table_rounded_alike(store):
    table = datasets.load_breast_cancer().data  # some of its columns round to a single value
    fine, coarse = at_common_precision(table[:400], store(table[400:]), np.random.default_rng(0))
    assert_allclose(fine, store(fine), rtol=1e-9, atol=1e-12)
    assert_allclose(coarse, store(table[400:]), rtol=1e-9, atol=1e-12)


def test_rounding_twice_favours_no_cell():
    first, second = np.random.default_rng(0).normal(0, 3, (2, 50_000))
    fine, coarse = aligned(first.round(1), second.round())
    odd = [[np.sum(x.round() % 2 == parity) for parity in (0, 1)] for x in (fine, coarse)]
    assert stats.chi2_contingency(odd).pvalue > 0.01


WHOLE = VALUES.round()
LEFT_ALONE = {
    "continuous": (VALUES[:500], VALUES[500:]),
    "one grid": (WHOLE[:50], WHOLE[50:]),
    "a few rows": (np.array([10.0, 10, 20, 30, 40, 50]), WHOLE),
    "a flag": (WHOLE % 2, VALUES / 100),
    "stuck": (np.full(100, 20.0), VALUES),
    "a shifted grid": (WHOLE, WHOLE + 0.3),
    "imputed": (WHOLE, np.where(VALUES < 10, 23.47, WHOLE)),
    "days as numbers": (np.full(20, 20240101.0), np.full(20, 20240102.0)),
    "gaps": (np.full(20, np.nan), np.where(VALUES < 10, np.nan, WHOLE)),
}


@pytest.mark.parametrize(("first", "second"), LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_what_is_no_coarser_rounding_is_left_alone(first, second):
    for found, given in zip(aligned(first, second), (first, second), strict=True):
        assert_array_equal(found, given)
