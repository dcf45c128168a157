"""KMSTOutlierDetector against its peers, as Markdown tables.

python bench/outliers.py                      every table
python bench/outliers.py files --csv a.csv    files with a header, whose last column marks outliers
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import deadwood
import numpy as np
import quitefastmst
from clouds import Points, clustered, gaussian, uniform
from numpy.typing import NDArray
from outlier_scenes import TARGETS, Scene, clutters, scenes
from scipy.spatial import KDTree
from sklearn.ensemble import IsolationForest
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import scale
from tables import least_time, print_header, print_row, print_tables

from entrospan.outliers import KMSTOutlierDetector

PEERS = ["10-NN", "LOF", "Isolation Forest"]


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
    ours = KMSTOutlierDetector("auto", scene.background).fit(scene.points)
    unaided = [~ours.support_, deadwood.Deadwood().fit_predict(peers_see[0]) < 0]
    ranked = [ours.scores_, *(scores for x in peers_see for scores in peer_scores(x))]
    return [
        *(matthews_corrcoef(scene.is_outlier, rejected) for rejected in unaided),
        *(correlation_given_share(scores, scene.is_outlier) for scores in ranked),
    ]


def targets(options: Namespace) -> None:
    """Matthews correlation on 2,000 points, averaged over three kinds of clutter, twice each."""
    rng = np.random.default_rng()
    peers = [f"{name}, {view}" for view in ("flat", "raw") for name in PEERS]
    print_header("target, clutter", ["auto", "deadwood, flat", "share given", *peers])
    for target in TARGETS:
        for share in (0.8, 0.9):
            drawn = scenes(target, share, rng) + scenes(target, share, rng)
            rows = [correlations(s, [s.background.transform(s.points), s.points]) for s in drawn]
            print_row(f"{target}, {share:.0%}", np.mean(rows, axis=0), 2)


def clean(options: Namespace) -> None:
    """Mean per cent wrongly kept from pure clutter, or wrongly rejected from clean data."""
    rng = np.random.default_rng()
    print_header("input", ["kept, background given", "rejected, no background"])
    for n, d in ((100, 2), (1000, 2), (10_000, 2), (1000, 5), (1000, 20)):
        drawn = [(law, draw(rng, n)) for law, draw in clutters(d) * 10]
        kept = [KMSTOutlierDetector("auto", law).fit(x).support_.mean() for law, x in drawn]
        lost = [KMSTOutlierDetector("auto").fit(x).contamination_ for _, x in drawn]
        print_row(f"{n:,} x {d}", [100 * np.mean(kept), 100 * np.mean(lost)])


def files(options: Namespace) -> None:
    """Labelled files: Matthews correlation, then AUC on standardised columns."""
    areas = [f"AUC, {name}" for name in ("ours", *PEERS)]
    print_header("file", ["auto", "deadwood", "share given", *PEERS, *areas])
    for path in options.csv:
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        x, is_outlier = np.ascontiguousarray(table[:, :-1]), table[:, -1] != 0
        scores = [KMSTOutlierDetector().fit(scale(x)).scores_, *peer_scores(scale(x))]
        row = correlations(Scene(x, is_outlier), [x])
        print_row(path.stem, row + [roc_auc_score(~is_outlier, each) for each in scores], 3)


def speed(options: Namespace) -> None:
    """`fit` on 100,000 x 3: our milliseconds, and how many times longer each peer takes."""
    print_header("data, threads", ["ms", "LOF", "deadwood"])
    for kind in (uniform, gaussian, clustered):
        x = kind(np.random.default_rng(), 100_000, 3)
        for threads in (1, 2):
            quitefastmst.omp_set_num_threads(threads)
            fits = [
                lambda x=x, t=threads: KMSTOutlierDetector(workers=t).fit(x),
                lambda x=x, t=threads: LocalOutlierFactor(n_jobs=t).fit(x),
                lambda x=x: deadwood.Deadwood().fit(x),
            ]
            own, *peers = map(least_time, fits)
            print_row(f"{kind.__name__}, {threads}", [1e3 * own, *(peer / own for peer in peers)])


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("--csv", nargs="+", type=Path, default=[])
    print_tables([targets, clean, files, speed], parser)
