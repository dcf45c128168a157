// Neighbours from all pairs, filtered in float32: the engine for data that no tree can prune.
#pragma once

#include <cstddef>

#include "emst/neighbour_source.hpp"
#include "neighbours/kd_tree.hpp"
#include "support/buffer.hpp"

namespace entrospan::detail {

class DenseSource final : public NeighbourSource {
 public:
  /// Takes the tree's points, of which there must be more than kListSize, in its order.
  void attach(const KdTree& tree);

  /// How far below a squared distance the filter's bound may fall, for pairs near this point.
  [[nodiscard]] double allowance_near(Index point) const;

  /// Makes the float32 copy. It is all that search() needs, and start_listing() includes it.
  void fill_panels(Team& team);

  void start_listing(Team& team) override;
  std::size_t list(std::size_t group, Span span, LeafLists& lists, std::size_t worker) override;
  [[nodiscard]] std::size_t group_count() const override;
  [[nodiscard]] Span group(std::size_t number) const override;
  void start_round(const Index* components, Team& team) override;
  [[nodiscard]] Index sole_component(std::size_t /*group*/) const override { return kNoIndex; }
  void search(std::size_t group, Queries& queries, std::size_t worker) override;

 private:
  void fill_panel(std::size_t panel);
  double fill_norms(std::size_t first, std::size_t used);
  void compare_all_pairs(Team& team);

  DenseView view_{};
  const Index* components_ = nullptr;
  double scale_ = 1;
  Buffer<double> centre_;
  Buffer<float> panels_;
  Buffer<float> half_norms_;
  Buffer<float> ball_radii_;
  Buffer<float> limits_;
  Buffer<ListKey> keys_;
  Buffer<float> scratch_;
};

}  // namespace entrospan::detail
