// A minimal spanning tree read as a single-linkage clustering.
#pragma once

#include <cstddef>

#include "entrospan/points.hpp"

namespace entrospan::detail {

/// From `count` sorted edges (pairs in `ends`) on the points 0 .. count, writes SciPy's four
/// numbers for each merge: the two clusters, their distance, and the size of the cluster that they
/// form.
void single_linkage(const Row* ends, const double* lengths, std::size_t count, double* merges);

}  // namespace entrospan::detail
