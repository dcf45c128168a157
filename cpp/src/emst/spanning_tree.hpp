// The full tree, for callers that already have a team.
#pragma once

#include <cstddef>

#include "entrospan/emst.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// emst() for points whose shape is already checked.
SpanningTree spanning_tree(PointView points, Team& team);

/// SpanningTree::total_length() for lengths that are held elsewhere.
double total_length(const double* lengths, std::size_t count, double power);

}  // namespace entrospan::detail
