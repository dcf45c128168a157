#include "estimators/neighbour_counts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "support/validation.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kMaxRank = 12;
constexpr std::size_t kBatch = 8;  // binary searches that run side by side

using LeafSquares = std::array<double, kLeafSize>;

/// One point of a tree, whose first `split` axes are one variable and the rest another.
class Centre {
 public:
  Centre(const KdTree& tree, Index leaf, Index point, std::size_t split)
      : tree_(tree.view()), leaf_(leaf), point_(point), split_(split) {}

  /// Calls visit(squares, count) on each leaf that is nearer than `reach`, which it may lower.
  template <class Visit>
  void walk(const double& reach, const Visit& visit) const {
    descend(leaf_, reach, visit);
    for (Index node = leaf_; node != 0; node = tree_.nodes[node].parent) {
      const Index first = tree_.nodes[tree_.nodes[node].parent].first_child;
      descend(node == first ? first + 1 : first, reach, visit);
    }
  }

 private:
  [[nodiscard]] const double* column(std::size_t axis) const {
    return tree_.points.values + axis * tree_.points.stride;
  }

  [[nodiscard]] double square_to_box(Index node, std::size_t begin, std::size_t end) const {
    const double* low = tree_.boxes + 2 * tree_.points.d * node;
    const double* high = low + tree_.points.d;
    double square = 0;
    for (std::size_t axis = begin; axis < end; ++axis) {
      const double value = column(axis)[point_];
      const double gap = value - std::min(std::max(value, low[axis]), high[axis]);
      square += gap * gap;
    }
    return square;
  }

  void measure(Span span, std::size_t begin, std::size_t end, LeafSquares& squares) const {
    for (std::size_t axis = begin; axis < end; ++axis) {
      const double value = column(axis)[point_];
      const double* others = column(axis) + span.begin;
      for (std::size_t i = 0; i < size_of(span); ++i) {
        const double gap = others[i] - value;
        squares[i] = axis == begin ? gap * gap : squares[i] + gap * gap;
      }
    }
  }

  template <class Visit>
  void descend(Index index, const double& reach, const Visit& visit) const {
    const std::size_t d = tree_.points.d;
    if (std::max(square_to_box(index, 0, split_), square_to_box(index, split_, d)) >= reach) return;
    const Node& node = tree_.nodes[index];
    if (node.first_child != 0) {
      const double boundary = tree_.boxes[2 * d * (node.first_child + 1) + node.axis];
      const Index nearer = column(node.axis)[point_] < boundary ? 0 : 1;
      descend(node.first_child + nearer, reach, visit);
      descend(node.first_child + 1 - nearer, reach, visit);
      return;
    }
    const std::size_t count = size_of(node.points);
    LeafSquares squares;  // NOLINT(*-member-init): measure() fills what is read
    measure(node.points, 0, split_, squares);
    if (split_ < d) {
      LeafSquares others;  // NOLINT(*-member-init)
      measure(node.points, split_, d, others);
      for (std::size_t i = 0; i < count; ++i) squares[i] = std::max(squares[i], others[i]);
    }
    visit(squares, count);
  }

  TreeView tree_;
  Index leaf_;
  Index point_;
  std::size_t split_;
};

/// Calls body(centre, row / stride) for every row that is a multiple of `stride`.
template <class Body>
void for_each_centre(const KdTree& tree, std::size_t split, std::size_t stride, Team& team,
                     const Body& body) {
  team.run_ranges(tree.leaves().size(), 4, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) {
      const Index leaf = tree.leaves()[i];
      const Span span = tree.nodes()[leaf].points;
      for (Index point = span.begin; point < span.end; ++point) {
        const std::size_t row = tree.row_of(point);
        if (row % stride == 0) body(Centre(tree, leaf, point, split), row / stride);
      }
    }
  });
}

/// Returns the least squared distances in order, from the centre's own 0 up to `rank`.
std::array<double, kMaxRank + 1> nearest(const Centre& centre, std::size_t rank) {
  std::array<double, kMaxRank + 1> least{};
  least.fill(std::numeric_limits<double>::infinity());
  // Neither step has a branch, because it would be mispredicted.
  centre.walk(least[rank], [&](LeafSquares& squares, std::size_t count) {
    std::size_t nearer = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double square = squares[nearer] = squares[i];
      nearer += square < least[rank];
    }
    for (std::size_t i = 0; i < nearer; ++i) {
      for (std::size_t j = kMaxRank; j > 0; --j) {
        least[j] = std::min(least[j], std::max(least[j - 1], squares[i]));
      }
      least[0] = std::min(least[0], squares[i]);
    }
  });
  return least;
}

