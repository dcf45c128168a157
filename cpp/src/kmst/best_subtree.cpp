#include "kmst/best_subtree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace entrospan::detail {
namespace {

constexpr double kUnreachable = std::numeric_limits<double>::infinity();

/// Entry j is the least weight of a subtree with j edges that hangs from one node.
struct Table {
  std::size_t start;
  std::size_t size;
};

/// Folds each child's table into its parent's, and keeps them all so as to retrace the choices.
class SubtreeTables {
 public:
  SubtreeTables(const RootedTree& tree, std::size_t k)
      : tree_(tree), k_(k), tables_(tree.size(), {0, 1}), before_(tree.size()), entries_{0.0} {
    entries_.reserve(tree.size() * std::min<std::size_t>(k, 16));
  }

  /// The lightest subtree on k nodes that hangs from `node`, once all its children are folded.
  [[nodiscard]] double weight_at(Index node) const {
    if (tables_[node].size != k_) return kUnreachable;
    return entries_[tables_[node].start + k_ - 1];
  }

  void fold_into_parent(Index node) {
    const Table own = tables_[node];
    const Table old = before_[node] = tables_[tree_.parents[node]];
    const Table merged{entries_.size(), std::min(k_, old.size + own.size)};
    entries_.resize(merged.start + merged.size, kUnreachable);
    double* const to = &entries_[merged.start];
    const double* const without = &entries_[old.start];
    const double* const within = &entries_[own.start];
    std::copy_n(without, old.size, to);
    const double weight = tree_.weights[node];
    for (std::size_t i = 0; i < old.size; ++i) {
      const std::size_t most = std::min(own.size, merged.size - 1 - i);
      for (std::size_t j = 0; j < most; ++j) {
        to[i + 1 + j] = std::min(to[i + 1 + j], without[i] + weight + within[j]);
      }
    }
    tables_[tree_.parents[node]] = merged;
  }

  /// How many of `edges`, which its parent has to spend, go to `node`, its own edge included.
  [[nodiscard]] std::size_t share_of(Index node, std::size_t edges) const {
    const Table own = tables_[node];
    const Table old = before_[node];
    std::size_t best_share = 0;
    double best = kUnreachable;
    if (edges < old.size) best = entries_[old.start + edges];
    for (std::size_t share = std::max(edges + 1, old.size + 1) - old.size;
         share <= std::min(edges, own.size); ++share) {
      const double weight = entries_[old.start + edges - share] + tree_.weights[node] +
                            entries_[own.start + share - 1];
      if (weight < best) {
        best = weight;
        best_share = share;
      }
    }
    return best_share;
  }

 private:
  const RootedTree& tree_;
  std::size_t k_;
  std::vector<Table> tables_;
  std::vector<Table> before_;  // the parent's table before this node was folded in
  std::vector<double> entries_;
};

/// The subtree that gains most if each of its edges earns `price` and costs its weight.
class PricedSubtree {
 public:
  explicit PricedSubtree(const RootedTree& tree) : tree_(tree), gains_(tree.size()) {}

  /// Returns its size.
  std::size_t solve(double price) {
    std::fill(gains_.begin(), gains_.end(), Gain{0, 1});
    double greatest = -1;
    for (Index node = 0; node < tree_.size(); ++node) {
      const Gain own = gains_[node];
      if (own.value > greatest) {
        greatest = own.value;
        top_ = node;
      }
      const double value = own.value + (price - tree_.weights[node]);
      const auto taken = static_cast<double>(value > 0 && node != tree_.root());
      gains_[tree_.parents[node]].value += taken * value;
      gains_[tree_.parents[node]].size += taken * own.size;
    }
    return static_cast<std::size_t>(gains_[top_].size);
  }

  /// The node of the last solution that splits its gain most evenly.
  [[nodiscard]] Index heart() const {
    Index heart = top_;
    for (Index node = top_; node-- > 0;) {
      if (tree_.parents[node] == heart && gains_[node].value > gains_[top_].value / 2) heart = node;
    }
    return heart;
  }

 private:
  struct Gain {
    double value;
    double size;
  };
  const RootedTree& tree_;
  std::vector<Gain> gains_;
  Index top_ = 0;
};

}  // namespace

std::vector<Index> best_subtree(const RootedTree& tree, std::size_t k, Team& team) {
  SubtreeTables tables(tree, k);
  Index top = tree.root();
  double least = kUnreachable;
  for (Index node = 0; node < tree.size(); ++node) {
    if (node % (1U << 16U) == 0) team.checkpoint(0);
    if (tables.weight_at(node) < least) {
      least = tables.weight_at(node);
      top = node;
    }
    if (node != tree.root()) tables.fold_into_parent(node);
  }

  std::vector<Index> nodes{top};
  std::vector<std::size_t> edges_to_spend(tree.size());
  edges_to_spend[top] = k - 1;
  for (Index node = top; node-- > 0;) {
    std::size_t& budget = edges_to_spend[tree.parents[node]];
    const std::size_t share = budget > 0 ? tables.share_of(node, budget) : 0;
    if (share == 0) continue;
    budget -= share;
    edges_to_spend[node] = share - 1;
    nodes.push_back(node);
  }
  return nodes;
}

Index promising_root(const RootedTree& tree, std::size_t k, Team& team) {
  // Bisect on the price, among the weights of a sample of the edges.
  std::vector<double> prices;
  for (Index node = 0; node < tree.root(); node += tree.size() / 1024 + 1) {
    prices.push_back(tree.weights[node]);
  }
  std::sort(prices.begin(), prices.end());
  PricedSubtree subtree(tree);
  const auto enough = std::partition_point(prices.begin(), prices.end() - 1, [&](double price) {
    team.checkpoint(0);
    return subtree.solve(price) < k;
  });
  // The sizes jump as the price rises, so take the side that is nearer to k.
  const std::size_t above = subtree.solve(*enough);
  const Index above_heart = subtree.heart();
  if (enough == prices.begin()) return above_heart;
  return subtree.solve(*(enough - 1)) * above > k * k ? subtree.heart() : above_heart;
}

}  // namespace entrospan::detail
