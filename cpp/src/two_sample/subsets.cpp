#include "two_sample/subsets.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "support/random.hpp"

namespace entrospan::detail {

void draw_subsets(std::size_t units, std::size_t size, std::size_t count, std::uint64_t seed,
                  std::int64_t* members) {
  std::vector<std::int64_t> order(units);
  std::iota(order.begin(), order.end(), 0);
  Random random(seed, 0);
  for (std::size_t subset = 0; subset < count; ++subset) {
    // The first steps of a Fisher-Yates shuffle, which may start from any order.
    for (std::size_t i = 0; i < size; ++i) {
      std::swap(order[i], order[i + random.below(units - i)]);
      members[subset * size + i] = order[i];
    }
  }
}

void weigh_edges_within(const WeightedGraph& graph, const Subsets& subsets, std::int64_t* totals) {
  std::vector<std::uint8_t> marks(graph.units);
  for (std::size_t subset = 0; subset < subsets.count; ++subset) {
    for (std::size_t i = 0; i < subsets.size; ++i) marks[subsets.member(subset, i)] = 1;
    std::int64_t total = 0;
    for (std::size_t i = 0; i < subsets.size; ++i) {
      const std::size_t unit = subsets.member(subset, i);
      for (std::int64_t edge = graph.starts[unit]; edge < graph.starts[unit + 1]; ++edge) {
        total += graph.weights[edge] * marks[static_cast<std::size_t>(graph.ends[edge])];
      }
    }
    totals[subset] = total;
    for (std::size_t i = 0; i < subsets.size; ++i) marks[subsets.member(subset, i)] = 0;
  }
}

}  // namespace entrospan::detail
