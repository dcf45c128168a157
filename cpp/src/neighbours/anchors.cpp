#include "neighbours/anchors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/kernels.hpp"
#include "neighbours/index.hpp"
#include "support/rows.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kMostForAllPairs = 8192;  // points; the two searches are level about here
constexpr std::size_t kWidestVector = 8;
constexpr std::size_t kQueriesPerTask = 1024;

Columns transposed(PointView points, Buffer<double>& columns) {
  const std::size_t stride = divide_rounding_up(points.n, kWidestVector) * kWidestVector;
  std::fill_n(columns.reserve(points.d * stride), points.d * stride, 0.0);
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
  populations.resize(anchors.n + kWidestVector);
  if (search == Search::kAllPairs || points.n <= kMostForAllPairs) {
    survey_all_pairs(points, anchors, k, team);
  } else {
    survey_by_index(points, anchors, k, team);
  }
}

void AnchorCells::survey_all_pairs(PointView points, PointView anchors, std::size_t k, Team& team) {
  const Kernels& kernel = kernels();
  Columns queries = transposed(points, columns_);
  double* const nearest = nearest_.reserve(queries.stride);
  team.run_ranges(points.n, kQueriesPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    kernel.nearest_points(queries, span_of(begin, end), anchors, home_distances.data(), nearest);
  });
  std::transform(nearest, nearest + points.n, homes.begin(),
                 [](double row) { return static_cast<Row>(row); });
  take_roots(home_distances);
  count_residents(anchors.n);

  queries = transposed(anchors, columns_);
  team.run_ranges(anchors.n, kQueriesPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    const Span span = span_of(begin, end);
    kernel.kth_squares(queries, span, anchors, k, radii.data());
    kernel.weigh_within(queries, span, radii.data(), anchors, residents_.data(),
                        populations.data());
  });
  take_roots(radii);
}

// Quickselect. Counting the points within one radius costs a tenth of finding a k-th neighbour.
void AnchorCells::survey_near_cut(PointView points, std::size_t k, std::size_t wanted) {
  homes.resize(points.n);
  std::iota(homes.begin(), homes.end(), 0);
  open_ = homes;
  home_distances.assign(points.n, 0);
  radii.assign(points.n, 0);
  residents_.assign(points.n, 1);
  populations.resize(points.n + kWidestVector);
  gathered_.resize(points.n * points.d);
  double* const squares = nearest_.reserve(points.n + kWidestVector);
  for (std::size_t before = 0;;) {
    const std::size_t count = open_.size();
    gather_rows(points, open_, gathered_.data());
    const Columns queries = transposed({gathered_.data(), count, points.d}, columns_);
    const bool is_last = count <= 2 * kWidestVector || count == std::exchange(before, count);
    kernels().kth_squares(queries, span_of(0, is_last ? count : kWidestVector), points, k, squares);
    if (is_last) break;

    // Aim a little towards the middle, so that the cut is likely to be in the smaller part.
    std::sort(squares, squares + kWidestVector);
    const double pivot = squares[1 + (kWidestVector - 2) * wanted / (count + 1)];
    std::fill_n(squares, queries.stride, pivot);
    kernels().weigh_within(queries, span_of(0, count), squares, points, residents_.data(),
                           populations.data());
    const auto is_dense = [k](double population) { return population >= static_cast<double>(k); };
    const auto dense = static_cast<std::size_t>(
        std::count_if(populations.data(), populations.data() + count, is_dense));
    const bool cut_is_among_dense = dense >= wanted;
    wanted -= cut_is_among_dense ? 0 : dense;
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_inside = is_dense(populations[i]);
      radii[static_cast<std::size_t>(open_[i])] =
          is_inside ? 0 : std::numeric_limits<double>::infinity();
      open_[left] = open_[i];
      left += is_inside == cut_is_among_dense;
    }
    open_.resize(left);
  }
  for (std::size_t i = 0; i < open_.size(); ++i) {
    radii[static_cast<std::size_t>(open_[i])] = std::sqrt(squares[i]);
  }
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
