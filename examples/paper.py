"""Redraw the five figures of Hero and Michel's paper, as paper.png."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from tqdm import tqdm

import entrospan as es
from entrospan import plot

N, K, SAMPLES = 256, 230, 4000
SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)

rng = np.random.default_rng(0)
uniform = es.reference.Uniform(0, [1, 1])
triangle = es.reference.Independent([stats.triang(0.5)] * 2)


def mixture(share: float, count: int) -> np.ndarray:
    """Draw `count` samples of N triangular points, with a `share` of uniform ones mixed in."""
    peaked = rng.triangular(0, 0.5, 1, (count, N, 2))
    return np.where(rng.random((count, N, 1)) < share, rng.random((count, N, 2)), peaked)


def flattened_lengths(share: float, reference: es.reference.Reference) -> np.ndarray:
    samples = mixture(share, SAMPLES)
    return es.tree_lengths(reference.transform(samples.reshape(-1, 2)).reshape(samples.shape))


figure, axes = plt.subplots(2, 3, figsize=(13.5, 9), layout="constrained")

# After the transform every reference's own samples are uniform, so one null serves both tests.
null = es.tree_lengths(rng.random((5 * SAMPLES, N, 2)))
print(f"Null: mean {null.mean():.3f}, s.d. {null.std():.3f}")
tests = {"Figure 1: against the uniform": uniform, "Figure 2: against the triangle": triangle}
for ax, (title, reference) in zip(axes[0], tests.items(), strict=False):
    curves = {
        f"ε = {share}": flattened_lengths(share, reference)
        for share in tqdm(SHARES, desc=title, leave=False)
    }
    plot.roc(null, curves, ax=ax).set_title(title)
    print(title, *(text.get_text() for text in ax.get_legend().get_texts()), sep="\n  ")

x = mixture(0.1, 1)[0]
plot.tree(x, es.kmst(x, K), ax=axes[1, 0]).set_title("Figure 3: the k-MST, ε = 0.1")
plot.pruning_path(es.pruning_path(x), K, ax=axes[0, 2]).set_title("The pruning behind Figure 3")

x = mixture(0.9, 1)[0]
tree = es.kmst(triangle.transform(x), K)
plot.tree(x, tree, reference=triangle, ax=axes[1, 1]).set_title("Figure 4: flattened, ε = 0.9")
plot.tree(x, tree, ax=axes[1, 2]).set_title("Figure 5: the same tree on the raw points")

figure.savefig("paper.png", dpi=100)
print("Saved paper.png")
