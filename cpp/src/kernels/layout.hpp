// The plain data that the tree kernels share with the code that drives them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace entrospan::detail {

using Index = std::uint32_t;
inline constexpr Index kNoIndex = ~Index{0};

struct Span {
  Index begin;
  Index end;
};

static constexpr std::size_t size_of(Span span) { return span.end - span.begin; }
static constexpr bool contains(Span span, Index point) {
  return point - span.begin < span.end - span.begin;
}

struct Range {
  double low;
  double high;
};

/// Whether values in this range of magnitudes can go to a Solver as they are. If so, two that
/// differ do so by at least 2^-452.
static constexpr bool is_ordinary_scale(Range magnitudes) {
  return magnitudes.low >= 0x1p-400 && magnitudes.high <= 0x1p400;
}

/// Squared lengths are summed in axis order without fused multiply-adds, so every engine and
/// instruction set gives an edge the same bits.
struct SquaredEdge {
  double square;
  Index from;
  Index to;
};

/// The farthest neighbour, counting the point itself, that a search of all pairs can find.
inline constexpr std::size_t kMostRanks = 25;

inline constexpr std::size_t kPrimBatch = 4;
inline constexpr std::size_t kPrimExtraColumns = 3;

/// Points stored axis by axis: coordinate `axis` of point i is values[axis * stride + i].
struct Columns {
  double* values;
  std::size_t stride;
  std::size_t d;
};

/// A set of one leaf's points, or of one batch's queries.
using LeafMask = std::uint64_t;
inline constexpr std::size_t kLeafSize = 64;

/// The builder guarantees this bound, which lets walks keep their stack in a local array.
inline constexpr std::size_t kMaxDepth = 128;

struct Node {
  Span points;
  Index parent;
  Index first_child;  // the second follows it; 0 in a leaf
  Index axis;         // the first child lies lower on it
};

struct TreeView {
  Columns points;
  const Node* nodes;
  const double* boxes;  // per node, d lows and then d highs
};

/// Doubles of scratch that a walk of the tree needs.
inline constexpr std::size_t kWalkScratchPerAxis = kLeafSize + 4;
inline constexpr std::size_t kWalkScratchPadding = 32;

inline constexpr std::size_t kListSize = 8;
inline constexpr std::size_t kLongListSize = 16;  // for densities rather than trees

/// A float32 squared distance above a point's index, so that integer order is distance order.
/// The bias makes every key a normal double too, in the same order.
using ListKey = std::uint64_t;
inline constexpr ListKey kKeyBias = ListKey{1} << 52U;

/// For up to kLeafSize points: near neighbours, about nearest first, and a squared radius within
/// which there are no others. Spare places hold some valid point, often the owner itself.
template <std::size_t kSize>
struct ListsOf {
  Index neighbours[kSize][kLeafSize];
  double radii[kLeafSize];
};
using LeafLists = ListsOf<kListSize>;
using LongLeafLists = ListsOf<kLongListSize>;

/// Points that look for their nearest neighbour in another component. Lengths are squared.
/// Afterwards no such neighbour is nearer than `bound`, and `found` holds any that was met.
struct Queries {
  std::size_t count;
  std::size_t patience;  // how many distances a walk of the tree may measure
  Index point[kLeafSize];
  Index component[kLeafSize];
  double bound[kLeafSize];
  double floor[kLeafSize];  // another query's find lowers `bound` no further than this
  double found_square[kLeafSize];
  Index found[kLeafSize];  // kNoIndex for none
};

inline constexpr std::size_t kPanelWidth = 32;

/// Centred and scaled float32 copies of the points, in panels of kPanelWidth, axis by axis.
/// For two points, half_norms[i] + half_norms[j] - dot(i, j) <= exact square * to_filter_units.
struct DenseView {
  Columns exact;
  std::size_t n;
  const float* panels;
  const float* half_norms;  // infinite in the last panel's unused places
  double to_filter_units;
  // A ball around each panel. The centres follow the points, in panels of their own.
  std::size_t first_centre;
  const float* ball_radii;  // their squares are in the filter's units
};

}  // namespace entrospan::detail
