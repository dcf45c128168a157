// The components that Boruvka's algorithm merges.
#pragma once

#include <cstddef>
#include <vector>

#include "emst/edge_pool.hpp"
#include "emst/neighbour_source.hpp"
#include "kernels/layout.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// A range of points that one task handles. It owns the components whose roots lie in it, and
/// leaves what concerns other chunks for a short serial step. Chunks depend on the points alone,
/// so ties fall the same way on any number of threads.
struct alignas(64) Chunk {
  Span groups;
  Span points;
  std::size_t root_count;
  std::size_t crossing_count = 0;  // roots whose best edge leads to another chunk's component
  Index largest = kNoIndex;        // the root of its largest component
  EdgeList candidates = {};        // edges from its points that may still join two components
  EdgeList offers = {};            // edges for components that it may not write to
};

/// A component is named after one of its points, its root.
class Forest {
 public:
  /// Starts from single points. `edges` has one place for each: it holds a root's best edge so far,
  /// and keeps the edge by which that root was merged away.
  void reset(const NeighbourSource& source, SquaredEdge* edges, Team& team);

  /// Joins each component to the one at the end of its best edge, and forgets the survivors' edges.
  void merge_along_best_edges(Team& team);

  [[nodiscard]] std::size_t size() const { return chunks_.back().points.end; }
  [[nodiscard]] std::size_t component_count() const { return component_count_; }
  [[nodiscard]] const Index* components() const { return components_.data(); }
  [[nodiscard]] SquaredEdge* best_edges() const { return edges_; }
  [[nodiscard]] std::vector<Chunk>& chunks() { return chunks_; }

  /// The largest component seeks no edge, since the others will all reach it. Its best edge is
  /// marked by a negative length, which nothing improves on.
  [[nodiscard]] Index largest() const { return largest_; }

 private:
  void divide_into_chunks(const NeighbourSource& source);
  [[nodiscard]] Index target_of(Index root) const;
  Index find(Index root);
  void merge_within(Chunk& chunk);
  void merge_across_chunks();
  void relabel(Chunk& chunk);
  void rest_the_largest();

  SquaredEdge* edges_ = nullptr;
  std::size_t component_count_ = 0;
  Index largest_ = kNoIndex;
  std::vector<Chunk> chunks_;
  Buffer<Index> components_;
  Buffer<Index> parents_;
  Buffer<Index> sizes_;
  Buffer<Index> roots_;  // each chunk's own, from the start of its range
};

}  // namespace entrospan::detail
