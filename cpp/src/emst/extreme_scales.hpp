// Exact trees of points whose squared distances would overflow or underflow.
#pragma once

#include "entrospan/points.hpp"
#include "kernels/layout.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Whether values in this range of magnitudes can go to a Solver as they are. If so, two that
/// differ do so by at least 2^-452.
constexpr bool is_ordinary_scale(Range magnitudes) {
  return magnitudes.low >= 0x1p-400 && magnitudes.high <= 0x1p400;
}

/// Writes the n - 1 edges of any finite points. Each `square` holds the length itself.
void span_at_extreme_scales(PointView points, SquaredEdge* edges, Team& team);

}  // namespace entrospan::detail
