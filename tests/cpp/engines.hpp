// Trees from one engine in particular.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "emst/solver.hpp"
#include "entrospan/emst.hpp"

namespace entrospan::testing {

inline SpanningTree tree_by(detail::Solver& solver, PointView points, std::size_t workers = 1) {
  const Execution execution{workers};
  detail::Team team(execution, workers);
  std::vector<detail::SquaredEdge> edges(points.n);
  solver.span(points, edges.data(), team);
  edges.pop_back();
  std::stable_sort(edges.begin(), edges.end(),
                   [](const auto& a, const auto& b) { return a.square < b.square; });
  SpanningTree tree;
  tree.vertices.resize(points.n);
  std::iota(tree.vertices.begin(), tree.vertices.end(), 0);
  for (const auto& edge : edges) {
    tree.edges.push_back({edge.from, edge.to});
    tree.lengths.push_back(std::sqrt(edge.square));
  }
  return tree;
}

}  // namespace entrospan::testing
