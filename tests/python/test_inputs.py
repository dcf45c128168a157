"""Containers, refusals and limits, at every entry point."""

import io
from collections import deque

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from scipy import sparse, stats

import entrospan as es
from entrospan import plot
from entrospan.outliers import KMSTOutlierDetector

X = np.random.default_rng(0).normal(128, 30, (60, 2)).round()
NORMAL = es.reference.Gaussian([128, 128], 900)


def as_batch(x):
    return x[np.newaxis] if isinstance(x, np.ndarray) else [x]


ENTRY_POINTS = {
    "emst": lambda x: es.emst(x).lengths,
    "kmst": lambda x: es.kmst(x, 20).lengths,
    "pruning_path": lambda x: es.pruning_path(x).total_lengths,
    "tree_lengths": lambda x: es.tree_lengths(as_batch(x)),
    "transform": NORMAL.transform,
    "entropy": lambda x: es.renyi_entropy(x).value,
    "divergence": lambda x: es.renyi_divergence(x, NORMAL).value,
    "information": lambda x: es.renyi_mutual_information(x, X[::-1, 0]).value,
    "goodness_of_fit": lambda x: es.goodness_of_fit(x, NORMAL).pvalue,
    "two_sample_test": lambda x: es.two_sample_test(X + 1, x, n_resamples=99).statistic,
    "score": lambda x: es.Detector(NORMAL, 60).score(as_batch(x)).pvalue,
    "update": lambda x: es.Detector(NORMAL, 60).update(x).pvalue,
    "outliers": lambda x: KMSTOutlierDetector().fit(x).scores_,
    "plot": lambda x: plot.tree(x, ax=Figure().add_subplot()).lines[-1].get_xydata(),
}
each_entry_point = pytest.mark.parametrize("call", ENTRY_POINTS.values(), ids=ENTRY_POINTS)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def rows_of(x):
    return pd.DataFrame(x, columns=["a", "b"])


CONTAINERS = [
    X.tolist(),
    X.astype(np.uint8),
    X.astype(np.float32),
    X.astype(">f8"),
    X.astype(object),
    np.asfortranarray(X),
    X.repeat(2, axis=1)[:, ::2],
    read_only(X),
    np.ma.masked_invalid(X),
    pd.DataFrame(X, index=np.arange(60)[::-1]),
    pd.DataFrame(X).astype({0: "Int64", 1: "Float32"}),
    pd.read_csv(io.StringIO(pd.DataFrame(X).to_csv(index=False))),
    pl.DataFrame({"a": X[:, 0].astype(np.uint8), "b": X[:, 1]}),
    pl.LazyFrame(X),
    pl.DataFrame({"embedding": X}),
    pd.DataFrame(X, columns=["same", "same"]),
    pd.DataFrame(X).astype({0: "category", 1: "int64[pyarrow]"}),
    pa.table({"a": X[:, 0].astype(np.uint8), "b": pa.array(X[:, 1]).dictionary_encode()}),
    pa.record_batch({"a": X[:, 0], "b": X[:, 1]}),
    xr.DataArray(X, dims=["time", "sensor"], coords={"sensor": ["a", "b"]}),
    xr.Dataset({"a": ("time", X[:, 0]), "b": ("time", X[:, 1])}),
    rows_of(X).to_dict("list"),
    rows_of(X).to_dict("records"),
    deque(rows_of(X).itertuples(index=False)),
    [row for _, row in rows_of(X).iterrows()],
    list(rows_of(X).to_records(index=False)),
]


@each_entry_point
def test_every_container_gives_the_same_answer(call):
    own = X.copy()
    expected = call(own)
    assert_array_equal(own, X)
    for container in CONTAINERS:
        assert_array_equal(call(container), expected)


