// Neighbours by walking the KD-tree: the engine for data of low intrinsic dimension.
#pragma once

#include <cstddef>

#include "emst/dense_source.hpp"
#include "emst/neighbour_source.hpp"
#include "neighbours/kd_tree.hpp"
#include "support/buffer.hpp"

namespace entrospan::detail {

class TreeSource final : public NeighbourSource {
 public:
  explicit TreeSource(const KdTree& tree) : tree_(tree) {}

  /// Call after each build of the tree.
  void prepare(const Team& team);

  /// In many dimensions, boxes can find a point's own neighbours and yet be of no use between
  /// clusters. A search that costs too much then goes to `dense`, until the next prepare().
  void fall_back_on(DenseSource& dense, Team& team);

  void start_listing(Team& /*team*/) override {}
  std::size_t list(std::size_t group, Span span, LeafLists& lists, std::size_t worker) override;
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
  DenseSource* fallback_ = nullptr;
  const Index* components_ = nullptr;
  Buffer<Index> labels_;  // per node: its one component, or kNoIndex
  WalkScratch scratch_;
};

}  // namespace entrospan::detail
