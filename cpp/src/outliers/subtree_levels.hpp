// The level at which each point first belongs to a sizeable subtree.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"

namespace entrospan::detail {

/// Each point links to the first `links` entries of its list. Lists are `stride` apart.
struct NeighbourGraph {
  const Row* lists;
  std::size_t n;
  std::size_t stride;
  std::size_t links;
};

/// Kruskal's algorithm, with the points arriving in `order` and linking to those already there.
/// A point's level is the cost of the arrival that brings its tree to `size` >= 2 points, or
/// infinity if none does. `order` must be a permutation, and the lists must hold valid rows.
std::vector<double> subtree_levels(const NeighbourGraph& graph, const double* costs,
                                   const Row* order, std::size_t size);

/// Each point's single-linkage distance from the bulk: the longest edge that it needs to reach a
/// subtree whose points weigh `bulk` in all. `ends` holds the pairs of a spanning tree of the
/// weighted points, by ascending `lengths`.
std::vector<double> join_levels(const Row* ends, const double* lengths, std::vector<double> weights,
                                double bulk);

}  // namespace entrospan::detail
