// Every point's nearest neighbours among the same points, a leaf at a time: several times faster
// than one query each.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Writes k < n distances and rows for each point, nearest first, without the point itself. The
/// distances are exact, but the last neighbour may stand in for one that is up to 0.01% nearer.
///
/// The points are renumbered so that neighbours lie close in memory, here and for the caller. Both
/// tables use the new numbers, and the result gives the row of each.
std::vector<Row> own_neighbours(PointView points, std::size_t k, double* distances, Row* rows,
                                Team& team);

}  // namespace entrospan::detail
