"""A detector's file."""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from processes import PROCESSES
from scipy import stats

import entrospan as es

ROOT = Path(__file__).parents[2]
KEPT = ROOT / "tests" / "saved"
RECORDING = PROCESSES["with gaps"](np.random.default_rng(0), 3000).round(1)
COMPLETE = np.nan_to_num(RECORDING)
REFERENCES = {
    "recording": RECORDING[:2000],
    "table": np.random.default_rng(1).normal(size=(3000, 3)).round(1),
    "sorted table": np.sort(np.random.default_rng(1).normal(size=(3000, 3)), axis=0),
    "gaussian": es.reference.Gaussian([0, 0, 0], 1),
    "box": es.reference.Uniform(-3, [3, 3, 3]),
    "scipy": [stats.norm(), stats.t(4), stats.gamma(9, -3, 0.3)],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "détecteur.json"


@pytest.fixture(scope="module")
def detector():
    return es.Detector(REFERENCES["gaussian"], 20)


@pytest.mark.parametrize("kind", REFERENCES)
@pytest.mark.parametrize("options", [{"step": 7}, {"statistic": "length", "trim": 0.2}])
def test_a_loaded_copy_gives_the_same_bits(path, kind, options):
    stream = (RECORDING if kind == "recording" else COMPLETE)[2000:].copy()
    stream[300:, 1] += 4
    detector = es.Detector(REFERENCES[kind], 20, **options)
    detector.update(stream[:495])
    detector.save(path)
    copy = es.Detector.load(str(path))
    assert (repr(copy), copy.wandering) == (repr(detector), detector.wandering)
    found = vars(copy.update(stream[495:]))
    for field, column in vars(detector.update(stream[495:])).items():
        assert_array_equal(found[field], column)


@pytest.mark.parametrize(
    "labels", [['"}]', "温度", "\ud800"], [3, 1, 2], [("a", 1), ("a", 2), ("b", 1)]]
)
@pytest.mark.parametrize("in_reference", [True, False])
def test_labels_come_back_as_they_were(path, labels, in_reference):
    frame = pd.DataFrame(COMPLETE, columns=pd.Index(labels, dtype=object))
    detector = es.Detector(frame if in_reference else COMPLETE, 20)
    detector.update(frame[:30])
    detector.save(path)
    moved = frame[30:100] + np.array([0, 9, 0])
    assert es.Detector.load(path).update(moved.iloc[:, ::-1]).column.tolist() == [labels[1]] * 4


@pytest.mark.parametrize("saved", sorted(KEPT.glob("*.json")), ids=lambda path: path.stem)
def test_files_of_every_released_format_give_their_answers(saved):
    stream = np.loadtxt(saved.with_suffix(".txt"))
    answers = pd.read_csv(saved.with_suffix(".csv"), keep_default_na=False)
    detector = es.Detector.load(saved)
    found = detector.update(stream)
    assert_allclose(found.pvalue, answers["pvalue"], rtol=1e-6)
    assert found.cause.tolist() == answers["cause"].tolist()
    assert [column or "" for column in found.column] == answers["column"].tolist()
    assert_array_equal([found.stop, found.onset], answers[["stop", "onset"]].T)


def pvalues_in_cpp(stream, *arguments):
    program = next(ROOT.glob("build/tests/tests/cpp/programs/print_pvalues*"), None)
    if program is None:
        pytest.skip("tests/run builds the C++ side")
    text = " ".join(map(repr, stream.ravel().tolist()))
    done = subprocess.run(
        [program, *arguments], input=text, capture_output=True, text=True, check=True
    )
    return [float(line) for line in done.stdout.split()]


def test_cpp_gives_the_same_bits(tmp_path):
    cube = np.random.default_rng(0).random((3200, 3))
    cube[1600:] = cube[1600:].round(2)
    detector = es.Detector(es.reference.Uniform(0, [1, 1, 1]), 32)
    assert pvalues_in_cpp(cube) == detector.update(cube).pvalue.tolist()
    for kind, reference in REFERENCES.items():
        detector, stream = (
            es.Detector(reference, 20),
            RECORDING if kind == "recording" else COMPLETE,
        )
        detector.save(path := tmp_path / "pump.json")
        assert pvalues_in_cpp(stream, path) == detector.update(stream).pvalue.tolist()


def checksum(value):
    """As docs/file-format.md states it."""

    def encoded(value):
        if isinstance(value, dict):
            return b"".join(encoded(key) + encoded(value[key]) for key in sorted(value)) + b"\1"
        if isinstance(value, list):
            return b"".join(map(encoded, value)) + b"\1"
        if isinstance(value, bool | None):
            return encoded(json.dumps(value))
        return value.encode() + b"\0" if isinstance(value, str) else struct.pack("<d", value + 0.0)

    total = 0xCBF29CE484222325
    for byte in encoded(value):
        total = (total ^ byte) * 0x100000001B3 % 2**64
    return str(total)


def edited(change):
    """Change the content, and give it a checksum that matches."""

    def edit(text):
        file = json.loads(text)
        change(file["detector"])
        return json.dumps(file | {"checksum": checksum(file["detector"])})

    return edit


def stages(body):
    return body["model"]["hypotheses"][0]["transform"]["stages"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "", "cut short"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace(":", ";", 1), "damaged: it is not JSON at byte"),
        (lambda text: text.replace('rate":0.01', 'rate":0.07'), "damaged: its checksum"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer format version 2"),
        (lambda text: '{"a": 1}', "not a detector"),
        (lambda text: text.replace('"seen":0', '"seen":' + "[" * 10**5 + "]" * 10**5), "nested"),
        (lambda text: "[" * 3_000_000, "oversized"),
        (lambda text: '"' + "a," * 3_000_000, "oversized"),
        (edited(lambda body: body["design"].update(d=10**9)), "number of columns"),
        (edited(lambda body: body["stream"].update(seen=-1)), "not a whole number"),
        (edited(lambda body: body["stream"].update(seen=5)), "held points"),
        (edited(lambda body: stages(body)[1]["matrix"].pop()), "whitening has the wrong size"),
        (edited(lambda body: stages(body)[0].update(stage="exec")), "no such kind of stage"),
        (edited(lambda body: body["model"].pop("step")), "damaged.*'step'"),
    ],
)
def test_a_spoilt_file_is_refused_with_the_cause(detector, path, spoil, message):
    detector.save(path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(ValueError, match=message):
        es.Detector.load(path)


def test_a_huge_file_is_refused_unread(path):
    path.touch()
    os.truncate(path, 2**28 + 1)
    with pytest.raises(ValueError, match=r"oversized.* the limit is 268435456"):
        es.Detector.load(path)


def test_an_editor_may_lay_the_file_out_anew(detector, path):
    detector.save(path)
    text = json.dumps(json.loads(path.read_text()), indent=1)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    batch = COMPLETE.reshape(-1, 20, 3)
    assert_array_equal(es.Detector.load(path).score(batch).pvalue, detector.score(batch).pvalue)


def test_a_failed_save_leaves_everything_as_it_was(detector, path):
    detector.save(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="StudentT reference needs Python code"):
        es.Detector(es.reference.StudentT(0, 1, 5), 20).save(path)
    with pytest.raises(FileNotFoundError):
        detector.save(path.with_name("nowhere") / "pump.json")
    with pytest.raises(FileNotFoundError):
        es.Detector.load(path.with_name("nothing.json"))
    (folder := path.with_name("folder")).mkdir()
    with pytest.raises(OSError, match=r"directory|denied"):
        detector.save(folder)
    assert (path.read_bytes(), len(list(path.parent.iterdir()))) == (before, 2)
