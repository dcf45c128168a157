// The Gaussian reference's transform. Every other lives in Python, but for this one, the usual
// choice, NumPy would take longer than the tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "entrospan/points.hpp"
#include "support/random.hpp"

namespace entrospan::detail {

/// The source of the offsets that spread a window's rounded values over their cells. It depends
/// on the window's values alone, so no result depends on how windows are chunked or batched.
Random offsets_for(PointView window, std::uint64_t seed);

struct GaussianTransform {
  std::vector<double> mean;
  std::vector<double> whitening;  ///< row-major and lower triangular
  std::vector<double> steps;      ///< of each column's grid; empty if none is rounded
  std::size_t sweeps;             ///< of the walk that spreads rounded values along the density
  std::uint64_t seed;

  /// Sends n points to the unit cube, in place.
  void apply(double* points, std::size_t n) const;

 private:
  void spread(double* scores, Random& random) const;
};

}  // namespace entrospan::detail
