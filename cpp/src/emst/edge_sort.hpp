// A stable radix sort of edges by length.
#pragma once

#include <cstddef>

#include "kernels/layout.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Sorts by `square`, which may be any number but NaN. `spare` has room for as many edges.
/// Returns whichever of the two arrays holds the result.
SquaredEdge* sort_edges(SquaredEdge* edges, SquaredEdge* spare, std::size_t count, Team& team);

}  // namespace entrospan::detail
