// Neighbours by walking the KD-tree: the engine for data of low intrinsic dimension.
#pragma once

#include <cstddef>

#include "buffer.hpp"
#include "emst/kd_tree.hpp"
#include "emst/neighbour_source.hpp"

namespace entrospan::detail {

class TreeSource final : public NeighbourSource {
 public:
  explicit TreeSource(const KdTree& tree) : tree_(tree) {}

  /// Call after each build of the tree.
  void prepare(const Team& team);

  /// Lists one leaf's neighbours, and returns the work done, in scans of a leaf by one point.
  std::size_t list_leaf(std::size_t group, NeighbourLists lists, std::size_t worker);

  void list_neighbours(NeighbourLists lists, Team& team) override;
  [[nodiscard]] std::size_t group_count() const override { return tree_.leaves().size(); }
  [[nodiscard]] Span group(std::size_t number) const override {
    return tree_.nodes()[tree_.leaves()[number]].points;
  }
  void start_round(const Index* components, Team& team) override;
  [[nodiscard]] Index sole_component(std::size_t group) const override {
    return labels_[tree_.leaves()[group]];
  }
  void search(std::size_t group, Queries& queries, std::size_t worker) override;

 private:
  const KdTree& tree_;
  const Index* components_ = nullptr;
  Buffer<Index> labels_;  // per node: its one component, or kNoIndex
  Buffer<double> scratch_;
  std::size_t scratch_stride_ = 0;
};

}  // namespace entrospan::detail
