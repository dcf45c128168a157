#include "kmst/growth_order.hpp"

#include <utility>

#include "emst/radix_sort.hpp"
#include "support/buffer.hpp"

namespace entrospan::detail {
namespace {

/// A connected set of nodes that is taken whole, named after its top node.
struct Branch {
  double mean;  // of its edges' weights, the one above its top included
  Index size;
  Index below;  // a heap of the branches that hang from it
  Index child;  // its own links in a pairing heap
  Index sibling;
  Index absorber;  // the branch that it became part of
  Index offset;    // its position there; in the end, its position in the whole order
};

class Branches {
 public:
  explicit Branches(const RootedTree& tree) : branches_(tree.size()) {
    for (Index node = 0; node < tree.size(); ++node) {
      branches_[node] = {tree.weights[node], 1, kNoIndex, kNoIndex, kNoIndex, kNoIndex, 0};
    }
  }

  Branch& operator[](Index top) const { return branches_[top]; }

  /// A heavy edge is worth taking for the sake of lighter ones behind it, so it joins them.
  void absorb_lighter_branches(Index top) {
    Branch& branch = branches_[top];
    while (branch.below != kNoIndex && branches_[branch.below].mean <= branch.mean) {
      Branch& lighter = branches_[branch.below];
      lighter.absorber = top;
      lighter.offset = branch.size;
      branch.size += lighter.size;
      branch.mean += (lighter.mean - branch.mean) * lighter.size / branch.size;
      branch.below = meld(meld_siblings(lighter.child), lighter.below);
    }
  }

  Index meld(Index a, Index b) {
    if (a == kNoIndex || b == kNoIndex) return a & b;
    if (branches_[b].mean < branches_[a].mean) std::swap(a, b);
    branches_[b].sibling = std::exchange(branches_[a].child, b);
    return a;
  }

 private:
  /// In pairs, and then from the last pair back, which makes removals O(log n) amortised.
  Index meld_siblings(Index first) {
    Index pairs = kNoIndex;
    while (first != kNoIndex) {
      const Index second = branches_[first].sibling;
      const Index rest = second == kNoIndex ? kNoIndex : branches_[second].sibling;
      const Index pair = meld(first, second);
      branches_[pair].sibling = std::exchange(pairs, pair);
      first = rest;
    }
    Index heap = kNoIndex;
    while (pairs != kNoIndex) heap = meld(heap, std::exchange(pairs, branches_[pairs].sibling));
    return heap;
  }

  Buffer<Branch> branches_;
};

}  // namespace

std::vector<Index> growth_order(const RootedTree& tree, Team& team) {
  Branches branches(tree);
  for (Index node = 0; node < tree.root(); ++node) {
    if (node % (1U << 16U) == 0) team.checkpoint(0);
    branches.absorb_lighter_branches(node);
    Index& siblings = branches[tree.parents[node]].below;
    siblings = branches.meld(siblings, node);
  }

  // Every branch that is left is heavier than the one that it hangs from.
  const Buffer<KeyedRow> whole(std::size_t{2} * tree.size());
  std::size_t count = 0;
  for (Index node = tree.root(); node-- > 0;) {
    whole[count] = {branches[node].mean, node};
    count += branches[node].absorber == kNoIndex;
  }
  const KeyedRow* sorted = radix_sort(whole.data(), &whole[count], count, team);
  Index position = 1;
  for (std::size_t i = 0; i < count; ++i) {
    auto& branch = branches[sorted[i].row];
    branch.offset = std::exchange(position, position + branch.size);
  }

  std::vector<Index> order(tree.size());
  for (Index node = tree.size(); node-- > 0;) {
    Branch& branch = branches[node];
    if (branch.absorber != kNoIndex) branch.offset += branches[branch.absorber].offset;
    order[branch.offset] = node;
  }
  return order;
}

}  // namespace entrospan::detail
