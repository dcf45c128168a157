// Hero and Michel's greedy pruning: keep the points of the fullest cells.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// The rows, ascending, of the k points where the density is highest, judged over about sqrt(n)
/// neighbours. A shortest tree would favour lucky clumps; at this scale there are none, so the kept
/// points are a fair sample of the densest region. The points must be finite.
std::vector<Row> densest_rows(PointView points, std::size_t k, Team& team);

/// The coordinates of some rows, one after another.
std::vector<double> gather_rows(PointView points, const std::vector<Row>& rows);

}  // namespace entrospan::detail
