"""Whatever names its columns is matched by name, or refused."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import entrospan as es
from entrospan.outliers import KMSTOutlierDetector
from entrospan.reference import Gaussian

FRAME = pd.DataFrame(
    np.random.default_rng(0).normal([0, 10, -5], [1, 3, 2], (120, 3)), columns=[*"abc"]
)
MOVED = FRAME[[*"cab"]]
NORMAL = Gaussian(pd.Series({"a": 0, "b": 10, "c": -5}), [1, 9, 4])


def data_array(frame):
    return xr.DataArray(frame.to_numpy(), dims=["t", "of"], coords={"of": list(frame.columns)})


ROWS = {
    "series": lambda frame: [row for _, row in frame.iterrows()],
    "named tuples": lambda frame: list(frame.itertuples(index=False)),
    "dicts": lambda frame: frame.to_dict("records"),
    "records": lambda frame: list(frame.to_records(index=False)),
    "xarray rows": lambda frame: list(data_array(frame)),
}
TABLES = {
    **ROWS,
    "pandas": lambda frame: frame,
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "lazy": lambda frame: pl.LazyFrame(frame.to_dict("list")),
    "arrow table": pa.Table.from_pandas,
    "arrow batch": pa.RecordBatch.from_pandas,
    "structured": lambda frame: frame.to_records(index=False),
    "columns": lambda frame: frame.to_dict("list"),
    "xarray": data_array,
    "xarray, no index": lambda frame: data_array(frame).swap_dims(of="sensor"),
    "dataset": lambda frame: frame.to_xarray(),
}
CALLS = {
    "transform": NORMAL.transform,
    "divergence": lambda x: es.renyi_divergence(x, NORMAL).value,
    "reference sample": lambda x: es.renyi_divergence(FRAME * 1.1, x).value,
    "goodness_of_fit": lambda x: es.goodness_of_fit(x, NORMAL).statistic,
    "two_sample_test": lambda x: es.two_sample_test(FRAME * 1.1, x, n_resamples=9).statistic,
    "update": lambda x: es.Detector(NORMAL, 60).update(x).statistic,
    "score": lambda x: es.Detector(NORMAL, 120).score([x]).statistic,
    "outliers": lambda x: KMSTOutlierDetector(novelty=True).fit(FRAME).score_samples(x),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("hold", TABLES.values(), ids=TABLES)
def test_tables(call, hold):
    assert_array_equal(call(hold(MOVED)), call(FRAME))
    with pytest.raises(ValueError, match=r"\['a', 'b', 'c'\] are expected"):
        call(hold(MOVED.rename(columns={"a": "z"})))


def fed(detector, rows):
    return [value for row in rows for value in detector.update(row).statistic]


@pytest.mark.parametrize("rows", ROWS.values(), ids=ROWS)
def test_rows_in_changing_orders(rows):
    mixed = rows(FRAME[:1]) + rows(MOVED[1:])
    expected = CALLS["update"](FRAME)
    assert_array_equal(CALLS["update"](mixed), expected)
    assert_array_equal(fed(es.Detector(NORMAL, 60), mixed), expected)

    # Where the reference has no names, the stream keeps the first that it accepts.
    detector = es.Detector(Gaussian(NORMAL.mean, NORMAL.cov), 60)
    with pytest.raises(ValueError, match="missing value"):
        detector.update(MOVED * np.nan)
    detector.update(mixed[0])
    assert_array_equal(fed(pickle.loads(pickle.dumps(detector)), mixed[1:]), expected)


def test_a_batch_in_xarray():
    batch = xr.concat([data_array(MOVED[:60]), data_array(MOVED[60:])], "window")
    assert_array_equal(es.Detector(NORMAL, 60).score(batch).statistic, CALLS["update"](FRAME))


def test_the_index_of_a_column_names_nothing():
    detector = es.Detector({"a": stats.norm()}, 60)
    expected = detector.update(FRAME["a"].to_numpy()).statistic
    assert_array_equal(detector.score([FRAME["a"][:60], FRAME["a"][60:]]).statistic, expected)
    assert_array_equal(detector.update(FRAME["a"].rename("other")).statistic, expected)


def test_series_that_disagree_on_their_rows_are_refused():
    with pytest.raises(ValueError, match="different indexes"):
        es.emst({"a": FRAME["a"], "b": FRAME["b"].sort_values()})


def test_a_numbered_series_names_only_numbered_columns():
    numbered = pd.DataFrame(FRAME.to_numpy())
    rows = ROWS["series"](numbered)
    assert_array_equal(NORMAL.transform(rows), NORMAL.transform(FRAME))
    reference = Gaussian(numbered[[2, 0, 1]].mean(), 1)
    assert_array_equal(reference.transform(rows), reference.transform(numbered))


def test_a_named_tuple_may_lose_one_name_but_not_two():
    frame = FRAME.rename(columns={"a": "flow rate"})
    reference = Gaussian(frame.mean(), 1)
    rows = ROWS["named tuples"](frame[["c", "flow rate", "b"]])
    assert_array_equal(reference.transform(rows), reference.transform(frame))
    frame = frame.rename(columns={"b": "heat (K)"})
    with pytest.raises(ValueError, match="lost some of the names"):
        Gaussian(frame.mean(), 1).transform(ROWS["named tuples"](frame))


def test_parameters_in_other_containers():
    cov = xr.DataArray(MOVED.cov().sort_index(ascending=False), dims=["row", "column"])
    for mean in (FRAME.mean().to_dict(), data_array(FRAME).mean("t"), FRAME.to_xarray().mean()):
        reference = Gaussian(mean, cov)
        assert reference.columns == ("a", "b", "c")
        assert_allclose(reference.mean, FRAME.mean())
        assert_allclose(reference.cov, FRAME.cov())


STEPS = {"a": 0.1, "b": 2, "c": 0.5}
ROUNDED = (FRAME / pd.Series(STEPS)).round() * pd.Series(STEPS)
WITH_STEPS = {
    "entropy": lambda x, **steps: es.renyi_entropy(x[[*"abc"]], **steps).value,
    "information": lambda x, **steps: es.renyi_mutual_information(x.a, x[[*"bc"]], **steps).value,
    "detector": lambda x, **steps: es.Detector(NORMAL, 60, **steps).update(x).statistic,
    "divergence": lambda x, **steps: es.renyi_divergence(x, NORMAL, **steps).value,
    "fit": lambda x, **steps: es.goodness_of_fit(x, NORMAL, **steps).statistic,
    "fit to a sample": lambda x, **steps: es.goodness_of_fit(x, ROUNDED[:50], **steps).statistic,
    "outliers": lambda x, **steps: KMSTOutlierDetector(0.5, NORMAL, **steps).fit(x).scores_,
}


@pytest.mark.parametrize("call", WITH_STEPS.values(), ids=WITH_STEPS)
def test_a_labelled_resolution(call):
    expected = call(ROUNDED, resolution=[0.1, 2, 0.5])
    assert np.any(call(ROUNDED, resolution=[0.5, 0.1, 2]) != expected)
    steps = pd.Series(STEPS)[[*"bca"]]
    for labelled in (steps, steps.to_dict(), steps.to_frame().T, steps.to_xarray()):
        assert_array_equal(call(ROUNDED[[*"cab"]], resolution=labelled), expected)
    with pytest.raises(ValueError, match="resolution has the columns"):
        call(ROUNDED, resolution=steps.rename({"a": "z"}))


@pytest.mark.parametrize("name", ["divergence", "fit", "fit to a sample", "outliers"])
def test_a_list_of_steps_follows_the_data_as_given(name):
    call = WITH_STEPS[name]
    found = call(ROUNDED[[*"cab"]], resolution=[0.5, 0.1, 2])
    assert_array_equal(found, call(ROUNDED, resolution=STEPS))


def test_a_labelled_resolution_needs_names_to_match():
    with pytest.raises(ValueError, match="no names to match"):
        es.renyi_entropy(ROUNDED.to_numpy(), resolution=STEPS)
    with pytest.raises(ValueError, match="no names to match"):
        es.Detector(Gaussian([0, 0, 0], 1), 60, resolution=STEPS)
