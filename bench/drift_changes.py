"""Tables, and changes to plant in a window drawn from them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn import cluster, datasets

MOST_ROWS = 12_000


class Source:
    """A table's ordinary rows, and its labelled anomalies."""

    def __init__(self, name: str, rows: np.ndarray, is_anomaly: np.ndarray) -> None:
        self.name, self.anomalies = name, rows[is_anomaly]
        self.rows = np.random.default_rng(0).permutation(rows[~is_anomaly])[:MOST_ROWS]
        self.spreads = self.rows.std(axis=0)
        self.levels = [np.unique(column) for column in self.rows.T]
        self.numeric = np.flatnonzero([len(each) > 10 for each in self.levels])
        self.ranks = stats.rankdata(self.rows, axis=0) / len(self.rows)
        self.classes = cluster.KMeans(6, n_init=1, random_state=0).fit_predict(self.ranks)


def sources(folder: Path | None) -> Iterator[Source]:
    """Yield scikit-learn's digits, a generated table, and the folder's ``*.npz`` files.

    Each file holds the rows as "x", and a flag for each as "outlier".
    """
    pixels, digits = datasets.load_digits(return_X_y=True)
    yield Source("digits", pixels, digits == 9)
    rng = np.random.default_rng(0)
    loads = rng.normal(size=(9000, 3)) * np.where(np.arange(9000) < 500, 2, 1)[:, np.newaxis]
    readings = np.exp(0.3 * loads @ rng.normal(size=(3, 12)) + 0.15 * rng.normal(size=(9000, 12)))
    yield Source("generated", readings.round(2), np.arange(9000) < 500)
    for path in sorted(folder.glob("*.npz")) if folder else ():
        with np.load(path) as file:
            source = Source(path.stem, file["x"].astype(float), file["outlier"].astype(bool))
        if len(source.numeric) > 1:
            yield source


class Trial:
    """A reference and a window, with no row in common. Changes shrink as the window grows."""

    def __init__(self, source: Source, sizes: tuple[int, int], rng: np.random.Generator) -> None:
        self.source, self.rng, self.n = source, rng, sizes[1]
        self.strength = np.sqrt(50 / self.n)
        chosen, self.rest = np.split(rng.permutation(len(source.rows)), sizes[:1])
        self.reference, self.window = source.rows[chosen], source.rows[self.rest[: self.n]]
        self.column, self.other = rng.choice(source.numeric, 2, replace=False)

    def rows(self, share: float) -> int:
        return round(share * self.strength * self.n)

    def select(self, weights: np.ndarray) -> None:
        """Draw the window again, with one weight for each row of the source."""
        waits = self.rng.exponential(size=len(self.rest)) / (weights[self.rest] + 1e-12)
        self.window = self.source.rows[self.rest[np.argsort(waits)[: self.n]]]

    def write(self, column: int, values: np.ndarray) -> None:
        """Overwrite the first rows, with values that the column really takes."""
        levels = self.source.levels[column]
        nearest = np.searchsorted((levels[:-1] + levels[1:]) / 2, values)
        self.window[: len(values), column] = levels[nearest]


def missing_class(t: Trial) -> None:
    t.select(1 - t.strength * (t.source.classes == t.rng.choice(t.source.classes)))


def selection_bias(t: Trial) -> None:
    direction = t.source.ranks @ t.rng.normal(size=t.window.shape[1])
    t.select(np.exp(0.6 * t.strength * stats.zscore(direction)))


def crowded_region(t: Trial) -> None:
    distances = np.linalg.norm(t.source.ranks - t.rng.choice(t.source.ranks), axis=1)
    t.select(1 + 2.6 * t.strength * (distances < np.quantile(distances, 0.1)))


def anomalies(t: Trial) -> None:
    count = min(t.rows(0.14), len(t.source.anomalies))
    t.window[:count] = t.rng.choice(t.source.anomalies, count, replace=False)


def near_copies(t: Trial) -> None:
    count = t.rows(0.1)
    t.window[:count] = t.window[0]
    for j in t.source.numeric:
        t.write(j, t.rng.normal(t.window[0, j], 0.05 * t.source.spreads[j], count))


def noise(t: Trial) -> None:
    for j in t.rng.permutation(t.source.numeric)[: max(len(t.source.numeric) // 4, 1)]:
        t.write(j, t.rng.normal(t.window[: t.rows(0.5), j], 0.5 * t.source.spreads[j]))


def new_relation(t: Trial) -> None:
    part = t.window[: t.rows(0.5)]
    part[np.argsort(part[:, t.other]), t.column] = np.sort(part[:, t.column])


def shift(t: Trial) -> None:
    step = t.rng.choice([-0.4, 0.4]) * t.strength * t.source.spreads[t.column]
    t.write(t.column, t.window[:, t.column] + step)


def scale(t: Trial) -> None:
    centre = np.median(t.source.rows[:, t.column])
    t.write(t.column, centre + (1 + 0.6 * t.strength) * (t.window[:, t.column] - centre))


def shuffled(t: Trial) -> None:
    t.write(t.column, t.rng.permutation(t.window[: t.rows(0.6), t.column]))


def stuck(t: Trial) -> None:
    t.write(t.column, np.full(t.rows(0.24), t.source.rows[:, t.column].mean()))


def clipped(t: Trial) -> None:
    limit = np.quantile(t.source.rows[:, t.column], 1 - 0.15 * t.strength)
    t.write(t.column, t.window[:, t.column].clip(max=limit))


Change = Callable[[Trial], None]
OF_ROWS: list[Change] = [missing_class, selection_bias, crowded_region, anomalies, near_copies]
OF_ONE_COLUMN: list[Change] = [shift, scale, shuffled, stuck, clipped]
CHANGES = [*OF_ROWS, noise, new_relation, *OF_ONE_COLUMN]
