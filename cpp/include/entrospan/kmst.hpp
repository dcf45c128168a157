// Pruned trees: short trees on k of the n points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "entrospan/emst.hpp"
#include "entrospan/execution.hpp"
#include "entrospan/points.hpp"

namespace entrospan {

enum class KmstMethod : std::uint8_t {
  kShortest,  ///< the shortest subtree of the full tree that can be found at about that tree's cost
  kCells,     ///< the tree of the k points in the densest cells: the one to estimate entropy from
};

struct KmstOptions {
  double power = 1.0;  ///< edges count as length^power
  KmstMethod method = KmstMethod::kShortest;
};

/// Nested subtrees of the minimal spanning tree, one for every k.
struct PruningPath {
  std::vector<Row> order;             ///< core first: tree(k) spans the first k of these rows
  std::vector<Row> ranks;             ///< each row's position in `order`
  std::vector<double> total_lengths;  ///< entry k - 1 is tree(k).total_length(power)
  SpanningTree full_tree;

  [[nodiscard]] SpanningTree tree(std::size_t k) const;
};

/// A short tree on k points, 1 <= k <= n. Finding the very shortest is NP-hard.
SpanningTree kmst(PointView points, std::size_t k, const KmstOptions& options = {},
                  const Execution& execution = {});

/// The order in which to keep points so that the tree is short at every size. O(n log n).
PruningPath pruning_path(PointView points, double power = 1.0, const Execution& execution = {});

/// Each window's kmst(window, k, options).total_length(options.power); without k, its full tree's.
std::vector<double> tree_lengths(WindowsView windows, std::optional<std::size_t> k = std::nullopt,
                                 const KmstOptions& options = {}, const Execution& execution = {});

}  // namespace entrospan
