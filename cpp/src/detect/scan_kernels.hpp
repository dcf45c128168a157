// The kernels of the scan statistic: smooth, overlapping regions of the cube, in which the detector
// counts a window's points.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "kernels/window_layout.hpp"

namespace entrospan::detail {

using PerKernel = std::array<double, kScanKernels>;

/// The share of the cube that a kernel covers in effect, in any dimension. It and the margins of
/// the centres were chosen on the `power` table of bench/detection.py.
inline constexpr double kKernelShare = 0.08;

class ScanKernels {
 public:
  explicit ScanKernels(std::size_t d);

  [[nodiscard]] ScanView view() const { return {centres_.data(), scale_, height_}; }

  /// Turns a sum of weights into a count, whose variance on uniform points is nearly its mean.
  [[nodiscard]] const PerKernel& count_per_weight() const { return count_per_weight_; }

  /// What one uniform point adds to each count on average.
  [[nodiscard]] const PerKernel& uniform_shares() const { return uniform_shares_; }

 private:
  std::vector<float> centres_;
  float scale_;
  float height_;
  PerKernel count_per_weight_{};
  PerKernel uniform_shares_{};
};

}  // namespace entrospan::detail
