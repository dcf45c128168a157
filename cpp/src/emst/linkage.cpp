#include "emst/linkage.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "support/disjoint_sets.hpp"

namespace entrospan::detail {

void single_linkage(const Row* ends, const double* lengths, std::size_t count, double* merges) {
  const auto outside = [&](Row end) { return static_cast<std::size_t>(end) > count; };
  if (std::any_of(ends, ends + 2 * count, outside)) {
    throw std::invalid_argument("the edges do not form a tree on the vertices");
  }
  DisjointSets sets(count + 1);
  std::vector<double> cluster_of(count + 1);
  std::iota(cluster_of.begin(), cluster_of.end(), 0.0);
  for (std::size_t i = 0; i < count; ++i, merges += 4) {
    const Index a = sets.find(static_cast<Index>(ends[2 * i]));
    const Index b = sets.find(static_cast<Index>(ends[2 * i + 1]));
    const Index root = sets.unite(a, b);
    merges[0] = std::min(cluster_of[a], cluster_of[b]);
    merges[1] = std::max(cluster_of[a], cluster_of[b]);
    merges[2] = lengths[i];
    merges[3] = static_cast<double>(sets.size_of(root));
    cluster_of[root] = static_cast<double>(count + 1 + i);
  }
}

}  // namespace entrospan::detail
