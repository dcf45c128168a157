#include "neighbours/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>

#include "kernels/kernels.hpp"
#include "support/random.hpp"

namespace entrospan::detail {
namespace {

// Midpoint cuts keep cells fat and find the gaps between clusters, but on data that spans many
// scales each removes only a few points. Deeper down we cut at the median, and at last simply halve
// the range, which the walks allow because they trust only the boxes.
constexpr std::size_t kMidpointDepth = 56;
constexpr std::size_t kMedianDepth = 96;
static_assert(kMedianDepth + 32 <= kMaxDepth);

// A sample's box is nearly as good as the node's, costs no pass, and ignores far-out points.
constexpr std::size_t kSampleSize = 32;
constexpr std::size_t kSampledAbove = 512;
using Sample = std::array<Index, kSampleSize>;

constexpr std::size_t kBranchSize = 4096;  // a subtree this small is never shared between threads

/// Each worker's box has cache lines of its own.
std::size_t box_stride(std::size_t d) { return 2 * d + 16; }

Sample draw_sample(Span span) {
  Random random(span.begin, span.end);
  Sample sample{};
  for (Index& point : sample) point = span.begin + static_cast<Index>(random.below(size_of(span)));
  return sample;
}

void fit_sample_box(const Columns& points, const Sample& sample, double* box) {
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    const double* column = points.values + axis * points.stride;
    Range range{column[sample[0]], column[sample[0]]};
    for (const Index point : sample) {
      range = {std::min(range.low, column[point]), std::max(range.high, column[point])};
    }
    box[axis] = range.low;
    box[points.d + axis] = range.high;
  }
}

double sample_median(const double* column, Sample sample) {
  Index* const middle = sample.data() + kSampleSize / 2;
  std::nth_element(sample.data(), middle, sample.data() + kSampleSize,
                   [column](Index a, Index b) { return column[a] < column[b]; });
  return column[*middle];
}

std::size_t widest_axis(const double* box, std::size_t d) {
  std::size_t widest = 0;
  double greatest_width = 0;
  for (std::size_t axis = 0; axis < d; ++axis) {
    const double width = box[d + axis] - box[axis];
    widest = width > greatest_width ? axis : widest;
    greatest_width = std::max(greatest_width, width);
  }
  return widest;
}

/// Returns the first of the two new nodes.
Index add_children(std::vector<Node>& nodes, Index parent, Index axis, Index middle) {
  const auto first = static_cast<Index>(nodes.size());
  const Span span = nodes[parent].points;
  nodes[parent].first_child = first;
  nodes[parent].axis = axis;
  nodes.push_back({{span.begin, middle}, parent, 0, 0});
  nodes.push_back({{middle, span.end}, parent, 0, 0});
  return first;
}

}  // namespace

void KdTree::build(PointView points, Team& team) {
  size_ = points.n;
  // An odd number of cache lines, so that the columns do not compete for the same cache sets.
  const std::size_t stride = (divide_rounding_up(points.n + 16, 8) | 1U) * 8;
  columns_ = {values_.reserve(stride * points.d), stride, points.d};
  rows_.reserve(points.n);
  const std::size_t grain = divide_rounding_up(1U << 18U, points.d);
  team.run_ranges(points.n, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    constexpr std::size_t kCachedRows = 64;
    for (std::size_t first = begin; first < end; first += kCachedRows) {
      const std::size_t last = std::min(end, first + kCachedRows);
      for (std::size_t axis = 0; axis < points.d; ++axis) {
        double* column = columns_.values + axis * stride;
        for (std::size_t i = first; i < last; ++i) column[i] = points.data[i * points.d + axis];
      }
    }
    for (std::size_t i = begin; i < end; ++i) rows_[i] = static_cast<Index>(i);
  });
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    std::fill_n(columns_.values + axis * stride + points.n, stride - points.n, 0.0);
  }
  split_all(team);
}

