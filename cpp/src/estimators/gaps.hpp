// Clusters that stand apart, from the long edges of a spanning tree.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"

namespace entrospan::detail {

/// Numbers each vertex's cluster from 0, given a tree's `count` edges from the shortest up.
///
/// Only an edge that joins two parts of `least_size` under single linkage can be a gap (runt
/// pruning), so a stray point stays with its nearest cluster. A gap is `ratio` times as long as the
/// next such edge, and as the usual edge of every cluster.
std::vector<Row> gap_labels(const Row* ends, const double* lengths, std::size_t count,
                            std::size_t least_size, double ratio);

}  // namespace entrospan::detail
