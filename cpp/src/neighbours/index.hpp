// Nearest neighbours among a fixed set of points.
#pragma once

#include <cstddef>
#include <memory>

#include "entrospan/points.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Holds its own copy of the points. Queries may run on several threads at once.
class NeighbourIndex {
 public:
  explicit NeighbourIndex(PointView points);
  NeighbourIndex(NeighbourIndex&&) noexcept;
  NeighbourIndex& operator=(NeighbourIndex&&) noexcept;
  ~NeighbourIndex();

  /// Writes each query's k nearest points, nearest first. A query so far away that its distances
  /// overflow gets infinite ones, and arbitrary rows.
  void query(PointView queries, std::size_t k, double* distances, Row* rows, Team& team) const;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t dimension() const;
  void copy_points(double* values) const;

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace entrospan::detail
