// Leaves out a window's sparsest points. On the cube, cells of one size will do, as in the paper.
// So this needs no neighbour search, as the adaptive cells of a k-MST do, and no fresh memory.
#pragma once

#include <cstddef>
#include <vector>

#include "detect/design.hpp"
#include "entrospan/points.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// The square of the radius of the ball, around each point, in which its neighbours count.
double neighbourhood_square(const Design& design);

class Trimmer {
 public:
  /// Writes the `kept` points that have the fullest neighbourhoods.
  void keep_densest(PointView window, double square_radius, std::size_t kept, double* densest,
                    Team& team);

 private:
  std::vector<double> columns_;
  std::vector<double> counted_;
  std::vector<double> crowding_;
  std::vector<double> ranked_;
};

}  // namespace entrospan::detail
