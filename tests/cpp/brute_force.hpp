// Independent answers, by the plainest possible means.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <vector>

#include "entrospan/emst.hpp"

namespace entrospan::testing {

inline double distance(PointView points, Row a, Row b) {
  const double* first = points.data + static_cast<std::size_t>(a) * points.d;
  const double* second = points.data + static_cast<std::size_t>(b) * points.d;
  double sum = 0;
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    sum += (first[axis] - second[axis]) * (first[axis] - second[axis]);
  }
  return std::sqrt(sum);
}

/// Every minimal tree has these lengths, ascending.
template <class Distance>
std::vector<double> prim_lengths(std::size_t n, const Distance& between) {
  std::vector<std::pair<double, Row>> outside;
  for (std::size_t row = 1; row < n; ++row) {
    outside.emplace_back(std::numeric_limits<double>::infinity(), row);
  }
  std::vector<double> lengths;
  for (Row newest = 0; !outside.empty(); outside.pop_back()) {
    for (auto& [length, row] : outside) length = std::min(length, between(newest, row));
    std::swap(*std::min_element(outside.begin(), outside.end()), outside.back());
    lengths.push_back(outside.back().first);
    newest = outside.back().second;
  }
  std::sort(lengths.begin(), lengths.end());
  return lengths;
}

inline std::vector<double> prim_lengths(PointView points) {
  return prim_lengths(points.n, [&](Row a, Row b) { return distance(points, a, b); });
}

/// Whether the edges join exactly the vertices, without a cycle.
inline bool is_tree(const SpanningTree& tree) {
  std::map<Row, Row> parents;
  for (const Row vertex : tree.vertices) parents[vertex] = vertex;
  const auto top = [&](Row vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (const auto& [a, b] : tree.edges) {
    if (parents.count(a) == 0 || parents.count(b) == 0 || top(a) == top(b)) return false;
    parents[top(a)] = top(b);
  }
  return tree.edges.size() + 1 == parents.size() && parents.size() == tree.vertices.size();
}

inline bool has_true_lengths(const SpanningTree& tree, PointView points) {
  return std::equal(tree.edges.begin(), tree.edges.end(), tree.lengths.begin(), tree.lengths.end(),
                    [&](const auto& edge, double length) {
                      return distance(points, edge[0], edge[1]) == length;
                    });
}

}  // namespace entrospan::testing
