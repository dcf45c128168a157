import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

import entrospan as es
from entrospan import plot

POINTS = np.random.default_rng(0).normal(size=(60, 3))
AWKWARD = ["_cost in $", r"$\notacommand$"]


def drawn(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("reference", [None, es.reference.Gaussian([0, 0, 0], 1)])
def test_a_tree_shows_its_kept_and_rejected_points(reference):
    tree = es.kmst(POINTS, 40)
    ax = plot.tree(POINTS, tree, reference=reference, columns=(2, 0))
    shown = (POINTS if reference is None else reference.transform(POINTS))[:, [2, 0]]
    assert_array_equal(drawn(ax)["kept (40)"], shown[tree.vertices])
    assert_array_equal(drawn(ax)["rejected (20)"], np.delete(shown, tree.vertices, axis=0))
    assert_array_equal(ax.lines[1].get_xydata().reshape(-1, 3, 2)[:, :2], shown[tree.edges])


def test_one_column_is_drawn_against_its_rows():
    assert plot.tree([3, 1, 2]).get_ylabel() == "row"


def test_the_chosen_k_is_marked_on_the_path():
    path = es.pruning_path(POINTS)
    ax = plot.pruning_path(path, 45)
    assert_allclose(drawn(ax)["k = 45"], [[45, path.tree(45).total_length()]])


def test_the_area_under_a_curve_counts_ties_by_half():
    null, changed = POINTS[:, 0].round(), POINTS[:, 1].round() - 1
    area = roc_auc_score(np.arange(120) < 60, np.r_[null, changed])
    assert legend_of(plot.roc(null, changed)) == [f"AUC {area:.3f}"]


def test_a_trace_joins_updates_and_names_causes():
    detector = es.Detector(es.reference.Uniform(0, 1), 30)
    updates = [detector.update(np.linspace(0.01, 0.99, 30) + shift) for shift in (0, 1)]
    ax = plot.trace(updates, 0.01)
    assert legend_of(ax) == ["support", "p = 0.01"]
    assert drawn(ax)["support"][:, 0].tolist() == [60]
    assert plot.trace([]).get_legend() is None


def test_users_labels_stay_text():
    scatter = plot.tree(pd.DataFrame(POINTS[:, :2], columns=AWKWARD))
    curves = plot.roc([1, 2], dict.fromkeys(AWKWARD, (0,)))
    for ax in (scatter, curves):
        ax.figure.savefig(io.BytesIO())
    assert [scatter.get_xlabel(), scatter.get_ylabel()] == AWKWARD
    assert legend_of(curves) == [f"{label} (AUC 1.000)" for label in AWKWARD]


def test_a_second_curve_keeps_the_labels_before_it():
    ax = plot.roc([1, 2], dict.fromkeys(AWKWARD, (0,)))
    ax.plot([0], [1], "o", label="goal")
    plot.roc([1, 2], {"second": [3]}, ax=ax).figure.savefig(io.BytesIO())
    first = [f"{label} (AUC 1.000)" for label in AWKWARD]
    assert legend_of(ax) == [*first, "second (AUC 0.000)", "goal"]
    assert len({handle.get_color() for handle in ax.get_legend().legend_handles}) == 4


def test_refusals():
    with pytest.raises(ValueError, match="built on 60 points, but x has 10"):
        plot.tree(POINTS[:10], es.emst(POINTS))
    with pytest.raises(ValueError, match=r"columns must be in \[0, 2\], got 3"):
        plot.tree(POINTS, columns=(0, 3))
    with pytest.raises(ValueError, match=r"k must be in \[1, 60\], got 0"):
        plot.pruning_path(es.pruning_path(POINTS), 0)


def test_a_trace_shades_the_blamed_sensor_from_its_onset():
    times = pd.date_range("2024", periods=300, freq="h")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), times, ["a", "$\\b$"])
    frame.iloc[170:, 1] += 5
    found = es.Detector(es.reference.Gaussian([0, 0], 1), 50).update(frame)
    ax = plot.trace(found, stream=frame)
    ax.figure.canvas.draw()
    calm, blamed = ax.figure.axes[1:]
    assert (len(calm.patches), len(blamed.patches), blamed.get_title("left")) == (0, 1, "$\\b$")
    assert blamed.lines[1].get_xdata()[0] == times[170]
    with pytest.raises(ValueError, match="reach row 300, but stream has 100 rows"):
        plot.trace(found, stream=frame[:100])
