"""Align two 8-bit images of different contrast by mutual information; draw registration.png."""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data
from tqdm import tqdm

import entrospan as es

SIZE, CORNER, REACH = 256, np.array([60, 140]), 6
TRUE_SHIFT = (3, -2)

rng = np.random.default_rng(0)
photograph = data.camera()  # by Lav Varshney, CC0


def crop(image: np.ndarray, shift: tuple[int, int]) -> np.ndarray:
    top, left = CORNER + shift
    return image[top : top + SIZE, left : left + SIZE]


# The second camera turns both dark and bright to white, so correlation would not align the two.
folded = 1.8 * np.abs(crop(photograph, TRUE_SHIFT) - 120.0)
target = rng.normal(folded, 4).clip(0, 255).round().astype(np.uint8)

pixels = rng.choice(SIZE * SIZE, 3000, replace=False)
shifts = [(down, right) for down in range(-REACH, REACH + 1) for right in range(-REACH, REACH + 1)]
criterion = [
    es.renyi_mutual_information(
        crop(photograph, shift).ravel()[pixels], target.ravel()[pixels]
    ).value
    for shift in tqdm(shifts, desc="shifts", leave=False)
]
best = shifts[np.argmax(criterion)]
print(f"Best shift: {best}; the true one is {TRUE_SHIFT}")

figure, (first, second, surface) = plt.subplots(1, 3, figsize=(12, 4.4), layout="constrained")
for ax, image, title in ((first, crop(photograph, (0, 0)), "Image"), (second, target, "Target")):
    ax.imshow(image, cmap="gray")
    ax.set(title=title, xticks=[], yticks=[])
edge = REACH + 0.5
shown = surface.imshow(
    np.reshape(criterion, (2 * REACH + 1, -1)), extent=(-edge, edge, edge, -edge)
)
surface.plot(*TRUE_SHIFT[::-1], "r+", markersize=12)
surface.set(title="Criterion; + marks the true shift", xlabel="right", ylabel="down")
figure.colorbar(shown, label="mutual information of order 0.5, nats")
figure.savefig("registration.png", dpi=100)
print("Saved registration.png")
