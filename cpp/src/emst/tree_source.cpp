#include "emst/tree_source.hpp"

#include <algorithm>
#include <limits>

#include "kernels/kernels.hpp"

namespace entrospan::detail {

void TreeSource::prepare(const Team& team) {
  scratch_.prepare(tree_.columns().d, team.size());
  std::fill_n(labels_.reserve(tree_.nodes().capacity()), tree_.nodes().size(), kNoIndex);
  fallback_ = nullptr;
}

void TreeSource::fall_back_on(DenseSource& dense, Team& team) {
  dense.fill_panels(team);
  fallback_ = &dense;
}

std::size_t TreeSource::list(std::size_t group, Span /*span*/, LeafLists& lists,
                             std::size_t worker) {
  return kernels().list_leaf_neighbours(tree_.view(), tree_.leaves()[group], scratch_.of(worker),
                                        lists);
}

void TreeSource::start_round(const Index* components, Team& team) {
  components_ = components;
  if (fallback_ != nullptr) fallback_->start_round(components, team);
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
  // A small part of the dense search's work, which is as much for one query as for eight.
  constexpr std::size_t kPairsPerDistance = 128;
  queries.patience = fallback_ == nullptr ? std::numeric_limits<std::size_t>::max()
                                          : (queries.count + 8) * tree_.size() / kPairsPerDistance;
  if (!kernels().search_tree(tree_.view(), tree_.leaves()[group], components_, labels_.data(),
                             scratch_.of(worker), queries)) {
    fallback_->search(group, queries, worker);
  }
}

}  // namespace entrospan::detail
