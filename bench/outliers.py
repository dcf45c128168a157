"""KMSTOutlierDetector against its peers, as Markdown tables.

python bench/outliers.py                          every table that needs no files
python bench/outliers.py files parts --data DIR   labelled tables: .npz with `x` and `outlier`, or
                                                  .csv with a header and the labels last
python bench/outliers.py scans --scan FILE        a point cloud: .npz with `x`
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import deadwood
import numpy as np
import outlier_scenes as draw
import quitefastmst
from clouds import Points, clustered, gaussian, uniform
from numpy.typing import NDArray
from outlier_scenes import Scene
from pyod.models.ecod import ECOD
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import IsolationForest
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import scale
from tables import least_time, print_header, print_row, print_tables

from entrospan.outliers import KMSTOutlierDetector, _space, _table

PEERS = ["10-NN", "LOF", "Isolation Forest"]
SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)


def peer_scores(x: Points) -> list[Points]:
    """Return a score for each of PEERS; higher is more normal."""
    return [
        -KDTree(x).query(x, [11])[0][:, 0],
        LocalOutlierFactor().fit(x).negative_outlier_factor_,
        IsolationForest(random_state=0).fit(x).score_samples(x),
    ]


def correlation_given_share(scores: Points, is_outlier: NDArray[np.bool_]) -> float:
    return matthews_corrcoef(is_outlier, scores < np.sort(scores)[is_outlier.sum()])


def correlations(scene: Scene, peers_see: list[Points]) -> list[float]:
    """Ours and deadwood's with the share unknown; then ours and the peers' with it given."""
    seen_by_deadwood = peers_see[0] if peers_see else scene.points
    ours = KMSTOutlierDetector("auto", scene.background).fit(scene.points)
    unaided = [~ours.support_, deadwood.Deadwood().fit_predict(seen_by_deadwood) < 0]
    ranked = [ours.scores_, *(scores for x in peers_see for scores in peer_scores(x))]
    return [
        *(matthews_corrcoef(scene.is_outlier, rejected) for rejected in unaided),
        *(correlation_given_share(scores, scene.is_outlier) for scores in ranked),
    ]


def targets(options: Namespace) -> None:
    """Matthews correlation on 2,000 points, averaged over three kinds of clutter, twice each."""
    rng = np.random.default_rng(0)
    peers = [f"{name}, {view}" for view in ("flat", "raw") for name in PEERS]
    print_header("target, clutter", ["auto", "deadwood, flat", "share given", *peers])
    for target in draw.TARGETS:
        for share in (0.8, 0.9):
            drawn = draw.scenes(target, share, rng) + draw.scenes(target, share, rng)
            rows = [correlations(s, [s.background.transform(s.points), s.points]) for s in drawn]
            print_row(f"{target}, {share:.0%}", np.mean(rows, axis=0), 2)


def clutter(options: Namespace) -> None:
    """Mean per cent that "auto" wrongly keeps from pure clutter, when its distribution is given."""
    rng = np.random.default_rng(0)
    print_header("input", ["kept"])
    for n, d in ((100, 2), (1000, 2), (10_000, 2), (1000, 5), (1000, 20)):
        fits = [
            KMSTOutlierDetector("auto", law).fit(at(rng, n)) for law, at in draw.clutters(d) * 10
        ]
        print_row(f"{n:,} x {d}", [100 * np.mean([each.support_.mean() for each in fits])])


def clean(options: Namespace) -> None:
    """Per cent of clean rows that "auto" rejects: mean of 5 samples of each shape, and the most."""
    rng = np.random.default_rng(0)
    shapes = [(200, 2), (2000, 1), (2000, 2), (10_000, 3), (2000, 6), (1000, 20)]
    samples = [draw.populations(rng, n, d) for n, d in shapes for _ in range(5)]
    print_header("population", [*(f"{n:,} x {d}" for n, d in shapes), "most"])
    for name in samples[0]:
        lost = [
            100 * KMSTOutlierDetector("auto").fit(each[name]).contamination_ for each in samples
        ]
        print_row(name, [*np.reshape(lost, (len(shapes), -1)).mean(axis=1), max(lost)])


def blobs(options: Namespace) -> None:
    """Matthews correlation for blobs in noise: 20 scenes at each share, or 5 if it is not even."""
    rng = np.random.default_rng(0)
    print_header("noise", ["auto", "deadwood", "share given"])
    for noise in draw.NOISES:
        repeats = range(20 if noise == "even" else 5)
        drawn = [[draw.blobs_in_noise(rng, share, noise) for _ in repeats] for share in SHARES]
        rows = [np.mean([correlations(each, []) for each in some], axis=0) for some in drawn]
        for share, row in zip(SHARES, rows, strict=True):
            if noise == "even":
                print_row(f"{noise}, {share:.0%}", row, 2)
        print_row(f"{noise}, 1% to 50%", np.mean(rows, axis=0), 2)


def scans(options: Namespace) -> None:
    """Matthews correlation on a scan. SOR rejects mean distances to 20 neighbours beyond 2 s.d."""
    if options.scan is None:
        return
    rng, scan = np.random.default_rng(0), np.load(options.scan)["x"].astype(float)
    print_header("noise", ["auto", "deadwood", "share given", "SOR"])
    for scatter in (None, 0.003, 0.01, 0.03):
        for share in (0.01, 0.1, 0.5) if scatter is None else (0.01, 0.1):
            scene = draw.noisy_scan(rng, scan, share, scatter)
            means = KDTree(scene.points).query(scene.points, range(2, 22))[0].mean(axis=1)
            sor = matthews_corrcoef(scene.is_outlier, means > means.mean() + 2 * means.std())
            place = "even" if scatter is None else f"{scatter:.1%} off the surface"
            print_row(f"{place}, {share:.0%}", [*correlations(scene, []), sor], 2)


def read_files(folder: Path | None, suffix: str) -> dict[str, Scene]:
    found = {}
    for path in sorted(folder.glob(f"*{suffix}")) if folder else []:
        if suffix == ".npz":
            found[path.stem] = Scene(np.load(path)["x"], np.load(path)["outlier"])
        else:
            table = np.loadtxt(path, delimiter=",", skiprows=1)
            found[path.stem] = Scene(np.ascontiguousarray(table[:, :-1]), table[:, -1] != 0)
    return found


def files(options: Namespace) -> None:
    """AUC, with standardised columns for the peers; then Matthews correlation, unaided."""
    losses = ["clean rows lost, auto", "clean rows lost, deadwood"]
    print_header("file", ["ours", *PEERS, "ECOD", "auto", "deadwood", *losses])
    for suffix in (".npz", ".csv"):
        rows = []
        for name, scene in read_files(options.data, suffix).items():
            x, is_clean = scale(scene.points), ~scene.is_outlier
            ours = KMSTOutlierDetector("auto").fit(scene.points)
            scores = [ours.scores_, *peer_scores(x), -ECOD().fit(x).decision_scores_]
            areas = [roc_auc_score(is_clean, each) for each in scores]
            kept = [ours.support_, deadwood.Deadwood().fit_predict(scene.points) >= 0]
            unaided = [matthews_corrcoef(is_clean, each) for each in kept]
            lost = [1 - each[is_clean].mean() for each in kept]
            rows.append(print_row(name, [*areas, *unaided, *lost], 3))
        if rows:
            print_row(f"mean of {len(rows)}", np.mean(rows, axis=0), 3)


def parts(options: Namespace) -> None:
    """With one part changed: Matthews correlation given the share, and mean AUC on the files."""
    rng = np.random.default_rng(0)
    panels = {
        "blobs": [draw.blobs_in_noise(rng, share) for share in SHARES * 10],
        "far group": [draw.far_group(rng) for _ in range(5)],
        "broken relation": [draw.broken_relation(rng) for _ in range(5)],
    }
    if in_files := read_files(options.data, ".csv"):
        panels[".csv files"] = list(in_files.values())
    labelled = read_files(options.data, ".npz").values()
    changes = {
        "none": nullcontext(),
        "no tree": patch.object(
            _table, "_join_levels", lambda cloud: (0 * cloud.counts + 1.0, 1e-9)
        ),
        "a bulk of 5%": patch.object(_table, "_BULK", 0.05),
        "a bulk of 20%": patch.object(_table, "_BULK", 0.2),
        "the weights of few columns, always": patch.object(_table, "_FEW_COLUMNS", np.inf),
        "the weights of many columns, always": patch.object(_table, "_FEW_COLUMNS", 0),
        "no lopsidedness": patch.object(_table, "_LOPSIDED_WEIGHT", 0),
        "no penalty for a broken relation": patch.object(_table, "_BREACH_WEIGHT", 0),
        "no balancing": patch.object(_space, "_BALANCE_ROUNDS", 0),
    }
    print_header("change", [*panels, ".npz, AUC", "new rows, AUC"] if labelled else panels)
    for name, change in changes.items():
        with change:
            row = [
                np.mean([correlation_given_share(scores_of(s), s.is_outlier) for s in panel])
                for panel in panels.values()
            ]
            areas = [areas_of(each) for each in labelled]
        print_row(name, [*row, *np.mean(areas, axis=0)] if labelled else row, 3)


def areas_of(scene: Scene) -> list[float]:
    """The AUC on the fitted rows, and on the others after a fit to half of the clean ones."""
    is_clean = ~scene.is_outlier
    is_known = is_clean & (np.random.default_rng(0).random(len(is_clean)) < 0.5)
    detector = KMSTOutlierDetector(novelty=True).fit(scene.points[is_known])
    new_scores = detector.score_samples(scene.points[~is_known])
    return [
        roc_auc_score(is_clean, scores_of(scene)),
        roc_auc_score(is_clean[~is_known], new_scores),
    ]


def scores_of(scene: Scene) -> Points:
    return KMSTOutlierDetector().fit(scene.points).scores_


def speed(options: Namespace) -> None:
    """`fit` on 100,000 x 3: our milliseconds, and how many times longer each peer takes."""
    print_header("data, threads", ["ms", "LOF", "deadwood", 'ms with "auto"'])
    for kind in (uniform, gaussian, clustered):
        x = kind(np.random.default_rng(0), 100_000, 3)
        for threads in (1, 2):
            quitefastmst.omp_set_num_threads(threads)
            detectors = [
                KMSTOutlierDetector(workers=threads),
                LocalOutlierFactor(n_jobs=threads),
                deadwood.Deadwood(),
                KMSTOutlierDetector("auto", workers=threads),
            ]
            own, *peers, auto = (least_time(partial(clone_and_fit, each, x)) for each in detectors)
            ratios = [peer / own for peer in peers]
            print_row(f"{kind.__name__}, {threads}", [1e3 * own, *ratios, 1e3 * auto])


def clone_and_fit(detector: BaseEstimator, x: Points) -> None:
    clone(detector).fit(x)  # so that no fit can reuse the last one's work


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--scan", type=Path)
    print_tables([targets, clutter, clean, blobs, scans, files, parts, speed], parser)
