// Points on a coarse grid, where most distances tie.
#pragma once

#include <cstddef>

#include "entrospan/points.hpp"
#include "kernels/layout.hpp"

namespace entrospan::detail {

/// A guess from the first column.
bool looks_like_grid(PointView points);

/// If every column has few values, the square of the least gap between two of them; else 0.
/// No two distinct points are nearer than that.
double least_square_on_grid(const Columns& points, std::size_t n);

}  // namespace entrospan::detail
