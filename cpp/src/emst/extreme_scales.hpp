// Exact trees of points whose squared distances would overflow or underflow.
#pragma once

#include "entrospan/points.hpp"
#include "kernels/layout.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Writes the n - 1 edges of any finite points. Each `square` holds the length itself.
void span_at_extreme_scales(PointView points, SquaredEdge* edges, Team& team);

}  // namespace entrospan::detail