void KdTree::split_all(Team& team) {
  // Room for leaves a quarter full: after one window, the next needs no allocation.
  const std::size_t usual_nodes = size_ / 8 + 2 * kMaxDepth;
  nodes_.reserve(usual_nodes);
  leaves_.reserve(usual_nodes / 2);
  misplaced_.reserve(size_);
  worker_boxes_.reserve(team.size() * box_stride(columns_.d));
  nodes_.assign(1, {{0, static_cast<Index>(size_)}, 0, 0, 0});
  if (team.size() == 1) {
    split_below(nodes_, {0, 0}, worker_boxes_.data(), team, 0);
  } else {
    split_top(team);
    branches_.resize(stumps_.size());
    team.run(stumps_.size(), [&](std::size_t task, std::size_t worker) {
      std::vector<Node> branch{nodes_[stumps_[task].node]};
      double* box = &worker_boxes_[worker * box_stride(columns_.d)];
      split_below(branch, {0, stumps_[task].depth}, box, team, worker);
      branches_[task] = std::move(branch);
    });
    for (std::size_t i = 0; i < stumps_.size(); ++i) graft(stumps_[i].node, branches_[i]);
    branches_.clear();
  }
  leaves_.clear();
  list_leaves(0);
  fit_boxes(team);
}

/// Splits a level at a time, until the stumps are small enough to share out evenly.
void KdTree::split_top(Team& team) {
  const std::size_t enough = std::max(kBranchSize, size_ / (8 * team.size()));
  stumps_.assign(1, {0, 0});
  for (;;) {
    const auto large = std::partition(stumps_.begin(), stumps_.end(), [&](Unsplit stump) {
      return size_of(nodes_[stump.node].points) > enough;
    });
    cuts_.resize(static_cast<std::size_t>(large - stumps_.begin()));
    if (cuts_.empty()) return;
    team.run(cuts_.size(), [&](std::size_t task, std::size_t worker) {
      cuts_[task] = cut(nodes_[stumps_[task].node].points, stumps_[task].depth,
                        &worker_boxes_[worker * box_stride(columns_.d)]);
    });
    for (std::size_t i = 0; i < cuts_.size(); ++i) {
      const Index first = add_children(nodes_, stumps_[i].node, cuts_[i].axis, cuts_[i].middle);
      stumps_[i] = {first, stumps_[i].depth + 1};
      stumps_.push_back({first + 1, stumps_[i].depth});
    }
  }
}

void KdTree::split_below(std::vector<Node>& nodes, Unsplit top, double* box, Team& team,
                         std::size_t worker) {
  const Span span = nodes[top.node].points;
  if (size_of(span) <= kLeafSize) return;
  if (size_of(span) * columns_.d > 1U << 16U) team.checkpoint(worker);
  const Cut where = cut(span, top.depth, box);
  const Index first = add_children(nodes, top.node, where.axis, where.middle);
  split_below(nodes, {first, top.depth + 1}, box, team, worker);
  split_below(nodes, {first + 1, top.depth + 1}, box, team, worker);
}

KdTree::Cut KdTree::cut(Span span, std::size_t depth, double* box) {
  const std::size_t d = columns_.d;
  const Cut halves{0, span.begin + static_cast<Index>(size_of(span) / 2)};
  if (depth >= kMedianDepth) return halves;

  const bool sampled = size_of(span) > kSampledAbove;
  if (sampled) fit_sample_box(columns_, draw_sample(span), box);
  if (!sampled || std::equal(box, box + d, box + d)) kernels().bounding_box(columns_, span, box);
  const std::size_t axis = widest_axis(box, d);
  const double low = box[axis];
  const double high = box[d + axis];
  if (!(low < high)) return halves;

  double threshold = low + (high - low) / 2;
  if (depth >= kMidpointDepth) {
    threshold = sample_median(columns_.values + axis * columns_.stride, draw_sample(span));
  }
  if (threshold <= low) threshold = std::nextafter(low, high);
  const Index middle =
      kernels().partition(columns_, rows_.data(), span, axis, threshold, &misplaced_[span.begin]);
  return middle > span.begin && middle < span.end ? Cut{static_cast<Index>(axis), middle} : halves;
}

