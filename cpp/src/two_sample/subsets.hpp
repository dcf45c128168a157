// Relabellings of a pool, each held as the list of the units in the smaller sample.
#pragma once

#include <cstddef>
#include <cstdint>

namespace entrospan::detail {

struct Subsets {
  const std::int64_t* members;  ///< `size` for each subset
  std::size_t count;
  std::size_t size;

  [[nodiscard]] std::size_t member(std::size_t subset, std::size_t i) const {
    return static_cast<std::size_t>(members[subset * size + i]);
  }
};

/// In compressed rows: unit i has the edges from starts[i] up to starts[i + 1].
struct WeightedGraph {
  std::size_t units;
  const std::int64_t* starts;
  const std::int64_t* ends;
  const std::int64_t* weights;
};

/// Writes `count` independent, uniformly random subsets of `size` among `units`.
void draw_subsets(std::size_t units, std::size_t size, std::size_t count, std::uint64_t seed,
                  std::int64_t* members);

/// Writes the total weight of the edges within each subset.
void weigh_edges_within(const WeightedGraph& graph, const Subsets& subsets, std::int64_t* totals);

}  // namespace entrospan::detail
