"""The usual drift tests. Each takes a reference and a window, and returns a p-value."""

import lightgbm
import numpy as np
from scipy import stats
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import StandardScaler

PERMUTATIONS = 199


def kolmogorov_smirnov(reference: np.ndarray, window: np.ndarray) -> float:
    """Column by column, with Bonferroni's correction."""
    varies = np.ptp(np.vstack([reference, window]), axis=0) > 0
    found = stats.ks_2samp(reference[:, varies], window[:, varies], method="asymp")
    return min(1, found.pvalue.min() * varies.sum())


def kernel_tests(reference: np.ndarray, window: np.ndarray) -> tuple[float, float, float]:
    """MMD at the median bandwidth, the best of five bandwidths, and the energy test."""
    m, n = len(reference), len(window)
    rows = StandardScaler().fit_transform(np.vstack([reference, window]))
    distances = euclidean_distances(rows.astype(np.float32))
    distances /= np.median(distances[:200, 200:])
    labels = np.tile(np.repeat(np.float32([0, 1]), [m, n]), (PERMUTATIONS + 1, 1))
    labels[1:] = np.random.default_rng(0).permuted(labels[1:], axis=1)

    def pvalues(kernel: np.ndarray) -> np.ndarray:
        np.fill_diagonal(kernel, 0)
        within, touching = ((labels @ kernel) * labels).sum(axis=1), labels @ kernel.sum(axis=1)
        unbiased = within - 2 * (n - 1) / (m + n - 2) * touching
        return stats.rankdata(-unbiased, "max") / len(labels)

    gaussians = np.array(
        [pvalues(np.exp(-(distances**2 * 4**k / 2).clip(max=30)) - 0.5) for k in range(5)]
    )
    best = (1 / gaussians).sum(axis=0)
    return gaussians[0, 0], np.mean(best >= best[0]), pvalues(1 - distances)[0]


def boosting(reference: np.ndarray, window: np.ndarray) -> float:
    """Mann and Whitney's test on a classifier's held-out scores, in three folds."""
    rows = np.vstack([reference, window])
    is_new, folds = np.arange(len(rows)) >= len(reference), np.arange(len(rows)) % 3
    settings = {
        "objective": "binary",
        "num_leaves": 8,
        "min_data_in_leaf": 10,
        "learning_rate": 0.15,
        "max_bin": 63,
        "feature_fraction": min(1, 5 / np.sqrt(rows.shape[1])),
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    binned = lightgbm.Dataset(rows, is_new, params=settings, free_raw_data=False)
    scores = np.empty(len(rows))
    for fold in range(3):
        model = lightgbm.train(settings, binned.subset(np.flatnonzero(folds != fold)), 25)
        scores[folds == fold] = model.predict(rows[folds == fold], num_threads=1)
    return stats.mannwhitneyu(scores[is_new], scores[~is_new], alternative="greater").pvalue
