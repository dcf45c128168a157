// Exact Euclidean minimal spanning trees.
#pragma once

#include <array>
#include <vector>

#include "entrospan/execution.hpp"
#include "entrospan/points.hpp"

namespace entrospan {

/// A tree on some or all of the input's points.
struct SpanningTree {
  std::vector<Row> vertices;              ///< ascending
  std::vector<std::array<Row, 2>> edges;  ///< shortest first, each with its lower row first
  std::vector<double> lengths;            ///< one per edge

  /// The sum of the edge lengths, each raised to `power` > 0.
  [[nodiscard]] double total_length(double power = 1.0) const;
};

/// The minimal spanning tree. Copies of a point are joined by edges of length 0.
/// Throws std::invalid_argument for an empty, oversized or non-finite input.
SpanningTree emst(PointView points, const Execution& execution = {});

}  // namespace entrospan
