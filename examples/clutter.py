"""Pull two rings out of Gaussian clutter without being told its share, and draw clutter.png."""

import matplotlib.pyplot as plt
import numpy as np

import entrospan as es
from entrospan import plot
from entrospan.outliers import KMSTOutlierDetector

rng = np.random.default_rng(0)
angles = rng.uniform(0, 2 * np.pi, 600)
centres = np.array([[-0.7, 0.2], [0.9, -0.5]])[np.arange(600) % 2]
rings = rng.normal(centres + 0.55 * np.column_stack([np.cos(angles), np.sin(angles)]), 0.008)
x = np.vstack([rings, rng.normal(size=(3400, 2))])

background = es.reference.Gaussian(mean=[0, 0], cov=1)
detector = KMSTOutlierDetector("auto", background).fit(x)
print(f"Estimated share of clutter: {detector.contamination_:.1%}; the true one is 85%")
print(f"Ring points kept: {detector.support_[:600].mean():.1%}")

figure, (raw, flat, found) = plt.subplots(1, 3, figsize=(12, 4.2), layout="constrained")
raw.plot(*x.T, "o", color="#555555", markersize=1.5, markeredgewidth=0)
raw.set(title="The data: 85% clutter", xlabel="column 0", ylabel="column 1")
plot.tree(x, detector.tree_, reference=background, ax=flat).set_title("Flattened and pruned")
plot.tree(x, detector.tree_, ax=found).set_title("What is kept")
for ax in (raw, found):
    ax.set(xlim=(-2.5, 2.5), ylim=(-2.5, 2.5))
figure.savefig("clutter.png", dpi=110)
print("Saved clutter.png")
