#include "kmst/rooted_tree.hpp"

#include <algorithm>

#include "support/buffer.hpp"

namespace entrospan::detail {
namespace {

RootedTree renumber(const RootedTree& tree, const std::vector<Index>& numbers) {
  const Index n = tree.size();
  RootedTree result{std::vector<Index>(n), std::vector<Index>(n), std::vector<double>(n)};
  for (Index node = 0; node < n; ++node) {
    result.rows[numbers[node]] = tree.rows[node];
    result.parents[numbers[node]] = numbers[tree.parents[node]];
    result.weights[numbers[node]] = tree.weights[node];
  }
  return result;
}

/// Gives each subtree consecutive numbers.
RootedTree in_postorder(const RootedTree& tree) {
  std::vector<Index> sizes(tree.size(), 1);
  std::vector<Index> numbers(tree.size());
  for (Index node = 0; node < tree.root(); ++node) {
    Index& siblings = sizes[tree.parents[node]];
    numbers[node] = siblings;  // for now, how far it comes before its parent
    siblings += sizes[node];
  }
  numbers[tree.root()] = tree.root();
  for (Index node = tree.root(); node-- > 0;) {
    numbers[node] = numbers[tree.parents[node]] - numbers[node];
  }
  return renumber(tree, numbers);
}

}  // namespace

// Peels leaves. A point keeps only the XOR of its neighbours and of its edges' numbers: when one
// edge is left, those name it, and no adjacency lists are needed.
RootedTree hang(const SpanningTree& tree, const std::vector<double>& weights, Index root) {
  struct Links {
    Index degree;
    Index neighbours;
    Index edges;
    Index node;
  };
  const auto n = static_cast<Index>(tree.vertices.size());
  const Buffer<Links> links(n);
  std::fill_n(links.data(), n, Links{});
  const auto toggle = [&](Index point, Index neighbour, Index edge) {
    links[point].neighbours ^= neighbour;
    links[point].edges ^= edge;
  };
  for (Index edge = 0; edge + 1 < n; ++edge) {
    const auto a = static_cast<Index>(tree.edges[edge][0]);
    const auto b = static_cast<Index>(tree.edges[edge][1]);
    toggle(a, b, edge);
    toggle(b, a, edge);
    ++links[a].degree;
    ++links[b].degree;
  }
  links[root].degree = kNoIndex;  // never a leaf

  // A queue, rather than following each chain inwards, lets the cache misses overlap.
  RootedTree rooted{std::vector<Index>(n), std::vector<Index>(n), std::vector<double>(n)};
  Index queued = 0;
  for (Index point = 0; point < n; ++point) {
    rooted.rows[queued] = point;
    queued += links[point].degree == 1;
  }
  for (Index node = 0; node + 1 < n; ++node) {
    const Index leaf = rooted.rows[node];
    const Links own = links[leaf];
    links[leaf].node = node;
    rooted.parents[node] = own.neighbours;
    rooted.weights[node] = weights[own.edges];
    toggle(own.neighbours, leaf, own.edges);
    rooted.rows[queued] = own.neighbours;
    queued += --links[own.neighbours].degree == 1;
  }
  rooted.rows[n - 1] = rooted.parents[n - 1] = root;
  links[root].node = n - 1;
  for (Index& parent : rooted.parents) parent = links[parent].node;
  return in_postorder(rooted);
}

// Only the path between the two roots changes direction, so it moves to the end, reversed.
RootedTree rehang(const RootedTree& tree, Index root) {
  const Index n = tree.size();
  std::vector<Index> renumbered(n, kNoIndex);
  std::vector<Index> path{root};
  while (path.back() != tree.root()) path.push_back(tree.parents[path.back()]);
  for (Index i = 0; i < path.size(); ++i) renumbered[path[i]] = n - 1 - i;
  Index next = 0;
  for (Index& node : renumbered) node = node == kNoIndex ? next++ : node;

  RootedTree result = renumber(tree, renumbered);
  for (Index i = 0; i < path.size(); ++i) {
    result.parents[n - 1 - i] = i == 0 ? n - 1 : n - i;
    result.weights[n - 1 - i] = i == 0 ? 0 : tree.weights[path[i - 1]];
  }
  return result;
}

}  // namespace entrospan::detail
