// A fixed grid fails on far-out points and in many dimensions. Our cells are those of a random
// subset of the points, the anchors, so they are small where the data is dense and never empty.
#include "kmst/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "neighbours/index.hpp"
#include "support/random.hpp"

namespace entrospan::detail {
namespace {

constexpr double kCellsPerNeighbourhood = 24;

/// `count` of the n rows, ascending, the same on every call.
std::vector<Row> choose_anchors(std::size_t n, std::size_t count) {
  Random random(n, count);
  std::vector<Row> anchors;
  anchors.reserve(count);
  for (std::size_t row = 0; anchors.size() < count; ++row) {
    if (random.below(n - row) < count - anchors.size()) anchors.push_back(static_cast<Row>(row));
  }
  return anchors;
}

struct Neighbours {
  std::vector<double> distances;
  std::vector<Row> rows;

  Neighbours(const NeighbourIndex& index, PointView queries, std::size_t k, Team& team)
      : distances(queries.n * k), rows(queries.n * k) {
    index.query(queries, k, distances.data(), rows.data(), team);
  }
};

/// For each anchor, the radius of a ball around it that holds about sqrt(n) points.
std::vector<double> crowding_radii(const NeighbourIndex& index, PointView anchors,
                                   const std::vector<Row>& cell_of, Team& team) {
  const std::size_t n = cell_of.size();
  const double share = static_cast<double>(anchors.n) / static_cast<double>(n);
  const std::size_t k = std::min(
      anchors.n,
      1 + static_cast<std::size_t>(std::lround(std::sqrt(static_cast<double>(n)) * share)));
  const Neighbours near(index, anchors, k, team);
  std::vector<double> populations(anchors.n);
  for (const Row cell : cell_of) ++populations[static_cast<std::size_t>(cell)];

  // The distance to the k-th anchor is noisy, but the cells' populations say how far off it is.
  std::vector<double> radii(anchors.n);
  for (std::size_t anchor = 0; anchor < anchors.n; ++anchor) {
    double held = 0;
    for (std::size_t i = anchor * k; i < (anchor + 1) * k; ++i) {
      held += populations[static_cast<std::size_t>(near.rows[i])];
    }
    const double expected = static_cast<double>(k) / share;
    const double correction =
        std::pow(expected / std::max(held, 1.0), 1 / static_cast<double>(anchors.d));
    radii[anchor] = near.distances[anchor * k + k - 1] * (anchors.n < n ? correction : 1);
  }
  return radii;
}

}  // namespace

std::vector<double> gather_rows(PointView points, const std::vector<Row>& rows) {
  std::vector<double> values(rows.size() * points.d);
  double* next = values.data();
  for (const Row row : rows) {
    next = std::copy_n(points.data + static_cast<std::size_t>(row) * points.d, points.d, next);
  }
  return values;
}

std::vector<Row> densest_rows(PointView points, std::size_t k, Team& team) {
  const std::size_t n = points.n;
  std::vector<Row> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  if (k == n) return rows;

  const auto wanted =
      static_cast<std::size_t>(kCellsPerNeighbourhood * std::sqrt(static_cast<double>(n)));
  const std::vector<double> anchor_values =
      gather_rows(points, choose_anchors(n, std::min(n, wanted)));
  const PointView anchors{anchor_values.data(), anchor_values.size() / points.d, points.d};
  const NeighbourIndex index(anchors);
  const Neighbours home(index, points, 1, team);
  const std::vector<double> radii = crowding_radii(index, anchors, home.rows, team);

  // A far-out point belongs to some cell too, but is no denser than its distance from it allows.
  std::vector<std::pair<double, double>> sparseness(n);
  for (std::size_t row = 0; row < n; ++row) {
    const double distance = home.distances[row];
    sparseness[row] = {std::max(radii[static_cast<std::size_t>(home.rows[row])], distance),
                       distance};
  }
  std::vector<std::pair<double, double>> ranked = sparseness;
  const auto last_kept = ranked.begin() + static_cast<std::ptrdiff_t>(k - 1);
  std::nth_element(ranked.begin(), last_kept, ranked.end());
  std::ptrdiff_t ties_kept = std::count(ranked.begin(), last_kept + 1, *last_kept);
  rows.clear();
  for (std::size_t row = 0; row < n; ++row) {
    if (sparseness[row] < *last_kept || (sparseness[row] == *last_kept && ties_kept-- > 0)) {
      rows.push_back(static_cast<Row>(row));
    }
  }
  return rows;
}

}  // namespace entrospan::detail
