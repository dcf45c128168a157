"""Runs the docstrings, the manual's snippets and the examples."""

import doctest
import importlib
import importlib.metadata
import pkgutil
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import entrospan as es

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_example(name, folder):
    command = [sys.executable, ROOT / "examples" / name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def numbers_after(word, text):
    return [float(number) for number in re.findall(rf"{word} (\d+\.\d+)", text)]


def test_docstrings():
    names = [each.name for each in pkgutil.walk_packages(es.__path__, "entrospan.")]
    failed, tried = np.sum([doctest.testmod(importlib.import_module(name)) for name in names], 0)
    assert (failed, tried > 50) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_snippets_run_and_its_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", text, flags=re.DOTALL)), {})
    prose = re.sub(r"(`+).*?\1", "", text, flags=re.DOTALL)
    for link in re.findall(r"\]\(([^#)]+)", prose):
        assert (page.parent / link).exists()


def test_the_api_reference_is_current():
    written = runpy.run_path(ROOT / "docs" / "make_api.py")["reference"]()
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == written


def test_the_version_is_the_same_everywhere():
    assert es.__version__ == importlib.metadata.version("entrospan")
    assert f"version: {es.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_quickstart(tmp_path):
    output = run_example("quickstart.py", tmp_path)
    assert numbers_after(":", output)[:2] == pytest.approx([0.3125, 0.625], abs=0.04)
    alike, unlike = numbers_after("p =", output)
    assert alike > 0.05
    assert unlike < 0.001
    benign, malignant = numbers_after("flags", output)
    assert benign < 10
    assert malignant > 75


def test_the_papers_figures(tmp_path):
    output = run_example("paper.py", tmp_path)
    areas = [1, 0.993, 0.912, 0.721, 0.539, 0.360, 0.284, 0.392, 0.645, 0.906]
    assert numbers_after("AUC", output) == pytest.approx(areas, abs=0.02)
    assert numbers_after("mean", output) == pytest.approx([10.671], abs=0.006)


def test_clutter(tmp_path):
    share, kept = numbers_after(":", run_example("clutter.py", tmp_path))
    assert share == pytest.approx(85, abs=3)
    assert kept > 85


def test_monitoring(tmp_path):
    lines = run_example("monitor.py", tmp_path).splitlines()
    blamed = {tuple(line.split()[-3:-1]) for line in lines[2:]}
    assert {("pressure", "200"), ("casing", "450"), ("vibration", "700")} <= blamed
    assert es.Detector.load(tmp_path / "pump.json").wandering == ("casing",)


def test_registration(tmp_path):
    assert "Best shift: (3, -2)" in run_example("register_images.py", tmp_path)


def test_a_cluster_gives_the_answers_of_one_process(tmp_path):
    import dask.array as da
    from dask.distributed import Client, LocalCluster

    assert "100.0% after" in run_example("dask_cluster.py", tmp_path)
    pvalues = runpy.run_path(ROOT / "examples" / "dask_cluster.py")["pvalues"]
    windows = np.random.default_rng(0).normal(size=(300, 64, 2)).round(1)
    detector = es.Detector(es.reference.Gaussian([0, 0], 1), 64)
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        found = pvalues(da.from_array(windows, chunks=(70, 64, 2)), detector).compute()
    np.testing.assert_array_equal(found, detector.score(windows).pvalue)
