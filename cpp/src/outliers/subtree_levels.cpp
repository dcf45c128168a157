#include "outliers/subtree_levels.hpp"

#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "support/disjoint_sets.hpp"

namespace entrospan::detail {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

/// The forest of Kruskal's algorithm, which notes the level at which each point's tree gets large.
/// Only the trees that are still small are tracked. Each keeps its points in a ring.
class GrowingForest {
 public:
  GrowingForest(std::vector<double> weights, double large)
      : sets_(weights.size()),
        next_(weights.size()),
        levels_(weights.size(), kNever),
        weights_(std::move(weights)),
        large_(large) {
    std::iota(next_.begin(), next_.end(), 0);
    for (Index point = 0; point < next_.size(); ++point) {
      if (weights_[point] >= large_) levels_[point] = 0;
    }
  }

  void join(Index a, Index b, double level) {
    if (is_large(a) || is_large(b)) {
      settle(a, level);
      settle(b, level);
      return;
    }
    const Index first = sets_.find(a);
    const Index second = sets_.find(b);
    if (first == second) return;
    const double weight = weights_[first] + weights_[second];
    weights_[sets_.unite(first, second)] = weight;
    std::swap(next_[a], next_[b]);
    if (weight >= large_) settle(a, level);
  }

  std::vector<double> levels() && { return std::move(levels_); }

 private:
  [[nodiscard]] bool is_large(Index point) const { return levels_[point] < kNever; }

  void settle(Index point, double level) {
    if (is_large(point)) return;
    Index member = point;
    do {
      levels_[member] = level;
      member = next_[member];
    } while (member != point);
  }

  DisjointSets sets_;
  std::vector<Index> next_;
  std::vector<double> levels_;
  std::vector<double> weights_;  // of each small tree, at its root
  double large_;
};

}  // namespace

std::vector<double> subtree_levels(const NeighbourGraph& graph, const double* costs,
                                   const Row* order, std::size_t size) {
  GrowingForest forest(std::vector<double>(graph.n, 1), static_cast<double>(size));
  std::vector<bool> has_arrived(graph.n);
  for (std::size_t step = 0; step < graph.n; ++step) {
    const auto point = static_cast<Index>(order[step]);
    for (std::size_t link = 0; link < graph.links; ++link) {
      const auto neighbour = static_cast<Index>(graph.lists[point * graph.stride + link]);
      if (has_arrived[neighbour]) forest.join(point, neighbour, costs[point]);
    }
    has_arrived[point] = true;
  }
  return std::move(forest).levels();
}

std::vector<double> join_levels(const Row* ends, const double* lengths, std::vector<double> weights,
                                double bulk) {
  const std::size_t n = weights.size();
  GrowingForest forest(std::move(weights), bulk);
  for (std::size_t edge = 0; edge + 1 < n; ++edge, ends += 2) {
    forest.join(static_cast<Index>(ends[0]), static_cast<Index>(ends[1]), lengths[edge]);
  }
  return std::move(forest).levels();
}

}  // namespace entrospan::detail
