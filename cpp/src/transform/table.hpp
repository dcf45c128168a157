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

  /// The value that lies `share` of the way up a segment.
  [[nodiscard]] double along(std::size_t segment, double share) const {
    return y[segment] + share * (y[segment + 1] - y[segment]);
  }

  /// NaN stays NaN.
  [[nodiscard]] double operator()(double value) const {
    const auto* above = std::upper_bound(&x[1], &x.back(), value);
    const auto at = static_cast<std::size_t>(above - &x[1]);
    return along(at, std::min(std::max((value - x[at]) / (x[at + 1] - x[at]), 0.0), 1.0));
  }
};

}  // namespace entrospan::detail
