#include "support/validation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "kernels/kernels.hpp"
#include "support/ieee_arithmetic.hpp"

namespace entrospan::detail {

using std::to_string;

std::string to_text(double value) {
  if (std::isnan(value)) return "NaN";
  std::array<char, 32> text{};
  // The fewest digits that give the value back. Apple's std::to_chars would need macOS 13.3.
  for (int digits = 6; digits <= std::numeric_limits<double>::max_digits10; ++digits) {
    std::snprintf(text.data(), text.size(), "%.*g", digits, value);
    if (std::strtod(text.data(), nullptr) == value) break;
  }
  return text.data();
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

void require_count(const std::string& name, std::size_t count, std::size_t low, std::size_t high) {
  if (count < low || count > high) {
    throw std::invalid_argument(name + " must be in [" + to_string(low) + ", " + to_string(high) +
                                "], got " + to_string(static_cast<std::ptrdiff_t>(count)));
  }
}

void require_within_limits(std::size_t n, std::size_t d) {
  if (n > kMaxPoints) {
    throw std::invalid_argument("got " + to_string(n) + " points; the limit is " +
                                to_string(kMaxPoints));
  }
  if (d > kMaxDimension) {
    throw std::invalid_argument("got " + to_string(d) + " columns; the limit is " +
                                to_string(kMaxDimension) + " (each row is a point)");
  }
}

void require_shape(PointView points) {
  if (points.n == 0 || points.d == 0) {
    throw std::invalid_argument("the input is empty: it has shape (" + to_string(points.n) + ", " +
                                to_string(points.d) + ")");
  }
  require_within_limits(points.n, points.d);
  if (points.data == nullptr) throw std::invalid_argument("the input's data pointer is null");
}

void require_finite(PointView points, std::string_view name, bool allow_missing) {
  const IeeeArithmetic arithmetic;
  const std::size_t count = points.n * points.d;
  if (std::isfinite(kernels().magnitude_range(points.data, count).high)) return;
  const double* bad = std::find_if(points.data, points.data + count, [=](double value) {
    return allow_missing ? std::isinf(value) : !std::isfinite(value);
  });
  const auto position = static_cast<std::size_t>(bad - points.data);
  if (position == count) return;
  throw std::invalid_argument(std::string(name) + " has " +
                              (std::isnan(*bad) ? "a missing value (" : "an infinite value (") +
                              to_text(*bad) + ") at row " + to_string(position / points.d) +
                              ", column " + to_string(position % points.d));
}

void require_finite(WindowsView windows, bool allow_missing) {
  const std::size_t count = windows.count * windows.n * windows.d;
  if (std::isfinite(kernels().magnitude_range(windows.data, count).high)) return;
  for (std::size_t i = 0; i < windows.count; ++i) {
    std::array<char, 32> name{};  // on the stack, since a window with gaps may be valid
    std::snprintf(name.data(), name.size(), "window %zu", i);
    require_finite(windows[i], name.data(), allow_missing);
  }
}

void require_kept_count(std::int64_t k, std::size_t n) {
  if (k < 1 || static_cast<std::size_t>(k) > n) {
    throw std::invalid_argument("k must be in [1, " + to_string(n) +
                                "], the number of points, got " + to_string(k));
  }
}

void require_power(double power) {
  if (!(power > 0 && std::isfinite(power))) {
    throw std::invalid_argument("power must be in (0, inf), got " + to_text(power));
  }
}

}  // namespace entrospan::detail