/// The branch's root is the stump itself. Its other nodes go to the end of the tree's.
void KdTree::graft(Index stump, const std::vector<Node>& branch) {
  const auto offset = static_cast<Index>(nodes_.size() - 1);
  for (std::size_t i = 0; i < branch.size(); ++i) {
    Node node = branch[i];
    if (node.first_child != 0) node.first_child += offset;
    if (i == 0) {
      nodes_[stump] = node;
    } else {
      node.parent = node.parent == 0 ? stump : node.parent + offset;
      nodes_.push_back(node);
    }
  }
}

void KdTree::list_leaves(Index node) {
  const Index first = nodes_[node].first_child;
  if (first == 0) {
    leaves_.push_back(node);
  } else {
    list_leaves(first);
    list_leaves(first + 1);
  }
}

void KdTree::fit_boxes(Team& team) {
  const std::size_t d = columns_.d;
  boxes_.reserve(nodes_.capacity() * 2 * d);
  const auto box_of = [&](std::size_t node) { return &boxes_[node * 2 * d]; };
  team.run_ranges(leaves_.size(), 256, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) {
      kernels().bounding_box(columns_, nodes_[leaves_[i]].points, box_of(leaves_[i]));
    }
  });
  for (std::size_t node = nodes_.size(); node-- > 0;) {
    if (nodes_[node].first_child == 0) continue;
    const double* first = box_of(nodes_[node].first_child);
    const double* second = first + 2 * d;
    for (std::size_t axis = 0; axis < d; ++axis) {
      box_of(node)[axis] = std::min(first[axis], second[axis]);
      box_of(node)[d + axis] = std::max(first[d + axis], second[d + axis]);
    }
  }
}

std::size_t KdTree::leaf_holding(std::size_t point) const {
  const auto leaf = std::partition_point(
      leaves_.begin(), leaves_.end(), [&](Index node) { return nodes_[node].points.end <= point; });
  return static_cast<std::size_t>(leaf - leaves_.begin());
}

/// One probe per leaf. A few scattered copies do no harm, and are not worth a second build.
bool KdTree::duplicates_are_common() const {
  std::size_t affected = 0;
  for (const Index leaf : leaves_) {
    const Span span = nodes_[leaf].points;
    const auto probe = static_cast<Index>(span.begin + size_of(span) / 2);
    const LeafMask copies = kernels().copies_in_leaf(columns_, span, probe);
    affected += (copies & (copies - 1)) != 0;
  }
  return affected * 8 > leaves_.size();
}

std::size_t KdTree::collapse_duplicates(SquaredEdge* edges, Team& team) {
  if (!duplicates_are_common()) return 0;
  Index* const originals = misplaced_.data();
  std::size_t kept = 0;
  std::size_t dropped = 0;
  for (const Index leaf : leaves_) {
    team.checkpoint(0);
    const Span span = nodes_[leaf].points;
    // More copies than a leaf holds spill into the following leaves.
    LeafMask seen = kept > 0 ? kernels().copies_in_leaf(columns_, span, originals[kept - 1]) : 0;
    std::array<Index, kLeafSize> original_of{};
    if (kept > 0) original_of.fill(originals[kept - 1]);
    for (Index slot = 0; slot < size_of(span); ++slot) {
      if ((seen >> slot & 1U) != 0) {
        edges[dropped++] = {0, rows_[original_of[slot]], rows_[span.begin + slot]};
        continue;
      }
      originals[kept++] = span.begin + slot;
      const LeafMask copies = kernels().copies_in_leaf(columns_, span, span.begin + slot);
      for (LeafMask rest = copies; rest != 0; rest &= rest - 1) {
        const std::size_t lowest_bit = std::bitset<kLeafSize>(~rest & (rest - 1)).count();
        original_of[lowest_bit] = span.begin + slot;
      }
      seen |= copies;
    }
  }
  size_ = kept;
  const auto keep_originals = [&](auto* values) {
    for (std::size_t i = 0; i < kept; ++i) values[i] = values[originals[i]];
  };
  keep_originals(rows_.data());
  team.run(columns_.d, [&](std::size_t axis, std::size_t) {
    keep_originals(columns_.values + axis * columns_.stride);
  });
  split_all(team);
  return dropped;
}

}  // namespace entrospan::detail
