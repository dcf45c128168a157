#include "emst/forest.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace entrospan::detail {
namespace {

constexpr double kNoEdge = std::numeric_limits<double>::infinity();
constexpr std::size_t kUsualChunkCount = 48;
constexpr std::size_t kLeastChunkSize = 1024;
constexpr std::size_t kGreatestChunkSize = std::size_t{1} << 15U;

}  // namespace

void Forest::divide_into_chunks(const NeighbourSource& source) {
  const std::size_t n = component_count_;
  const std::size_t size = std::clamp(n / kUsualChunkCount, kLeastChunkSize, kGreatestChunkSize);
  chunks_.clear();
  chunks_.reserve(n / size + 1);
  const auto groups = static_cast<Index>(source.group_count());
  for (Index group = 0; group < groups;) {
    const Index first = group;
    Span points = source.group(group++);
    while (group < groups && size_of(points) < size) points.end = source.group(group++).end;
    chunks_.push_back({{first, group}, points, size_of(points)});
  }
}

void Forest::reset(const NeighbourSource& source, SquaredEdge* edges, Team& team) {
  const std::size_t n = source.group(source.group_count() - 1).end;
  edges_ = edges;
  component_count_ = n;
  largest_ = kNoIndex;
  for (Buffer<Index>* buffer : {&components_, &parents_, &sizes_, &roots_}) buffer->reserve(n);
  divide_into_chunks(source);
  team.run(chunks_.size(), [&](std::size_t task, std::size_t) {
    const Span points = chunks_[task].points;
    for (Buffer<Index>* buffer : {&components_, &parents_, &roots_}) {
      std::iota(&(*buffer)[points.begin], &(*buffer)[points.end], points.begin);
    }
    std::fill(&sizes_[points.begin], &sizes_[points.end], 1);
    std::fill(edges_ + points.begin, edges_ + points.end, SquaredEdge{kNoEdge, 0, 0});
  });
}

/// The component at the other end of a root's best edge, whichever end that is.
Index Forest::target_of(Index root) const {
  return components_[edges_[root].from] ^ components_[edges_[root].to] ^ root;
}

Index Forest::find(Index root) {
  Index* const parents = parents_.data();
  // Most paths are this short, and the extra steps cost less than a mispredicted branch.
  root = parents[root] = parents[parents[parents[root]]];
  while (parents[root] != root) root = parents[root] = parents[parents[root]];
  return root;
}

// A root hangs itself under the component that its edge reaches, unless that one already hangs
// under it. Best edges can only close a cycle if they are all equally long, so dropping any one of
// them leaves a minimal tree.
void Forest::merge_within(Chunk& chunk) {
  Index* const roots = &roots_[chunk.points.begin];
  std::size_t crossing = 0;
  for (std::size_t i = 0; i < chunk.root_count; ++i) {
    const Index root = roots[i];
    if (root == largest_) continue;
    const Index target = target_of(root);
    if (contains(chunk.points, target)) {
      parents_[root] = find(target);
    } else {
      std::swap(roots[crossing++], roots[i]);
    }
  }
  chunk.crossing_count = crossing;
  // Only the roots that are still their own parents stay on the list.
  std::size_t kept = crossing;
  for (std::size_t i = crossing; i < chunk.root_count; ++i) {
    const Index root = roots[i];
    const Index top = parents_[root] = find(root);
    sizes_[top] += top == root ? 0 : sizes_[root];
    roots[kept] = root;
    kept += top == root;
  }
  chunk.root_count = kept;
}

void Forest::merge_across_chunks() {
  const auto for_each_crossing = [&](const auto& visit) {
    for (const Chunk& chunk : chunks_) {
      std::for_each_n(&roots_[chunk.points.begin], chunk.crossing_count, visit);
    }
  };
  for_each_crossing([&](Index root) { parents_[root] = find(target_of(root)); });
  for_each_crossing([&](Index root) {
    const Index top = parents_[root] = find(root);
    if (top != root) sizes_[top] += sizes_[root];
  });
}

void Forest::relabel(Chunk& chunk) {
  // One step leads to the top within the old root's chunk, and one more across chunks.
  const Index* const parents = parents_.data();
  Index* const components = components_.data();
  const Span points = chunk.points;
  for (Index i = points.begin; i < points.end; ++i) components[i] = parents[parents[components[i]]];

  Index* const roots = &roots_[points.begin];
  chunk.root_count =
      static_cast<std::size_t>(std::remove_if(roots, roots + chunk.root_count,
                                              [&](Index root) { return parents[root] != root; }) -
                               roots);
  Index greatest_size = 0;
  chunk.largest = kNoIndex;
  std::for_each_n(roots, chunk.root_count, [&](Index root) {
    edges_[root].square = kNoEdge;
    if (sizes_[root] > greatest_size) {
      greatest_size = sizes_[root];
      chunk.largest = root;
    }
  });
}

void Forest::rest_the_largest() {
  largest_ = kNoIndex;
  for (const Chunk& chunk : chunks_) {
    if (chunk.largest == kNoIndex) continue;
    if (largest_ == kNoIndex || sizes_[chunk.largest] > sizes_[largest_]) largest_ = chunk.largest;
  }
  edges_[largest_].square = -1;
}

void Forest::merge_along_best_edges(Team& team) {
  team.run(chunks_.size(), [&](std::size_t task, std::size_t) { merge_within(chunks_[task]); });
  merge_across_chunks();
  team.run(chunks_.size(), [&](std::size_t task, std::size_t) { relabel(chunks_[task]); });
  component_count_ = 0;
  for (const Chunk& chunk : chunks_) component_count_ += chunk.root_count;
  rest_the_largest();
}

}  // namespace entrospan::detail
