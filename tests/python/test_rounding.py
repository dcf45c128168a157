import numpy as np
import pytest

from entrospan._rounding import grid_steps, spread

GRIDS = {
    "one decimal": (lambda z: z.round(1), 0.1),
    "three decimals": (lambda z: z.round(3), 0.001),
    "integers": (lambda z: (10 * z).round(), 1),
    "coarse integers": (lambda z: z.round(), 1),
    "multiples of five": (lambda z: 5 * (4 * z).round(), 5),
    "8-bit": (lambda z: (128 + 40 * z).round().clip(0, 255), 1),
    "8-bit over 255": (lambda z: (128 + 40 * z).round() / 255, 1 / 255),
    "8-bit, printed": (lambda z: ((128 + 10 * z).round() / 255).round(5), 1 / 255),
    "scaled and offset": (lambda z: np.pi * z.round(1) + np.e, np.pi / 10),
    "far offset": (lambda z: 1e9 + z.round(1), 0.1),
    "tiny": (lambda z: 1e-200 * z.round(1), 1e-201),
    "float32": (lambda z: (20 + z).round(2).astype(np.float32).astype(float), 0.01),
    "differences": (lambda z: (100 + z).round(1) - (100 + z[::-1] ** 2).round(1), 0.1),
    "two levels": (lambda z: (z > 0).astype(float), 1),
}


@pytest.mark.parametrize("n", [32, 300, 5000])
@pytest.mark.parametrize("grid", GRIDS)
def test_finds_the_step(grid, n):
    record, step = GRIDS[grid]
    columns = record(np.random.default_rng(0).standard_normal((n, 40)))
    np.testing.assert_allclose(grid_steps(columns), step, rtol=0.01)


@pytest.mark.parametrize("n", [2, 3, 5, 32, 1000])
@pytest.mark.parametrize("copies", [0, 3, 5000])
def test_repeated_continuous_rows_are_no_grid(n, copies):
    rng = np.random.default_rng(1)
    points = rng.standard_normal((n, 100))
    assert not grid_steps(np.vstack([points, points[rng.integers(n, size=copies)]])).any()


def test_stray_values_do_not_hide_a_grid():
    column = np.random.default_rng(2).standard_normal((500, 1)).round(1)
    column[:20], column[20] = column.mean(), 1e30
    assert grid_steps(column) == pytest.approx(0.1, rel=0.01)


def test_a_constant_column_has_no_step():
    assert grid_steps(np.full((40, 1), 3.0)) == 0


def test_stated_steps_are_taken_as_given():
    points = np.zeros((4, 2))
    assert grid_steps(points, 0.5).tolist() == [0.5, 0.5]
    assert grid_steps(points, [0, 2]).tolist() == [0, 2]


@pytest.mark.parametrize("resolution", ["fine", -1, np.nan, np.inf, [1, 2, 3], None, True])
def test_refuses_a_bad_resolution(resolution):
    with pytest.raises((ValueError, TypeError), match="resolution"):
        grid_steps(np.zeros((4, 2)), resolution)


def test_spreading_fills_the_cell_and_leaves_continuous_columns():
    offsets = np.array([[0.0, 0.0], [0.75, 0.75]])
    moved = spread(np.ones((2, 2)), np.array([2.0, 0.0]), offsets)
    assert moved.tolist() == [[0, 1], [1.5, 1]]
