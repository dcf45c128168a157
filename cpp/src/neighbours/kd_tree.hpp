// The spanning tree's own KD-tree: tight boxes, and leaves that are vectors of coordinates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"
#include "kernels/layout.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Holds a copy of the points in tree order. An Index here is a position in that order.
class KdTree {
 public:
  void build(PointView points, Team& team);

  /// Copies of a point would fill each other's neighbour lists. If they are common, this drops all
  /// but one of each, writes the zero-length edges (between rows) that join them, and returns how
  /// many it wrote.
  std::size_t collapse_duplicates(SquaredEdge* edges, Team& team);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] Index row_of(Index point) const { return rows_[point]; }
  /// Every node comes before its children.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  /// In the order of their points.
  [[nodiscard]] const std::vector<Index>& leaves() const { return leaves_; }
  /// The position in leaves() of the one that holds `point`.
  [[nodiscard]] std::size_t leaf_holding(std::size_t point) const;
  [[nodiscard]] TreeView view() const { return {columns_, nodes_.data(), boxes_.data()}; }

 private:
  /// A node, with what it takes to split it on any thread.
  struct Unsplit {
    Index node;
    std::size_t depth;
  };
  struct Cut {
    Index axis;
    Index middle;
  };

  void split_all(Team& team);
  void split_top(Team& team);
  void split_below(std::vector<Node>& nodes, Unsplit top, double* box, Team& team,
                   std::size_t worker);
  Cut cut(Span span, std::size_t depth, double* box);
  void graft(Index stump, const std::vector<Node>& branch);
  void list_leaves(Index node);
  void fit_boxes(Team& team);
  [[nodiscard]] bool duplicates_are_common() const;

  std::size_t size_ = 0;
  Columns columns_{};
  Buffer<double> values_;
  Buffer<Index> rows_;
  Buffer<Index> misplaced_;
  Buffer<double> boxes_;
  Buffer<double> worker_boxes_;
  std::vector<Node> nodes_;
  std::vector<Index> leaves_;
  std::vector<Unsplit> stumps_;
  std::vector<Cut> cuts_;
  std::vector<std::vector<Node>> branches_;
};

/// What each worker needs to walk a tree.
class WalkScratch {
 public:
  void prepare(std::size_t d, std::size_t workers) {
    stride_ = divide_rounding_up(d * kWalkScratchPerAxis + kWalkScratchPadding, 16) * 16;
    // Zeroed because the unused lanes of a packet are computed on, and stray subnormals are slow.
    std::fill_n(values_.reserve(workers * stride_), workers * stride_, 0.0);
  }

  [[nodiscard]] double* of(std::size_t worker) const { return &values_[worker * stride_]; }

 private:
  Buffer<double> values_;
  std::size_t stride_ = 0;
};

}  // namespace entrospan::detail
