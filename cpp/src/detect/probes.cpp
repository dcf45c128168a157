#include "detect/probes.hpp"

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
  std::vector<double> centres(d * kProbes);
  std::size_t stride = 1;
  for (std::size_t j = 0; j < d; ++j) {
    for (std::size_t probe = 0; probe < kProbes; ++probe) {
      const auto position = static_cast<double>((probe + 2) * stride % kLatticeSize);
      centres[j * kProbes + probe] = kMargin + (1 - 2 * kMargin) * position / kLatticeSize;
    }
    // A fault that all columns share, such as a loss of power, sends points to these two corners.
    centres[j * kProbes] = kCornerMargin;
    centres[j * kProbes + 1] = 1 - kCornerMargin;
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

/// The mean of each probe's weight, and of its square, on uniform points.
struct WeightMoments {
  PerProbe first;
  PerProbe second;

  WeightMoments(const std::vector<double>& centres, double scale, double height) {
    first.fill(1);
    second.fill(1);
    const double square = height * height;
    for (std::size_t i = 0; i < centres.size(); ++i) {
      first[i % kProbes] *= square * bump_mean(centres[i], scale, 2);
      second[i % kProbes] *= square * square * bump_mean(centres[i], scale, 4);
    }
  }

  [[nodiscard]] double share(std::size_t probe) const {
    return first[probe] / second[probe] * first[probe];
  }
};

/// The inverse width at which the probes' mean share is kProbeShare.
double scale_for_share(const std::vector<double>& centres) {
  const auto mean_share = [&](double scale) {
    const WeightMoments moments(centres, scale, 1);
    double total = 0;
    for (std::size_t probe = 0; probe < kProbes; ++probe) total += moments.share(probe);
    return total / kProbes;
  };
  double scale = 0.25;
  while (mean_share(scale) > kProbeShare) scale *= 1.02;
  return scale;
}

}  // namespace

Probes::Probes(std::size_t d) : centres_(d * kProbes) {
  const std::vector<double> centres = lattice_centres(d);
  const double scale = scale_for_share(centres);
  // With a typical factor of 1, a product over many columns stays within float32's range.
  const double root_height = std::pow(bump_mean(0.3, scale, 2), -0.25);
  scale_ = static_cast<float>(scale * root_height);
  height_ = static_cast<float>(root_height * root_height);
  std::transform(centres.begin(), centres.end(), centres_.begin(),
                 [&](double centre) { return static_cast<float>(centre * scale_); });
  const WeightMoments moments(centres, scale, height_);
  for (std::size_t probe = 0; probe < kProbes; ++probe) {
    count_per_weight_[probe] = moments.first[probe] / moments.second[probe];
    uniform_shares_[probe] = moments.share(probe);
  }
}

}  // namespace entrospan::detail
