#include "kmst/pruning.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "emst/solver.hpp"
#include "emst/spanning_tree.hpp"
#include "kmst/best_subtree.hpp"
#include "kmst/cells.hpp"
#include "kmst/growth_order.hpp"
#include "kmst/rooted_tree.hpp"
#include "support/disjoint_sets.hpp"
#include "support/rows.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

double raise(double length, double power) { return power == 1 ? length : std::pow(length, power); }

constexpr double kLightestWeight = 1e-150;

struct Cluster {
  Index row;
  double longest_edge;
};

/// The first cluster to reach `size` points as the edges are added, shortest first.
Cluster first_cluster(const SpanningTree& tree, std::size_t size) {
  DisjointSets clusters(tree.vertices.size());
  for (std::size_t i = 0; i < tree.edges.size(); ++i) {
    const auto [a, b] = tree.edges[i];
    const Index root = clusters.unite(static_cast<Index>(a), static_cast<Index>(b));
    if (clusters.size_of(root) >= size) return {root, tree.lengths[i]};
  }
  return {0, 0};
}

/// A length in whose units the weight of a light tree on k points neither overflows nor underflows.
double unit_for(const SpanningTree& tree, double power, std::size_t k) {
  const auto shortest = std::upper_bound(tree.lengths.begin(), tree.lengths.end(), 0.0);
  if (shortest == tree.lengths.end()) return 1;
  const double longest = std::min(tree.lengths.back(), std::numeric_limits<double>::max());
  if (raise(*shortest / longest, power) > kLightestWeight) return longest;
  return std::min(longest, std::max(*shortest, first_cluster(tree, k).longest_edge));
}

/// Weighs the edges in proportion to length^power, for subtrees of up to k points.
RootedTree hang_from_core(const SpanningTree& tree, double power, std::size_t k) {
  const double unit = unit_for(tree, power, k);
  std::vector<double> weights = tree.lengths;
  for (double& weight : weights)
    weight = std::min(raise(weight / unit, power), 1 / kLightestWeight);
  const double core_size = std::ceil(std::sqrt(static_cast<double>(tree.vertices.size())));
  return hang(tree, weights, first_cluster(tree, static_cast<std::size_t>(core_size)).row);
}

/// The part of a full tree between the rows for which is_kept(row) holds, of which there are k.
template <class IsKept>
SpanningTree restrict_to(const SpanningTree& tree, std::size_t k, const IsKept& is_kept) {
  // Everything is written and only what is kept is counted, which needs one spare place.
  SpanningTree part{std::vector<Row>(k + 1), std::vector<std::array<Row, 2>>(k),
                    std::vector<double>(k)};
  std::size_t count = 0;
  for (const Row row : tree.vertices) {
    part.vertices[count] = row;
    count += is_kept(row);
  }
  count = 0;
  for (std::size_t i = 0; i < tree.edges.size(); ++i) {
    part.edges[count] = tree.edges[i];
    part.lengths[count] = tree.lengths[i];
    count += is_kept(tree.edges[i][0]) & is_kept(tree.edges[i][1]);
  }
  part.vertices.pop_back();
  part.edges.pop_back();
  part.lengths.pop_back();
  return part;
}

struct Selection {
  std::vector<Index> rows;
  double weight = 0;

  /// `nodes` starts with its top one.
  Selection(const RootedTree& tree, std::vector<Index> nodes, std::size_t k)
      : rows(std::move(nodes)) {
    rows.resize(k);
    for (std::size_t i = 1; i < k; ++i) weight += tree.weights[rows[i]];
    for (Index& node : rows) node = tree.rows[node];
  }
};

Selection lightest_selection(const RootedTree& tree, std::size_t k, Team& team) {
  constexpr std::size_t kExactWork = std::size_t{1} << 22U;
  if (k <= 8 || k * tree.size() <= kExactWork) return {tree, best_subtree(tree, k, team), k};
  // The pruning path grows from the core. The best k points may lie somewhere else.
  Selection from_core(tree, growth_order(tree, team), k);
  const RootedTree moved = rehang(tree, promising_root(tree, k, team));
  Selection from_elsewhere(moved, growth_order(moved, team), k);
  return std::move(from_elsewhere.weight < from_core.weight ? from_elsewhere : from_core);
}

SpanningTree shortest_tree(PointView points, std::size_t k, double power, Team& team) {
  const SpanningTree full = spanning_tree(points, team);
  const Selection selection = lightest_selection(hang_from_core(full, power, k), k, team);
  std::vector<std::uint8_t> kept(points.n);
  for (const Index row : selection.rows) kept[row] = 1;
  return restrict_to(full, k, [&](Row row) { return kept[static_cast<std::size_t>(row)]; });
}

SpanningTree densest_tree(PointView points, std::size_t k, Team& team) {
  require_finite(points);
  std::vector<Row> rows = densest_rows(points, k, team);
  SpanningTree tree = spanning_tree({gather_rows(points, rows).data(), k, points.d}, team);
  for (auto& edge : tree.edges) {
    for (Row& end : edge) end = rows[static_cast<std::size_t>(end)];
  }
  tree.vertices = std::move(rows);
  return tree;
}

}  // namespace

SpanningTree pruned_tree(PointView points, std::size_t k, const KmstOptions& options, Team& team) {
  if (k == points.n) return spanning_tree(points, team);
  if (options.method == KmstMethod::kCells) return densest_tree(points, k, team);
  return shortest_tree(points, k, options.power, team);
}

}  // namespace detail

SpanningTree kmst(PointView points, std::size_t k, const KmstOptions& options,
                  const Execution& execution) {
  detail::require_shape(points);
  detail::require_kept_count(static_cast<std::int64_t>(k), points.n);
  detail::require_power(options.power);
  detail::Team team(execution, detail::useful_threads(points));
  return detail::pruned_tree(points, k, options, team);
}

PruningPath pruning_path(PointView points, double power, const Execution& execution) {
  detail::require_shape(points);
  detail::require_power(power);
  detail::Team team(execution, detail::useful_threads(points));
  SpanningTree full = detail::spanning_tree(points, team);
  const detail::RootedTree rooted = detail::hang_from_core(full, power, points.n);
  const std::vector<detail::Index> nodes = detail::growth_order(rooted, team);

  const std::size_t n = points.n;
  PruningPath path{std::vector<Row>(n), std::vector<Row>(n), std::vector<double>(n), {}};
  for (std::size_t rank = 0; rank < n; ++rank) {
    const detail::Index row = rooted.rows[nodes[rank]];
    path.order[rank] = row;
    path.ranks[row] = static_cast<Row>(rank);
  }
  // An edge joins the path with the later of its ends.
  const auto rank_of = [&](Row row) { return path.ranks[static_cast<std::size_t>(row)]; };
  for (std::size_t i = 0; i + 1 < n; ++i) {
    const Row rank = std::max(rank_of(full.edges[i][0]), rank_of(full.edges[i][1]));
    path.total_lengths[static_cast<std::size_t>(rank)] = detail::raise(full.lengths[i], power);
  }
  std::partial_sum(path.total_lengths.begin(), path.total_lengths.end(),
                   path.total_lengths.begin());
  path.full_tree = std::move(full);
  return path;
}

SpanningTree PruningPath::tree(std::size_t k) const {
  detail::require_kept_count(static_cast<std::int64_t>(k), order.size());
  return detail::restrict_to(full_tree, k, [&](Row row) {
    return static_cast<std::size_t>(ranks[static_cast<std::size_t>(row)]) < k ? 1U : 0U;
  });
}

}  // namespace entrospan
