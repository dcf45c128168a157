#include "emst/tree_source.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"

namespace entrospan::detail {

void TreeSource::prepare(const Team& team) {
  const std::size_t needed = tree_.columns().d * kWalkScratchPerAxis + kWalkScratchPadding;
  scratch_stride_ = divide_rounding_up(needed, 16) * 16;
  // Zeroed because the unused lanes of a packet are computed on, and stray subnormals are slow.
  std::fill_n(scratch_.reserve(team.size() * scratch_stride_), team.size() * scratch_stride_, 0.0);
  std::fill_n(labels_.reserve(tree_.nodes().capacity()), tree_.nodes().size(), kNoIndex);
}

std::size_t TreeSource::list_leaf(std::size_t group, NeighbourLists lists, std::size_t worker) {
  return kernels().list_leaf_neighbours(tree_.view(), tree_.leaves()[group],
                                        &scratch_[worker * scratch_stride_], lists);
}

void TreeSource::list_neighbours(NeighbourLists lists, Team& team) {
  // Long runs of leaves share their surroundings in the cache, and write to their own pages.
  const std::size_t grain = std::clamp<std::size_t>(group_count() / (16 * team.size()), 1, 2048);
  team.run_ranges(group_count(), grain,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    std::size_t unchecked_work = 0;
                    for (std::size_t leaf = begin; leaf < end; ++leaf) {
                      unchecked_work += list_leaf(leaf, lists, worker) * tree_.columns().d;
                      if (unchecked_work > 1U << 20U) {
                        team.checkpoint(worker);
                        unchecked_work = 0;
                      }
                    }
                  });
}

void TreeSource::start_round(const Index* components, Team& team) {
  components_ = components;
  team.run_ranges(group_count(), 1024, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t leaf = begin; leaf < end; ++leaf) {
      const Span span = group(leaf);
      const Index first = components[span.begin];
      Index& label = labels_[tree_.leaves()[leaf]];
      Index differences = first ^ components[span.end - 1];
      if (label == kNoIndex && differences == 0) {  // a leaf never leaves a single component
        for (Index i = span.begin; i < span.end; ++i) differences |= first ^ components[i];
      }
      label = differences == 0 ? first : kNoIndex;
    }
  });
  for (std::size_t node = tree_.nodes().size(); node-- > 0;) {
    const Index child = tree_.nodes()[node].first_child;
    const Index shared = labels_[child] == labels_[child + 1] ? labels_[child] : kNoIndex;
    labels_[node] = child == 0 ? labels_[node] : shared;
  }
}

void TreeSource::search(std::size_t group, Queries& queries, std::size_t worker) {
  kernels().search_tree(tree_.view(), tree_.leaves()[group], components_, labels_.data(),
                        &scratch_[worker * scratch_stride_], queries);
}

}  // namespace entrospan::detail
