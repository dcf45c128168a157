"""Ways for a window of 256 standard normal points to change, each hard but possible to detect.

Strengths are given for 2 and for 5 columns.
"""

from collections.abc import Callable

import numpy as np
from clouds import Points
from numpy.random import Generator
from scipy import special

WINDOW = 256
TURN = 2 * np.pi


class Changes:
    def __init__(self, d: int, rng: Generator) -> None:
        self.d, self.rng = d, rng

    def strength(self, in_two: float, in_five: float) -> float:
        return in_two if self.d == 2 else in_five

    def normal(self, n: int = WINDOW) -> Points:
        return self.rng.standard_normal((n, self.d))

    def cube(self, n: int = WINDOW) -> Points:
        return self.rng.random((n, self.d))

    def mixed_with(self, share: float, intruders: Points) -> Points:
        """Replace a share of the points with `intruders`, wrapped onto the cube."""
        replaced = self.rng.random((WINDOW, 1)) < share
        return special.ndtri(np.where(replaced, intruders % 1, self.cube()))

    def thinned(self, chance: Callable[[Points], Points]) -> Points:
        """Keep each point of the cube with a `chance` that depends on its place."""
        u = self.cube(4 * WINDOW)
        return special.ndtri(u[self.rng.random(len(u)) < chance(u)][:WINDOW])

    def first_column(self, values: Points) -> Points:
        return np.column_stack([values, self.normal()[:, 1:]])

    def blob(self, margin: float, width: float) -> Points:
        return self.rng.uniform(margin, 1 - margin, self.d) + width * self.normal()

    def correlated(self) -> Points:
        shared = self.strength(0.27, 0.12)
        return np.sqrt(1 - shared) * self.normal() + np.sqrt(shared) * self.normal()[:, :1]

    def hole(self) -> Points:
        centre = self.rng.uniform(0.3, 0.7, 2) if self.d == 2 else 0.5
        return self.thinned(
            lambda u: np.linalg.norm(u - centre, axis=1) > self.strength(0.16, 0.43)
        )

    def twins(self) -> Points:
        u, count = self.cube(), int(self.strength(24, 12))
        u[:count] = self.rng.normal(u[-count:], self.strength(0.003, 0.025))
        return special.ndtri(u % 1)

    def filament(self) -> Points:
        phases = self.cube()[:, :1] * (1 + np.arange(self.d) % 2) + self.cube(1)
        curve = self.rng.normal(0.5 + 0.42 * np.sin(TURN * phases), self.strength(0.002, 0.01))
        return self.mixed_with(self.strength(0.25, 0.12), curve)

    def sheet(self) -> Points:
        a, b = self.cube()[:, :2].T
        flat = [a, 5 * a] if self.d == 2 else [a, b, *([a + b, a - b, b] + self.cube(3)[:, :1])]
        return self.mixed_with(self.strength(0.4, 0.22), np.column_stack(flat))

    def ring(self) -> Points:
        z = self.normal()
        shell = 0.5 + 0.3 * z / np.linalg.norm(z, axis=1, keepdims=True)
        return self.mixed_with(self.strength(0.18, 0.1), self.rng.normal(shell, 0.01))

    def tail_dependence(self) -> Points:
        df = self.strength(5, 14)
        t = self.normal() * np.sqrt(df / self.rng.chisquare(df, (WINDOW, 1)))
        return special.ndtri(special.stdtr(df, t))

    def stuck(self) -> Points:
        z = self.normal()
        z[-14:, 0] = z[-15, 0]
        return z

    def dead_band(self) -> Points:
        start = self.rng.uniform(0.1, 0.84)
        return self.thinned(lambda u: (u[:, 0] < start) | (u[:, 0] > start + 0.06))

    def general(self) -> dict[str, Callable[[], Points]]:
        s, rng = self.strength, self.rng
        return {
            "shift": lambda: self.normal() + s(0.19, 0.22) / np.sqrt(self.d),
            "narrower": lambda: s(0.87, 0.91) * self.normal(),
            "wider": lambda: s(1.15, 1.1) * self.normal(),
            "correlation": self.correlated,
            "triangle": lambda: self.mixed_with(s(0.35, 0.25), (self.cube() + self.cube()) / 2),
            "bump": lambda: self.mixed_with(0.1, self.blob(0.25, s(0.07, 0.11))),
            "clump": lambda: self.mixed_with(s(0.05, 0.03), self.blob(0.1, s(0.007, 0.03))),
            "corner": lambda: self.mixed_with(0.06, s(0.15, 0.4) * self.cube()),
            "hole": self.hole,
            "wave": lambda: self.thinned(
                lambda u: (1 + s(0.65, 0.95) * np.sin(2 * TURN * (u[:, 0] + u[:, 1]))) / 2
            ),
            "checkers": lambda: self.thinned(
                lambda u: (1 + s(0.3, 0.45) * (-1) ** np.floor(3 * u[:, :2]).sum(axis=1)) / 1.45
            ),
            "twins": self.twins,
            "filament": self.filament,
            "sheet": self.sheet,
            "ring": self.ring,
            "skew": lambda: self.first_column(special.ndtri(rng.random(WINDOW) ** s(1.2, 1.25))),
            "t copula": self.tail_dependence,
            "two modes": lambda: self.first_column(
                rng.normal(rng.choice([-0.8, 0.8], WINDOW), 0.6)
            ),
        }

    def sensor_faults(self) -> dict[str, Callable[[], Points]]:
        ramp = np.linspace(0, 0.42, WINDOW)
        return {
            "one column drifts": lambda: self.first_column(self.rng.normal(ramp)),
            "one column spreads": lambda: self.first_column(self.rng.normal(0, 1.2, WINDOW)),
            "one column sticks": self.stuck,
            "one column skips a band": self.dead_band,
        }
