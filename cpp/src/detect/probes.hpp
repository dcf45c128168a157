// Smooth, overlapping regions of the cube, in which the detector counts a window's points.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "kernels/window_layout.hpp"

namespace entrospan::detail {

using PerProbe = std::array<double, kProbes>;

/// The share of the cube that a probe covers in effect, in any dimension.
inline constexpr double kProbeShare = 0.08;

class Probes {
 public:
  explicit Probes(std::size_t d);

  [[nodiscard]] ProbeView view() const { return {centres_.data(), scale_, height_}; }

  /// Turns a sum of weights into a count, whose variance on uniform points is nearly its mean.
  [[nodiscard]] const PerProbe& count_per_weight() const { return count_per_weight_; }

  /// What one uniform point adds to each count on average.
  [[nodiscard]] const PerProbe& uniform_shares() const { return uniform_shares_; }

 private:
  std::vector<float> centres_;
  float scale_;
  float height_;
  PerProbe count_per_weight_{};
  PerProbe uniform_shares_{};
};

}  // namespace entrospan::detail
