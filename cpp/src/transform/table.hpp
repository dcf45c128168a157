// A piecewise-linear function: how Python hands any fitted curve to the core.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace entrospan::detail {

/// Runs through two or more knots, whose x rises strictly, and is constant beyond them.
struct Table {
  std::vector<double> x;
  std::vector<double> y;

  /// Writes the segment of each value, in lock step, since one search would wait for each load.
  template <std::size_t kCount>
  void locate(const double* values, std::size_t* segments) const {
    std::fill_n(segments, kCount, 0);
    const double* knots = x.data();
    for (std::size_t left = x.size() - 1; left > 1; left -= left / 2) {
      for (std::size_t i = 0; i < kCount; ++i) {
        const std::size_t middle = segments[i] + left / 2;
        segments[i] = knots[middle] <= values[i] ? middle : segments[i];
      }
    }
  }

  /// The value that lies `share` of the way up a segment.
  [[nodiscard]] double along(std::size_t segment, double share) const {
    return y[segment] + share * (y[segment + 1] - y[segment]);
  }

  [[nodiscard]] double within(std::size_t segment, double value) const {
    const double share = (value - x[segment]) / (x[segment + 1] - x[segment]);
    return along(segment, std::min(std::max(share, 0.0), 1.0));
  }

  [[nodiscard]] double operator()(double value) const {
    std::size_t segment = 0;
    locate<1>(&value, &segment);
    return within(segment, value);
  }
};

}  // namespace entrospan::detail
