#include "detect/gaussian.hpp"

#include <cstring>

#include "kernels/kernels.hpp"

namespace entrospan::detail {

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

void GaussianTransform::apply(double* points, std::size_t n) const {
  const std::size_t d = mean.size();
  if (!steps.empty()) {
    Random offsets = offsets_for({points, n, d}, seed);
    for (double* point = points; point != points + n * d; point += d) {
      for (std::size_t j = 0; j < d; ++j) point[j] += (offsets.uniform() - 0.5) * steps[j];
    }
  }
  kernels().whiten(points, n, d, mean.data(), whitening.data());
  kernels().normal_cdf(points, n * d);
}

}  // namespace entrospan::detail
