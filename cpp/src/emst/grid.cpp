#include "emst/grid.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace entrospan::detail {

bool looks_like_grid(PointView points) {
  const std::size_t count = std::min<std::size_t>(points.n, 64);
  std::size_t equal = 0;
  for (std::size_t i = 1; i < count; ++i) equal += points.data[i * points.d] == points.data[0];
  return equal * 6 >= count;
}

double least_square_on_grid(const Columns& points, std::size_t n) {
  // With more values than this there are too few dimensions for ties to overflow a list.
  std::array<double, 64> values{};
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    const double* column = points.values + axis * points.stride;
    double* end = values.data();
    for (std::size_t i = 0; i < n; ++i) {
      std::size_t matches = 0;
      for (const double* value = values.data(); value < end; ++value)
        matches += *value == column[i];
      if (matches > 0) continue;
      if (end == values.data() + values.size()) return 0;
      *end++ = column[i];
    }
    std::sort(values.data(), end);
    for (double* value = values.data() + 1; value < end; ++value) {
      least = std::min(least, *value - value[-1]);
    }
  }
  return least * least;
}

}  // namespace entrospan::detail
