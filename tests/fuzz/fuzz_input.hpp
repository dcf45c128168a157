// What the fuzz targets share.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "clouds.hpp"

namespace entrospan::testing {

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline bool is_finite(const Cloud& cloud) {
  return std::all_of(cloud.values.begin(), cloud.values.end(),
                     [](double value) { return std::isfinite(value); });
}

/// Groups of points, each with its own offset, scale and grid, and then raw doubles. A few bytes
/// thus reach the sizes at which trees have many leaves, with ties and extreme values among them.
inline Cloud consume_cloud(FuzzedDataProvider& input) {
  Cloud cloud{{}, input.ConsumeIntegralInRange<std::size_t>(1, 11)};
  for (int groups = input.ConsumeIntegralInRange(0, 5); groups > 0; --groups) {
    const int exponent = input.ConsumeIntegralInRange(-1074, 1023);
    const double offset = std::ldexp(input.ConsumeIntegral<std::int8_t>(), exponent);
    const double step = std::ldexp(1.0, exponent - input.ConsumeIntegralInRange(0, 80));
    const auto levels = std::uint64_t{1} << input.ConsumeIntegralInRange(0, 24);
    detail::Random random(input.ConsumeIntegral<std::uint8_t>(), 0);
    for (auto left = input.ConsumeIntegralInRange<std::size_t>(1, 90) * cloud.d; left > 0; --left) {
      cloud.values.push_back(offset + step * static_cast<double>(random.below(levels)));
    }
  }
  while (input.remaining_bytes() >= cloud.d * sizeof(double)) {
    cloud.values.resize(cloud.values.size() + cloud.d);
    input.ConsumeData(&cloud.values[cloud.values.size() - cloud.d], cloud.d * sizeof(double));
  }
  return cloud;
}

}  // namespace entrospan::testing
