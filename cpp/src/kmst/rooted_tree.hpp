// A spanning tree hung from one of its points.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/emst.hpp"
#include "kernels/layout.hpp"

namespace entrospan::detail {

/// Nodes are numbered so that each comes before its parent, and the root last. Most are numbered
/// just before their parent, so passes up and down the tree stay in the cache.
struct RootedTree {
  std::vector<Index> rows;
  std::vector<Index> parents;   // the root is its own
  std::vector<double> weights;  // of the edge to the parent; 0 for the root

  [[nodiscard]] Index size() const { return static_cast<Index>(rows.size()); }
  [[nodiscard]] Index root() const { return size() - 1; }
};

/// Hangs a tree on all n rows from `root`. `weights` has one entry for each edge.
RootedTree hang(const SpanningTree& tree, const std::vector<double>& weights, Index root);

/// The same tree, hung from another of its nodes.
RootedTree rehang(const RootedTree& tree, Index root);

}  // namespace entrospan::detail
