"""Prints the coefficients of the kernels' two rational functions, and their largest errors.

The other polynomials in the kernels are Taylor series.
"""

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]


def minimax(x: Floats, y: Floats, scale: Floats, sizes: tuple[int, int]) -> tuple[Floats, Floats]:
    """Fit y by a ratio of polynomials, with the least largest error in units of `scale`.

    Each round solves a linearised least-squares problem (Sanathanan and Koerner), and then gives
    more weight to the points that fit worst (Lawson).
    """
    reach = x.max()
    above, below = (polynomial.polyvander(x / reach, size - 1) for size in sizes)
    numerator, denominator = np.zeros(sizes[0]), np.eye(sizes[1])[0]
    weights = np.ones(len(x))
    for round_ in range(400):
        divisor = below @ denominator
        errors = (above @ numerator / divisor - y) / scale
        if round_ > 10:
            weights *= np.sqrt(np.abs(errors) / np.abs(errors).max() + 1e-3)
            weights /= weights.max()
        rows = np.hstack([above, -y[:, None] * below[:, 1:]]) / (divisor * scale)[:, None]
        roots = np.sqrt(weights)
        change = np.linalg.lstsq(rows * roots[:, None], -errors * roots, rcond=1e-17)[0]
        numerator, denominator = (
            numerator + change[: sizes[0]],
            denominator + np.r_[0, change[sizes[0] :]],
        )
    return numerator / reach ** np.arange(sizes[0]), denominator / reach ** np.arange(sizes[1])


def report(
    name: str, x: Floats, y: Floats, scale: Floats, sizes: tuple[int, int], digits: int
) -> None:
    numerator, denominator = minimax(x, y, scale, sizes)
    error = (polynomial.polyval(x, numerator) / polynomial.polyval(x, denominator) - y) / scale
    print(f"{name}: largest error {np.abs(error).max():.1e}")
    for coefficients in (numerator, denominator):
        print("  {" + ", ".join(f"{each:#.{digits}g}" for each in coefficients) + "}")


def main() -> None:
    spacing = np.sin(np.linspace(0, np.pi / 2, 2000)) ** 2
    z = 9 * spacing
    scaled_tail = special.erfcx(z / np.sqrt(2)) / 2
    report("normal_cdf_of, in gaussian.cpp", z, scaled_tail, scaled_tail, (7, 8), 17)
    t = np.sqrt(2 * np.log(2)) * (1 + (np.sqrt(53) - 1) * spacing)
    gap = t + special.ndtri_exp(-(t**2) / 2)
    report("normal_quantile, in elementary.hpp", t, gap, np.ones(len(t)), (4, 4), 9)


if __name__ == "__main__":
    main()
