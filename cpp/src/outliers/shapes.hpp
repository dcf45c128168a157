// Whether a point's neighbours line up through it.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

struct Shape {
  /// How many neighbours the best thin needle through the point holds; at least 1.
  double on_needle;
  /// The squared length of the mean direction to the neighbours: 1 if all lie the same way.
  double lopsidedness;
  /// The mean squared cosine between two neighbours: 1 / d if they lie anywhere, 1 on a line.
  double alignment;
};

/// Describes each of `centres` by its k >= 2 neighbours, which `lists` names as valid rows of
/// `points`, nearest first. Only the first 16 are used.
std::vector<Shape> neighbourhood_shapes(PointView points, PointView centres, const Row* lists,
                                        std::size_t k, Team& team);

}  // namespace entrospan::detail