def test_one_column_and_booleans():
    for column in (
        X[:, 0],
        pd.Series(X[:, 0]),
        pl.Series(X[:, 0]),
        pa.array(X[:, 0]),
        pa.chunked_array([X[:, 0]]),
        xr.DataArray(X[:, 0]),
        X[:, 0].tolist(),
    ):
        assert_array_equal(es.emst(column).lengths, np.sort(np.diff(np.sort(X[:, 0]))))
        assert es.renyi_entropy(column).value == es.renyi_entropy(X[:, :1]).value
    assert es.emst(X > 128).total_length() == 3
    with pytest.raises(ValueError, match="2D array"):
        KMSTOutlierDetector().fit(X[:, 0])


def spoilt(value):
    x = X.copy()
    x[7, 1] = value
    return x


MISSING = [
    spoilt(np.nan),
    spoilt(-np.inf),
    np.ma.masked_equal(spoilt(-1), -1),
    pd.DataFrame(spoilt(np.nan)).astype("Int64"),
    pl.DataFrame(spoilt(np.nan)).fill_nan(None),
    pa.Table.from_pandas(rows_of(spoilt(np.nan))),
    pa.table({"a": X[:, 0], "b": pa.array(X[:, 1], mask=np.arange(60) == 7).dictionary_encode()}),
    list(np.ma.masked_equal(spoilt(-1), -1)),
    [X[0], *np.ma.masked_equal(spoilt(-1), -1)[1:]],
    rows_of(spoilt(np.nan)).astype("Int64").to_dict("records"),
]


@each_entry_point
def test_a_missing_value_is_located(call):
    for x in MISSING:
        if call is ENTRY_POINTS["two_sample_test"] and x is not MISSING[1]:
            assert call(x) == call(MISSING[0])  # against a sample, a gap is part of the data
            continue
        with pytest.raises(ValueError, match="row 7, column 1"):
            call(x)


