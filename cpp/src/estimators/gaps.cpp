#include "estimators/gaps.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/disjoint_sets.hpp"

namespace entrospan::detail {
namespace {

Index vertex(const Row* ends, std::size_t end) { return static_cast<Index>(ends[end]); }

/// Returns the edges between large parts, from the last sharp rise in their length onwards.
std::vector<std::size_t> find_gaps(const Row* ends, const double* lengths, std::size_t count,
                                   std::size_t least_size, double ratio) {
  DisjointSets parts(count + 1);
  std::vector<std::size_t> gaps;
  double previous = lengths[count / 2];
  for (std::size_t edge = 0; edge < count; ++edge) {
    const Index a = parts.find(vertex(ends, 2 * edge));
    const Index b = parts.find(vertex(ends, 2 * edge + 1));
    if (std::min(parts.size_of(a), parts.size_of(b)) >= least_size) {
      const bool is_rise = lengths[edge] > ratio * previous;
      if (is_rise) gaps.clear();
      if (is_rise || !gaps.empty()) gaps.push_back(edge);
      previous = lengths[edge];
    }
    parts.unite(a, b);
  }
  return gaps;
}

}  // namespace

std::vector<Row> gap_labels(const Row* ends, const double* lengths, std::size_t count,
                            std::size_t least_size, double ratio) {
  const auto outside = [&](Row end) { return static_cast<std::size_t>(end) > count; };
  if (count == 0 || std::any_of(ends, ends + 2 * count, outside)) {
    throw std::invalid_argument("the edges do not form a tree on the vertices");
  }
  std::vector<Row> labels(count + 1);
  const std::vector<std::size_t> gaps = find_gaps(ends, lengths, count, least_size, ratio);
  if (gaps.empty()) return labels;

  DisjointSets clusters(count + 1);
  for (std::size_t edge = 0; edge < count; ++edge) {
    if (std::binary_search(gaps.begin(), gaps.end(), edge)) continue;
    clusters.unite(clusters.find(vertex(ends, 2 * edge)),
                   clusters.find(vertex(ends, 2 * edge + 1)));
  }
  // Beside a dense clump, all of a sparse cluster's edges look long.
  std::vector<std::size_t> long_edges(count + 1);
  for (std::size_t edge = count; edge-- > 0 && ratio * lengths[edge] >= lengths[gaps[0]];) {
    const Index root = clusters.find(vertex(ends, 2 * edge));
    const bool is_inside = root == clusters.find(vertex(ends, 2 * edge + 1));
    if (is_inside && 2 * ++long_edges[root] > clusters.size_of(root)) return labels;
  }
  std::vector<Row> label_of_root(count + 1, -1);
  Row next = 0;
  for (Index point = 0; point <= count; ++point) {
    Row& label = label_of_root[clusters.find(point)];
    if (label < 0) label = next++;
    labels[point] = label;
  }
  return labels;
}

}  // namespace entrospan::detail
