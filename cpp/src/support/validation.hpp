// Checks on callers' values. Each throws std::invalid_argument with the cause and the value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "entrospan/points.hpp"

namespace entrospan::detail {

/// A number as it was written, for messages.
std::string to_text(double value);

/// For a condition on a model, where there is no one value to quote.
void require(bool holds, const char* otherwise);

/// A count that has wrapped around is quoted as the negative number that was meant.
void require_count(const std::string& name, std::size_t count, std::size_t low, std::size_t high);

void require_within_limits(std::size_t n, std::size_t d);

/// At least one point and one column, within the limits, and not null.
void require_shape(PointView points);

/// Names the first row and column that is NaN or infinite. `name` says what holds the points.
void require_finite(PointView points, std::string_view name = "the input",
                    bool allow_missing = false);

/// The same for each window, which it names.
void require_finite(WindowsView windows, bool allow_missing = false);

void require_kept_count(std::int64_t k, std::size_t n);

void require_power(double power);

}  // namespace entrospan::detail
