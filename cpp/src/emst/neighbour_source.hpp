// What Boruvka's algorithm needs from an engine.
#pragma once

#include <cstddef>

#include "kernels/layout.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

class NeighbourSource {
 public:
  NeighbourSource() = default;
  NeighbourSource(const NeighbourSource&) = delete;
  NeighbourSource& operator=(const NeighbourSource&) = delete;
  virtual ~NeighbourSource() = default;

  /// Consecutive ranges that cover the points. Queries are batched within a group.
  [[nodiscard]] virtual std::size_t group_count() const = 0;
  [[nodiscard]] virtual Span group(std::size_t number) const = 0;

  virtual void start_listing(Team& team) = 0;

  /// Lists the neighbours of a group, or of the next kLeafSize points of a larger one. Returns the
  /// work done, in scans of a leaf by one point.
  virtual std::size_t list(std::size_t group, Span span, LeafLists& lists, std::size_t worker) = 0;

  /// Gives each point's component for the searches of one round.
  virtual void start_round(const Index* components, Team& team) = 0;

  /// The component that holds the whole group, or kNoIndex if none is known to.
  [[nodiscard]] virtual Index sole_component(std::size_t group) const = 0;

  virtual void search(std::size_t group, Queries& queries, std::size_t worker) = 0;
};

}  // namespace entrospan::detail
