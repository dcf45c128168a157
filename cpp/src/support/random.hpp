// Seeded random numbers that are the same on every platform, as <random>'s distributions are not.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "entrospan/points.hpp"

namespace entrospan::detail {

/// SplitMix64. Give each task its own stream, and results cannot depend on the thread count.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed + kStep) + stream)) {}

  std::uint64_t next() { return mix(state_ += kStep); }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }

  /// Standard normal (Box and Muller).
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }

  /// Uniform on 0 .. bound - 1, for a bound up to 2^32, to within bound / 2^32.
  std::size_t below(std::size_t bound) { return (next() >> 32U) * bound >> 32U; }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15;

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EB;
    return bits ^ bits >> 31U;
  }

  std::uint64_t state_;
};

/// A stream that depends on the seed and on the points' values alone.
inline Random random_for(PointView points, std::uint64_t seed) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < points.n * points.d; ++i) {
    const double value = points.data[i] + 0.0;  // -0 becomes 0
    std::uint64_t bits = 1;                     // for every NaN
    if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
    hash = hash * 0x9E3779B97F4A7C15 + (bits ^ bits >> 32U);
  }
  return {seed, hash};
}

}  // namespace entrospan::detail
