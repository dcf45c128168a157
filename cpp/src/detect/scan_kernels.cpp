#include "detect/scan_kernels.hpp"

#include <algorithm>
#include <cmath>

namespace entrospan::detail {
namespace {

// The centres are a Korobov lattice, whose points stay far apart in every dimension.
constexpr std::size_t kLatticeSize = 67;
constexpr std::size_t kLatticeMultiplier = 26;
constexpr double kMargin = 0.17;
constexpr double kCornerMargin = 0.12;

std::vector<double> lattice_centres(std::size_t d) {
  std::vector<double> centres(d * kScanKernels);
  std::size_t stride = 1;
  for (std::size_t j = 0; j < d; ++j) {
    for (std::size_t kernel = 0; kernel < kScanKernels; ++kernel) {
      const auto position = static_cast<double>((kernel + 2) * stride % kLatticeSize);
      centres[j * kScanKernels + kernel] = kMargin + (1 - 2 * kMargin) * position / kLatticeSize;
    }
    // A fault that all columns share, such as a loss of power, sends points to these two corners.
    centres[j * kScanKernels] = kCornerMargin;
    centres[j * kScanKernels + 1] = 1 - kCornerMargin;
    stride = stride * kLatticeMultiplier % kLatticeSize;
  }
  return centres;
}

/// The integral of (1 - x^2)^power from 0 to t, by parts.
double bump_integral(double t, int power) {
  double integral = t;
  double bump = 1;
  for (int k = 1; k <= power; ++k) {
    bump *= 1 - t * t;
    integral = (t * bump + 2 * k * integral) / (2 * k + 1);
  }
  return integral;
}

/// The mean over the unit interval of max(0, 1 - (scale (u - centre))^2)^power.
double bump_mean(double centre, double scale, int power) {
  return (bump_integral(std::min(1.0, scale * centre), power) +
          bump_integral(std::min(1.0, scale * (1 - centre)), power)) /
         scale;
}

/// The mean of each kernel's weight, and of its square, on uniform points.
struct WeightMoments {
  PerKernel first;
  PerKernel second;

  WeightMoments(const std::vector<double>& centres, double scale, double height) {
    first.fill(1);
    second.fill(1);
    const double square = height * height;
    for (std::size_t i = 0; i < centres.size(); ++i) {
      first[i % kScanKernels] *= square * bump_mean(centres[i], scale, 2);
      second[i % kScanKernels] *= square * square * bump_mean(centres[i], scale, 4);
    }
  }

  [[nodiscard]] double share(std::size_t kernel) const {
    return first[kernel] / second[kernel] * first[kernel];
  }
};

/// The inverse width at which the kernels' mean share is kKernelShare.
double scale_for_share(const std::vector<double>& centres) {
  const auto mean_share = [&](double scale) {
    const WeightMoments moments(centres, scale, 1);
    double total = 0;
    for (std::size_t kernel = 0; kernel < kScanKernels; ++kernel) total += moments.share(kernel);
    return total / kScanKernels;
  };
  double scale = 0.25;
  while (mean_share(scale) > kKernelShare) scale *= 1.02;
  return scale;
}

}  // namespace

ScanKernels::ScanKernels(std::size_t d) : centres_(d * kScanKernels) {
  const std::vector<double> centres = lattice_centres(d);
  const double scale = scale_for_share(centres);
  // With a typical factor of 1, a product over many columns stays within float32's range.
  const double root_height = std::pow(bump_mean(0.3, scale, 2), -0.25);
  scale_ = static_cast<float>(scale * root_height);
  height_ = static_cast<float>(root_height * root_height);
  std::transform(centres.begin(), centres.end(), centres_.begin(),
                 [&](double centre) { return static_cast<float>(centre * scale_); });
  const WeightMoments moments(centres, scale, height_);
  for (std::size_t kernel = 0; kernel < kScanKernels; ++kernel) {
    count_per_weight_[kernel] = moments.first[kernel] / moments.second[kernel];
    uniform_shares_[kernel] = moments.share(kernel);
  }
}

}  // namespace entrospan::detail
