// Union-find.
#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/layout.hpp"

namespace entrospan::detail {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index find(Index member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  std::size_t size_of(Index member) { return sizes_[find(member)]; }

  /// Joins two different sets, and returns the root of the larger, which is now the root of both.
  Index unite(Index a, Index b) {
    a = find(a);
    b = find(b);
    if (sizes_[a] < sizes_[b]) std::swap(a, b);
    parents_[b] = a;
    sizes_[a] += sizes_[b];
    return a;
  }

 private:
  std::vector<Index> parents_;
  std::vector<Index> sizes_;
};

}  // namespace entrospan::detail
