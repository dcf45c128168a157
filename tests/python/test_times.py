"""A stream's time axis, however it is held."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

import entrospan as es

TIMES = pd.date_range("2024-03-01", periods=500, freq="min", name="when")
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), TIMES, ["a", "b"])

TABLES = {
    "index": lambda frame: frame,
    "column": lambda frame: frame.reset_index()[["a", "when", "b"]],
    "polars": lambda frame: pl.from_pandas(frame.reset_index()),
    "pyarrow": lambda frame: pa.table(frame.reset_index()),
    "dict": lambda frame: {"when": list(frame.index), **{k: frame[k].tolist() for k in "ab"}},
    "records": lambda frame: frame.to_records(),
    "xarray": lambda frame: xr.DataArray(frame, dims=["when", "sensor"]),
    "list of dicts": lambda frame: frame.reset_index().to_dict("records"),
    "list of tuples": lambda frame: list(frame.itertuples()),
}
ROWS = {
    "iterrows": lambda frame: [row for _, row in frame.iterrows()],
    "iterrows with a column": lambda frame: [row for _, row in frame.reset_index().iterrows()],
    "itertuples": lambda frame: frame.itertuples(),
    "dicts": TABLES["list of dicts"],
}


@pytest.fixture(scope="module")
def expected():
    return es.Detector(FRAME.to_numpy()[:400], 20).update(FRAME.to_numpy()[400:])


@pytest.mark.parametrize("held", TABLES.values(), ids=TABLES)
def test_each_window_gets_its_last_rows_time(held, expected):
    detector = es.Detector(held(FRAME[:400]), 20)
    parts = [detector.update(held(FRAME[rows])) for rows in (slice(400, 433), slice(433, 500))]
    assert_array_equal(np.concatenate([part.pvalue for part in parts]), expected.pvalue)
    assert_array_equal(np.concatenate([part.time for part in parts]), TIMES[419::20])
    assert_array_equal(detector.score([held(FRAME[400:420])]).time, TIMES[419:420])


@pytest.mark.parametrize("rows", ROWS.values(), ids=ROWS)
def test_single_rows_have_times_too(rows, expected):
    detector = es.Detector(FRAME[:400], 20)
    *_, last = map(detector.update, rows(FRAME[400:420]))
    assert (last.pvalue[0], last.time[0]) == (expected.pvalue[0], TIMES[419])


def test_a_time_zone_is_kept_and_no_times_give_nat(expected):
    series = FRAME["a"].tz_localize("Asia/Tokyo")
    found = es.Detector(series[:400], 20).update(series[400:])
    assert pd.DataFrame(vars(found))["time"].tolist() == series.index[419::20].tolist()
    assert np.isnat(expected.time).all()


def test_two_columns_of_times_are_refused():
    with pytest.raises(TypeError, match="column 'when' of reference must hold real numbers"):
        es.Detector(FRAME.reset_index().assign(again=TIMES), 20)
