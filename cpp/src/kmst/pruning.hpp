// The pruned tree, for callers that already have a team.
#pragma once

#include <cstddef>

#include "entrospan/kmst.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// kmst() for arguments that are already checked, but for the points' values.
SpanningTree pruned_tree(PointView points, std::size_t k, const KmstOptions& options, Team& team);

}  // namespace entrospan::detail
