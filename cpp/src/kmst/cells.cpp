// A fixed grid fails on far-out points and in many dimensions. Our cells are those of a random
// subset of the points, the anchors, so they are small where the data is dense and never empty.
#include "kmst/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/layout.hpp"
#include "support/random.hpp"
#include "support/rows.hpp"

namespace entrospan::detail {
namespace {

constexpr double kCellsPerNeighbourhood = kMostRanks - 1;

/// `count` of the n rows, ascending, the same on every call.
void choose_anchors(std::size_t n, std::size_t count, std::vector<Row>& anchors) {
  Random random(n, count);
  anchors.clear();
  for (std::size_t row = 0; anchors.size() < count; ++row) {
    if (random.below(n - row) < count - anchors.size()) anchors.push_back(static_cast<Row>(row));
  }
}

}  // namespace

const std::vector<Row>& Trimmer::densest_rows(PointView points, std::size_t k, Search search,
                                              Team& team) {
  rows_.resize(points.n);
  std::iota(rows_.begin(), rows_.end(), 0);
  if (k == points.n) return rows_;

  measure_sparseness(points, k, search, team);
  ranked_ = sparseness_;
  const auto last_kept = ranked_.begin() + static_cast<std::ptrdiff_t>(k - 1);
  std::nth_element(ranked_.begin(), last_kept, ranked_.end());
  std::ptrdiff_t ties_kept = std::count(ranked_.begin(), last_kept + 1, *last_kept);
  rows_.clear();
  for (std::size_t row = 0; row < points.n; ++row) {
    if (sparseness_[row] < *last_kept || (sparseness_[row] == *last_kept && ties_kept-- > 0)) {
      rows_.push_back(static_cast<Row>(row));
    }
  }
  return rows_;
}

/// A point's sparseness is the radius of a ball around its anchor that holds about sqrt(n) points.
void Trimmer::measure_sparseness(PointView points, std::size_t kept, Search search, Team& team) {
  const double root = std::sqrt(static_cast<double>(points.n));
  const auto count = std::min(points.n, static_cast<std::size_t>(kCellsPerNeighbourhood * root));
  const double share = static_cast<double>(count) / static_cast<double>(points.n);
  const std::size_t k = std::min(count, 1 + static_cast<std::size_t>(std::lround(root * share)));
  if (count == points.n) {
    cells_.survey_near_cut(points, k, kept);
  } else {
    choose_anchors(points.n, count, rows_);
    anchors_.resize(count * points.d);
    gather_rows(points, rows_, anchors_.data());
    cells_.survey(points, {anchors_.data(), count, points.d}, k, search, team);
  }

  // The distance to the k-th anchor is noisy, but the cells' populations say how far off it is.
  for (std::size_t anchor = 0; anchor < count && count < points.n; ++anchor) {
    const double shortfall =
        static_cast<double>(k) / share / std::max(cells_.populations[anchor], 1.0);
    cells_.radii[anchor] *= std::pow(shortfall, 1 / static_cast<double>(points.d));
  }
  // A far-out point belongs to some cell too, but is no denser than its distance from it allows.
  sparseness_.resize(points.n);
  for (std::size_t row = 0; row < points.n; ++row) {
    const double distance = cells_.home_distances[row];
    const double radius = cells_.radii[static_cast<std::size_t>(cells_.homes[row])];
    sparseness_[row] = {std::max(radius, distance), distance};
  }
}

}  // namespace entrospan::detail
