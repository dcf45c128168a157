#include "neighbours/anchors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "neighbours/index.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kMostForAllPairs = 8192;  // points; the two searches are level about here
constexpr std::size_t kWidestVector = 8;
constexpr std::size_t kQueriesPerTask = 1024;

Columns transposed(PointView points, std::vector<double>& columns) {
  const std::size_t stride = divide_rounding_up(points.n, kWidestVector) * kWidestVector;
  columns.resize(points.d * stride);
  for (std::size_t i = 0; i < points.n; ++i) {
    for (std::size_t j = 0; j < points.d; ++j) {
      columns[j * stride + i] = points.data[i * points.d + j];
    }
  }
  return {columns.data(), stride, points.d};
}

Span span_of(std::size_t begin, std::size_t end) {
  return {static_cast<Index>(begin), static_cast<Index>(end)};
}

void take_roots(std::vector<double>& squares) {
  for (double& square : squares) square = std::sqrt(square);
}

}  // namespace

void AnchorCells::survey(PointView points, PointView anchors, std::size_t k, Search search,
                         Team& team) {
  homes.resize(points.n);
  home_distances.assign(points.n + kWidestVector, 0);
  radii.resize(anchors.n + kWidestVector);
  populations.assign(anchors.n + kWidestVector, static_cast<double>(k));
  if (search == Search::kAllPairs || points.n <= kMostForAllPairs) {
    survey_all_pairs(points, anchors, k, team);
  } else {
    survey_by_index(points, anchors, k, team);
  }
}

void AnchorCells::survey_all_pairs(PointView points, PointView anchors, std::size_t k, Team& team) {
  const Kernels& kernel = kernels();
  const bool all_are_anchors = anchors.n == points.n;
  if (all_are_anchors) {
    std::iota(homes.begin(), homes.end(), 0);
  } else {
    const Columns queries = transposed(points, columns_);
    scratch_.resize(queries.stride);
    team.run_ranges(points.n, kQueriesPerTask,
                    [&](std::size_t begin, std::size_t end, std::size_t) {
                      kernel.nearest_points(queries, span_of(begin, end), anchors,
                                            home_distances.data(), scratch_.data());
                    });
    std::transform(scratch_.data(), scratch_.data() + points.n, homes.begin(),
                   [](double row) { return static_cast<Row>(row); });
    take_roots(home_distances);
    count_residents(anchors.n);
  }

  const Columns queries = transposed(anchors, columns_);
  scratch_.resize(divide_rounding_up(anchors.n, kQueriesPerTask) * k * kWidestVector);
  team.run_ranges(anchors.n, kQueriesPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    const Span span = span_of(begin, end);
    double* const lists = &scratch_[begin / kQueriesPerTask * k * kWidestVector];
    kernel.kth_squares(queries, span, anchors, k, lists, radii.data());
    if (all_are_anchors) return;
    kernel.weigh_within(queries, span, radii.data(), anchors, residents_.data(),
                        populations.data());
  });
  take_roots(radii);
}

void AnchorCells::survey_by_index(PointView points, PointView anchors, std::size_t k, Team& team) {
  const NeighbourIndex index(anchors);
  index.query(points, 1, home_distances.data(), homes.data(), team);
  count_residents(anchors.n);
  std::vector<double> distances(anchors.n * k);
  std::vector<Row> rows(distances.size());
  index.query(anchors, k, distances.data(), rows.data(), team);
  for (std::size_t anchor = 0; anchor < anchors.n; ++anchor) {
    radii[anchor] = distances[anchor * k + k - 1];
    populations[anchor] = 0;
    for (std::size_t i = anchor * k; i < (anchor + 1) * k; ++i) {
      populations[anchor] += residents_[static_cast<std::size_t>(rows[i])];
    }
  }
}

void AnchorCells::count_residents(std::size_t anchors) {
  residents_.assign(anchors, 0);
  for (const Row home : homes) ++residents_[static_cast<std::size_t>(home)];
}

}  // namespace entrospan::detail
