// Borrowed views of the caller's points.
#pragma once

#include <cstddef>
#include <cstdint>

namespace entrospan {

/// A point's row number in the input.
using Row = std::int64_t;

inline constexpr std::size_t kMaxPoints = (std::size_t{1} << 31U) - 1;
inline constexpr std::size_t kMaxDimension = std::size_t{1} << 16U;

/// n points of d coordinates each, row-major. Every value must be finite.
struct PointView {
  const double* data;
  std::size_t n;
  std::size_t d;
};

/// `count` sets of n points each, one after another.
struct WindowsView {
  // Not an aggregate, so that three values in braces always mean a PointView.
  constexpr WindowsView(const double* values, std::size_t sets, std::size_t points,
                        std::size_t columns)
      : data(values), count(sets), n(points), d(columns) {}

  const double* data;
  std::size_t count;
  std::size_t n;
  std::size_t d;

  [[nodiscard]] PointView operator[](std::size_t window) const {
    return {data + window * n * d, n, d};
  }
};

}  // namespace entrospan
