// The full tree, for callers that already have a team.
#pragma once

#include "entrospan/emst.hpp"
#include "parallel.hpp"

namespace entrospan::detail {

/// emst() for points whose shape is already checked.
SpanningTree spanning_tree(PointView points, Team& team);

}  // namespace entrospan::detail
