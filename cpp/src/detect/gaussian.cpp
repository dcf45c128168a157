#include "detect/gaussian.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "entrospan/detector.hpp"
#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

/// Whether uniform < exp(-fall). The first test settles nearly every move on a fine grid.
bool is_accepted(double fall, double uniform) {
  return uniform < 1 - fall || uniform < std::exp(-fall);
}

}  // namespace

Random offsets_for(PointView window, std::uint64_t seed) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < window.n * window.d; ++i) {
    const double value = window.data[i] + 0.0;  // -0 becomes 0
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    hash = hash * 0x9E3779B97F4A7C15 + (bits ^ bits >> 32U);
  }
  return {seed, hash};
}

// A rounded point's true place has the Gaussian's density within its cell. Along a thin ridge, an
// even spread would look too wide. So it only starts a Metropolis walk, a column at a time.
void GaussianTransform::spread(double* scores, Random& random) const {
  const std::size_t d = mean.size();
  std::array<double, kMaxDetectorDimension> offsets;
  std::fill_n(offsets.begin(), d, 0.0);
  for (std::size_t sweep = 0; sweep <= sweeps; ++sweep) {
    for (std::size_t j = 0; j < d; ++j) {
      if (steps[j] == 0) continue;
      const double proposed = (random.uniform() - 0.5) * steps[j];
      const double move = proposed - offsets[j];
      double rise = 0;  // of the squared length of the scores
      for (std::size_t k = j; k < d && sweep > 0; ++k) {
        const double change = move * whitening[k * d + j];
        rise += change * (2 * scores[k] + change);
      }
      if (sweep > 0 && !is_accepted(rise / 2, random.uniform())) continue;
      offsets[j] = proposed;
      for (std::size_t k = j; k < d; ++k) scores[k] += move * whitening[k * d + j];
    }
  }
}

void GaussianTransform::apply(double* points, std::size_t n) const {
  const std::size_t d = mean.size();
  std::optional<Random> random;
  if (!steps.empty()) random = offsets_for({points, n, d}, seed);
  kernels().whiten(points, n, d, mean.data(), whitening.data());
  for (std::size_t i = 0; random && i < n; ++i) spread(points + i * d, *random);
  kernels().normal_cdf(points, n * d);
}

}  // namespace entrospan::detail
