#include "outliers/subtree_levels.hpp"

#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "support/disjoint_sets.hpp"

namespace entrospan::detail {
namespace {

enum class State : std::uint8_t { absent, waiting, settled };

/// Only the trees that are still too small are tracked. Each keeps its points in a ring.
class SmallTrees {
 public:
  explicit SmallTrees(std::size_t n) : sets_(n), next_(n) {
    std::iota(next_.begin(), next_.end(), 0);
  }

  void join(Index a, Index b) {
    if (sets_.find(a) == sets_.find(b)) return;
    sets_.unite(a, b);
    std::swap(next_[a], next_[b]);
  }

  std::size_t size_of(Index point) { return sets_.size_of(point); }

  template <class Visit>
  void for_each_in_tree(Index point, const Visit& visit) const {
    Index member = point;
    do {
      visit(member);
      member = next_[member];
    } while (member != point);
  }

 private:
  DisjointSets sets_;
  std::vector<Index> next_;
};

}  // namespace

std::vector<double> subtree_levels(const NeighbourGraph& graph, const double* costs,
                                   const Row* order, std::size_t size) {
  std::vector<double> levels(graph.n, std::numeric_limits<double>::infinity());
  std::vector<State> states(graph.n, State::absent);
  SmallTrees trees(graph.n);
  for (std::size_t step = 0; step < graph.n; ++step) {
    const auto point = static_cast<Index>(order[step]);
    bool touches_large_tree = false;
    for (std::size_t link = 0; link < graph.links; ++link) {
      const auto neighbour = static_cast<Index>(graph.lists[point * graph.stride + link]);
      touches_large_tree |= states[neighbour] == State::settled;
      if (states[neighbour] == State::waiting) trees.join(point, neighbour);
    }
    states[point] = State::waiting;
    if (touches_large_tree || trees.size_of(point) >= size) {
      trees.for_each_in_tree(point, [&](Index member) {
        states[member] = State::settled;
        levels[member] = costs[point];
      });
    }
  }
  return levels;
}

}  // namespace entrospan::detail