@each_entry_point
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.empty((60, 0)), "shape"),
        ([[1.0, 2.0], [3.0]], "ragged|inhomogeneous"),
        (X + 1j, "(?i)complex"),
        (X.astype(str), "text|strings"),
        (np.ones((60, 2, 2)), "shape|dim 3"),
        (pd.DataFrame({"a": X[:, 0], "when": pd.date_range("2020", periods=60)}), "'when'"),
        (pd.DataFrame({"a": X[:, 0], "name": ["x"] * 60}), "'name'"),
        (sparse.csr_array(X), "(?i)sparse"),
        (pl.DataFrame({"a": X[:, 0], "when": range(60)}).cast({"when": pl.Date}), "'when'"),
        (pa.table({"a": X[:, 0], "comma": ["1,5"] * 60}), "'comma'.*'1,5'"),
        ({"a": X[:, 0], "b": X[1:, 1]}, "ragged"),
    ],
    ids=[
        "empty",
        "ragged",
        "complex",
        "text",
        "three axes",
        "dates",
        "names",
        "sparse",
        "polars dates",
        "arrow text",
        "ragged columns",
    ],
)
def test_what_is_not_points_is_refused(call, x, message):
    if call is ENTRY_POINTS["information"] and message == "'name'":
        pytest.skip("labels carry information")
    with pytest.raises((TypeError, ValueError), match=message):
        call(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: es.emst([]), "empty"),
        (lambda: es.emst(X, workers=0), "workers .* got 0"),
        (lambda: es.kmst(X, 61), r"\[1, 60\].* got 61"),
        (lambda: es.kmst(X, -1), "got -1"),
        (lambda: es.kmst(X, 5, method="best"), "'shortest', 'cells', got 'best'"),
        (lambda: es.pruning_path(X, power=0), "power .* got 0"),
        (lambda: es.pruning_path(X).tree(0), r"\[1, 60\].* got 0"),
        (lambda: es.tree_lengths(X[None], k=99), "got 99"),
        (lambda: es.renyi_entropy(X, order=[0.5, 2]), r"\(0, 1\], got 2"),
        (lambda: es.renyi_entropy(X, trim=1), r"\[0, 1\), got 1"),
        (lambda: es.renyi_entropy(X, trim=0.95), "3 point.* left by trim"),
        (lambda: es.renyi_entropy(X, resolution=-1), "resolution .* got -1"),
        (lambda: es.renyi_divergence(X, stats.norm()), "1 column.*, but x has 2"),
        (lambda: es.renyi_divergence(X[:, 0], stats.poisson(3)), "discrete"),
        (lambda: es.goodness_of_fit(X[:, 0], stats.norm(0, -1)), "invalid parameters"),
        (lambda: es.goodness_of_fit(X[:3], NORMAL), "got 3"),
        (lambda: es.two_sample_test(X, X[:, 0]), "2 column.*, but y has 1"),
        (lambda: es.two_sample_test(X, X, n_resamples=0), "got 0"),
        (lambda: es.Detector(NORMAL, -5), r"\[4, \d+\], got -5"),
        (lambda: es.Detector(NORMAL, 50, step=0), "step .* got 0"),
        (lambda: es.Detector(NORMAL, 50, false_alarm_rate=1), r"\(0, 1\), got 1"),
        (lambda: es.Detector(NORMAL, 50, false_alarm_rate=1e-9), "1e-05.*limit"),
        (lambda: es.Detector(NORMAL, 50, trim=0.1), "only to the length"),
        (lambda: es.Detector(stats.norm(np.zeros(1025)), 50), r"\[1, 1024\], got 1025"),
        (lambda: es.Detector(X, -1), "got -1$"),
        (lambda: es.Detector(X, 50, false_alarm_rate=9.9999999e-6), "got 9.9999999e-06"),
        (lambda: es.Detector(NORMAL, 50, statistic="length", trim=0.9999999), "trim 0.9999999 "),
        (lambda: es.two_sample_test(X, X, n_resamples=-1), "got -1$"),
        (lambda: es.two_sample_test(X, X, rng=-3), "rng .* got -3"),
        (lambda: es.kmst(X, 5, power=-1.0000001), "got -1.0000001"),
        (lambda: es.renyi_entropy(X, order=np.float32(1.1)), "got 1.1$"),
        (lambda: es.renyi_entropy(X, trim=0.9999999), "trim=0.9999999 "),
        (lambda: es.reference.Uniform(1000000.2, 1000000.1), "1000000.2 to 1000000.1"),
        (lambda: KMSTOutlierDetector(1.5).fit(X), r"\(0, 1\), got 1.5"),
    ],
)
def test_an_option_out_of_range_is_quoted(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@each_entry_point
def test_input_past_a_limit_is_refused_before_it_is_copied(call):
    for shape in ((2**31 + 1, 2), (2**12, 2**24)):
        with pytest.raises(ValueError, match="limit"):
            call(np.broadcast_to(np.float32(1), shape))


@pytest.mark.parametrize(
    "call",
    [
        es.renyi_entropy,
        lambda x: es.renyi_divergence(x, NORMAL),
        lambda x: es.renyi_divergence(X, x),
        lambda x: es.renyi_mutual_information(X, x),
        lambda x: es.goodness_of_fit(x, NORMAL),
        lambda x: es.goodness_of_fit(x, x),
        lambda x: es.Detector(x, 50),
    ],
)
def test_a_narrower_limit_is_checked_before_the_values_are_read(call):
    with pytest.raises(ValueError, match=r"3000 columns; the limit is (256|1024)"):
        call(np.broadcast_to(np.float32(np.nan), (2**30, 3000)))


def test_a_large_frame_of_mixed_types():
    x = np.random.default_rng(1).integers(2, size=(3000, 3)) * [1, 7, 0.5]
    frame = pd.DataFrame(x).astype({0: bool, 1: "Int8"})
    assert_array_equal(es.emst(frame).lengths, es.emst(x).lengths)


def test_a_stream_of_one_column_takes_lone_numbers():
    column, normal = X[:, 0], es.reference.Gaussian(128, 900)
    expected = es.Detector(normal, 60).update(column).pvalue
    for kind in (float, int, np.float32, np.asarray, lambda value: {"a": value}):
        detector = es.Detector(normal, 60)
        assert_array_equal(
            [p for value in column for p in detector.update(kind(value)).pvalue], expected
        )
    with pytest.raises(ValueError, match=r"has 2 column.*, but the chunk has 1"):
        es.Detector(NORMAL, 60).update(0.3)
