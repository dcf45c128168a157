// The plain data that the detector shares with its kernels.
#pragma once

#include <cstddef>

namespace entrospan::detail {

/// Windows are summed in float32 over blocks of this many points, and in float64 across blocks.
inline constexpr std::size_t kBlockPoints = 256;
/// Sums are kept in this many partials, whatever the vector width. Blocks are padded to a multiple.
inline constexpr std::size_t kFloatPartials = 16;

/// A column expands to its normal scores, and then cos(pi k u) for k = 1 ... kCosines.
inline constexpr std::size_t kCosines = 6;
inline constexpr std::size_t kExpandedSize = (1 + kCosines) * kBlockPoints;

inline constexpr std::size_t kScanKernels = 64;

/// Scan kernel p weighs a point by the square of the product over its columns j of
/// max(0, height - (scale * u[j] - centres[j * kScanKernels + p])^2).
struct ScanView {
  const float* centres;
  float scale;
  float height;
};

/// Of the values that a column has.
struct Moments {
  double count;
  double sum;
  double squares;
  double lowest;
  double highest;
};

/// Buckets 0 to 2 half_count cover [low, high]. Half of them lie within `width` of `centre`.
struct Buckets {
  double low;
  double high;
  double centre;
  double width;
  double half_count;
};

}  // namespace entrospan::detail
