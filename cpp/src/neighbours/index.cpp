#include "neighbours/index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

// A private name, so that a program may embed another version of nanoflann beside ours.
#define nanoflann entrospan_nanoflann  // NOLINT(readability-identifier-naming)
#include <nanoflann.hpp>
#undef nanoflann

#include "kernels/kernels.hpp"
#include "support/validation.hpp"

namespace entrospan::detail {
namespace {

namespace flann = entrospan_nanoflann;

/// The points, times a power of two that keeps their squared distances in range.
struct Cloud {
  std::vector<double> values;
  std::size_t d;
  double scale;

  explicit Cloud(PointView points)
      : values(points.data, points.data + points.n * points.d), d(points.d) {
    const double largest = kernels().magnitude_range(values.data(), values.size()).high;
    const bool ordinary = largest == 0 || (largest > 0x1p-100 && largest < 0x1p400);
    scale = ordinary ? 1 : std::ldexp(1.0, std::min(400 - std::ilogb(largest), 1000));
    for (double& value : values) value *= scale;
  }

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return values.size() / d; }
  [[nodiscard]] double kdtree_get_pt(std::size_t row, std::size_t axis) const {
    return values[row * d + axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

/// The k nearest so far. Unlike nanoflann's own, it ends the search once all are at distance 0,
/// which keeps a query among many copies from visiting them all.
class Nearest {
 public:
  Nearest(std::size_t k, double* squares, Row* rows) : k_(k), squares_(squares), rows_(rows) {
    std::fill_n(squares, k, std::numeric_limits<double>::infinity());
    std::fill_n(rows, k, 0);
  }

  // NOLINTBEGIN(readability-identifier-naming): nanoflann uses these
  using DistanceType = double;
  using IndexType = Index;
  bool addPoint(double square, Index row) {
    if (square < worstDist()) {
      std::size_t rank = k_ - 1;
      for (; rank > 0 && square < squares_[rank - 1]; --rank) {
        squares_[rank] = squares_[rank - 1];
        rows_[rank] = rows_[rank - 1];
      }
      squares_[rank] = square;
      rows_[rank] = row;
    }
    return worstDist() > 0;
  }
  [[nodiscard]] double worstDist() const { return squares_[k_ - 1]; }
  // NOLINTEND(readability-identifier-naming)
  [[nodiscard]] static bool full() { return true; }
  static void sort() {}

 private:
  std::size_t k_;
  double* squares_;
  Row* rows_;
};

}  // namespace

struct NeighbourIndex::Implementation {
  using Metric = flann::L2_Simple_Adaptor<double, Cloud, double, Index>;
  Cloud cloud;
  flann::KDTreeSingleIndexAdaptor<Metric, Cloud, -1, Index> tree;

  explicit Implementation(PointView points)
      : cloud(points), tree(static_cast<int>(points.d), cloud, {/*leaf_max_size=*/16}) {}
};

NeighbourIndex::NeighbourIndex(PointView points) {
  const IeeeArithmetic arithmetic;
  require_shape(points);
  require_finite(points);
  implementation_ = std::make_unique<Implementation>(points);
}

NeighbourIndex::NeighbourIndex(NeighbourIndex&&) noexcept = default;
NeighbourIndex& NeighbourIndex::operator=(NeighbourIndex&&) noexcept = default;
NeighbourIndex::~NeighbourIndex() = default;

std::size_t NeighbourIndex::size() const { return implementation_->cloud.kdtree_get_point_count(); }

std::size_t NeighbourIndex::dimension() const { return implementation_->cloud.d; }

void NeighbourIndex::copy_points(double* values) const {
  const IeeeArithmetic arithmetic;
  const Cloud& cloud = implementation_->cloud;
  std::transform(cloud.values.begin(), cloud.values.end(), values,
                 [&](double value) { return value / cloud.scale; });
}

void NeighbourIndex::query(PointView queries, std::size_t k, double* distances, Row* rows,
                           Team& team) const {
  const std::size_t d = dimension();
  const double scale = implementation_->cloud.scale;
  if (queries.d != d) {
    throw std::invalid_argument("expected " + std::to_string(d) + " columns, got " +
                                std::to_string(queries.d));
  }
  require_kept_count(static_cast<std::int64_t>(k), size());
  require_finite(queries);
  // In many dimensions a query may read every point, and tasks must stay short enough to cancel.
  const std::size_t grain =
      d <= 8 ? 256 : std::clamp<std::size_t>((1U << 26U) / (size() * d), 1, 256);
  team.run_ranges(queries.n, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::vector<double> point(d);
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t axis = 0; axis < d; ++axis) point[axis] = queries.data[i * d + axis] * scale;
      Nearest nearest(k, distances + i * k, rows + i * k);
      implementation_->tree.findNeighbors(nearest, point.data(), {});
    }
    std::transform(distances + begin * k, distances + end * k, distances + begin * k,
                   [&](double square) { return std::sqrt(square) / scale; });
  });
}

}  // namespace entrospan::detail
