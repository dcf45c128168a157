// Seeded random numbers that are the same on every platform, as <random>'s distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>

namespace entrospan::detail {

/// SplitMix64. Give each task its own stream, and results cannot depend on the thread count.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed + kStep) + stream)) {}

  std::uint64_t next() { return mix(state_ += kStep); }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }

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

}  // namespace entrospan::detail
