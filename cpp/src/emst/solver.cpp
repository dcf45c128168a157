#include "emst/solver.hpp"

#include <algorithm>

#include "emst/grid.hpp"
#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

/// An odd number of cache lines, with room for the vector that overruns the last point.
std::size_t prim_stride(std::size_t n) { return (divide_rounding_up(n + 8, 8) | 1U) * 8; }

}  // namespace

std::size_t useful_threads(PointView points) { return points.n * points.d * points.d / 16384 + 1; }

bool Solver::suits_prim(std::size_t n, std::size_t d) const {
  if (engine_ != Engine::kAutomatic) return engine_ == Engine::kPrim;
  if (d == 1) return n <= 32;
  // In few dimensions the tree overtakes Prim, and in many the float32 filter does.
  return n <= 256 || (n <= 256 * std::clamp<std::size_t>(d, 4, 6) && n * d <= 16384);
}

/// Prim's algorithm is slower when it has to remember each edge's ends, and gains nothing from
/// ties.
bool Solver::tree_wins_with_ends(PointView points) const {
  if (engine_ != Engine::kAutomatic || points.n <= 640) return false;
  return points.d <= 3 ? points.n > 896 : points.d >= 6 && looks_like_grid(points);
}

double* Solver::prim_scratch(WindowsView windows) {
  return prim_scratch_.reserve(windows.count * (windows.d + kPrimExtraColumns) *
                               prim_stride(windows.n));
}

void Solver::span(PointView points, SquaredEdge* edges, Team& team) {
  if (suits_prim(points.n, points.d) && !tree_wins_with_ends(points)) {
    const WindowsView window{points.data, 1, points.n, points.d};
    kernels().prim_edges(window, prim_scratch(window), prim_stride(points.n), edges);
  } else if (points.d == 1 && engine_ == Engine::kAutomatic) {
    span_line(points, edges, team);
  } else {
    span_by_boruvka(points, edges, team);
  }
}

void Solver::squared_lengths(WindowsView windows, double* squares, Team& team) {
  const std::size_t n = windows.n;
  if (suits_prim(n, windows.d)) {
    // Lock step pays only while all the windows fit in the first-level cache.
    const std::size_t batch = n * (windows.d + 1) <= 1200 ? kPrimBatch : 1;
    for (std::size_t first = 0; first < windows.count; first += batch) {
      const WindowsView some{windows[first].data, std::min(batch, windows.count - first), n,
                             windows.d};
      kernels().prim_lengths(some, prim_scratch(some), prim_stride(n), squares + first * (n - 1));
    }
    return;
  }
  SquaredEdge* const edges = window_edges_.reserve(n);
  for (std::size_t window = 0; window < windows.count; ++window) {
    span(windows[window], edges, team);
    std::transform(edges, edges + n - 1, squares + window * (n - 1),
                   [](const SquaredEdge& edge) { return edge.square; });
  }
}

/// On a line, the tree joins each value to the next.
void Solver::span_line(PointView points, SquaredEdge* edges, Team& team) {
  KeyedRow* const rows = line_.reserve(2 * points.n);
  for (Index row = 0; row < points.n; ++row) rows[row] = {points.data[row], row};
  const KeyedRow* sorted = radix_sort(rows, rows + points.n, points.n, team);
  for (std::size_t i = 0; i + 1 < points.n; ++i) {
    const double gap = sorted[i + 1].key - sorted[i].key;
    edges[i] = {gap * gap, sorted[i].row, sorted[i + 1].row};
  }
}

void Solver::span_by_boruvka(PointView points, SquaredEdge* edges, Team& team) {
  tree_.build(points, team);
  edges += tree_.collapse_duplicates(edges, team);
  if (tree_.size() == 1) return;
  boruvka_.span(tree_.columns(), tree_.size(), choose_source(team), edges, team);
  team.run_ranges(tree_.size() - 1, 1U << 16U,
                  [&](std::size_t begin, std::size_t end, std::size_t) {
                    for (SquaredEdge* edge = edges + begin; edge < edges + end; ++edge) {
                      *edge = {edge->square, tree_.row_of(edge->from), tree_.row_of(edge->to)};
                    }
                  });
}

NeighbourSource& Solver::choose_source(Team& team) {
  tree_source_.prepare(team);
  const bool automatic = engine_ == Engine::kAutomatic;
  if (engine_ == Engine::kTree || tree_.size() <= kLeafSize ||
      (automatic && tree_.columns().d < 6)) {
    return tree_source_;
  }
  dense_source_.attach(tree_);
  if (!automatic || dense_would_win(team)) return dense_source_;
  if (tree_.columns().d > 8) tree_source_.fall_back_on(dense_source_, team);
  return tree_source_;
}

/// The number of columns says little: points on a curve in 256 dimensions suit the tree. So a few
/// leaves try it, and its work is weighed against that of all pairs.
bool Solver::dense_would_win(Team& team) {
  const std::size_t n = tree_.size();
  LeafLists lists;
  const std::size_t trials = std::clamp<std::size_t>(n / 2048, 1, 16);
  std::size_t points = 0;
  std::size_t scans = 0;
  std::size_t blurred = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    team.checkpoint(0);
    // Chosen by position, so that a leaf counts for as many points as it has.
    const std::size_t leaf = tree_.leaf_holding((2 * trial + 1) * n / (2 * trials));
    const Span span = tree_source_.group(leaf);
    scans += tree_source_.list(leaf, span, lists, 0);
    points += span.end - span.begin;
    for (Index point = span.begin; point < span.end; ++point) {
      blurred += dense_source_.allowance_near(point) > lists.radii[point - span.begin] / 8;
    }
  }
  // Far from the centre, float32 cannot tell near neighbours apart, and the filter passes them all.
  if (blurred * 8 > points) return false;
  // Measured, in scans per point: all pairs cost a share for each point, and the upkeep of a list.
  return scans > points * (n / 180 + 800 / (tree_.columns().d + 9));
}

}  // namespace entrospan::detail