/// Counts the `sorted` values inside a batch of intervals, by the arithmetic that gave their radii.
std::array<Row, kBatch> count_on_line(const std::vector<double>& sorted,
                                      const std::array<double, kBatch>& centres,
                                      const std::array<double, kBatch>& squares) {
  const auto signed_square = [&](std::size_t place, std::size_t ball) {
    const double gap = sorted[place] - centres[ball];
    return gap * std::abs(gap);
  };
  // The last place below each interval, and the last one in it. sorted[0] is below them all.
  std::array<std::size_t, kBatch> below{};
  std::array<std::size_t, kBatch> last{};
  for (std::size_t left = sorted.size(); left > 1; left -= left / 2) {
    const std::size_t half = left / 2;
    for (std::size_t ball = 0; ball < kBatch; ++ball) {
      below[ball] += half * (signed_square(below[ball] + half, ball) <= -squares[ball]);
      last[ball] += half * (signed_square(last[ball] + half, ball) < squares[ball]);
    }
  }
  std::array<Row, kBatch> counts{};
  for (std::size_t ball = 0; ball < kBatch; ++ball) {
    counts[ball] = static_cast<Row>(std::max(last[ball], below[ball]) - below[ball]);
  }
  return counts;
}

}  // namespace

Margin::Margin(PointView points, Team& team)
    : d_(points.d), values_(points.data, points.data + points.n * points.d) {
  require_shape(points);
  require_finite(points);
  if (d_ > 1) {
    tree_.build(points, team);
    return;
  }
  sorted_ = values_;
  sorted_.push_back(-std::numeric_limits<double>::infinity());
  std::sort(sorted_.begin(), sorted_.end());
}

void Margin::count(const Balls& balls, Row* counts, Team& team) const {
  const std::size_t per_row = balls.ranks.size();
  const std::vector<double>& radii = balls.squared_radii;
  if (d_ == 1) {
    team.run_ranges(
        radii.size(), 512 * kBatch, [&](std::size_t begin, std::size_t end, std::size_t) {
          for (; begin < end; begin += kBatch) {
            const std::size_t size = std::min(kBatch, end - begin);
            std::array<double, kBatch> centres{};
            std::array<double, kBatch> squares{};
            for (std::size_t i = 0; i < size; ++i) {
              centres[i] = values_[(begin + i) / per_row * balls.stride];
              squares[i] = radii[begin + i];
            }
            std::copy_n(count_on_line(sorted_, centres, squares).begin(), size, counts + begin);
          }
        });
    return;
  }
  for_each_centre(tree_, d_, balls.stride, team, [&](const Centre& centre, std::size_t query) {
    const double* own = radii.data() + query * per_row;
    Row* inside = counts + query * per_row;
    std::fill_n(inside, per_row, 0);
    centre.walk(
        *std::max_element(own, own + per_row), [&](const LeafSquares& squares, std::size_t size) {
          for (std::size_t ball = 0; ball < per_row; ++ball) {
            inside[ball] += std::count_if(squares.data(), squares.data() + size,
                                          [&](double square) { return square < own[ball]; });
          }
        });
  });
}

Balls joint_balls(const Margin& x, const Margin& y, std::vector<std::size_t> ranks,
                  std::size_t stride, Team& team) {
  const PointView first = x.points();
  const PointView second = y.points();
  const std::size_t n = first.n;
  const std::size_t d = first.d + second.d;
  if (second.n != n || ranks.empty()) throw std::invalid_argument("expected pairs and ranks");
  require_count("stride", stride, 1, n);
  for (const std::size_t k : ranks) require_count("k", k, 1, std::min(kMaxRank, n - 1));
  std::vector<double> pairs(n * d);
  for (std::size_t row = 0; row < n; ++row) {
    double* rest = std::copy_n(first.data + row * first.d, first.d, pairs.data() + row * d);
    std::copy_n(second.data + row * second.d, second.d, rest);
  }
  KdTree tree;
  tree.build({pairs.data(), n, d}, team);
  const std::size_t farthest = *std::max_element(ranks.begin(), ranks.end());
  std::vector<double> radii(divide_rounding_up(n, stride) * ranks.size());
  for_each_centre(tree, first.d, stride, team, [&](const Centre& centre, std::size_t query) {
    const auto least = nearest(centre, farthest);
    std::transform(ranks.begin(), ranks.end(), radii.data() + query * ranks.size(),
                   [&](std::size_t k) { return least[k]; });
  });
  return {std::move(ranks), stride, std::move(radii)};
}

}  // namespace entrospan::detail
