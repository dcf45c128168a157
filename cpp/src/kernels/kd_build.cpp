// The passes over points that build the KD-tree.
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr Index kWidth = kLanes<double>;

void bounding_box(Columns points, Span span, double* box) {
  const Index tail = span.begin + (span.end - span.begin - 1) / kWidth * kWidth;
  const auto in_tail = hn::FirstN(kTag<double>, span.end - tail);
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    const double* column = points.values + axis * points.stride;
    auto low = splat(column[tail]);
    if (span.end - span.begin >= kWidth) {
      low = load(column + span.end - kWidth);
    } else {
      // Reading further would race with the thread that is splitting the next node.
      low = hn::IfThenElse(in_tail, load_partial(column + tail, span.end - tail, 0.0), low);
    }
    auto high = low;
    for (Index i = span.begin; i < tail; i += kWidth) {
      low = hn::Min(low, load(column + i));
      high = hn::Max(high, load(column + i));
    }
    box[axis] = least_lane<double>(low);
    box[points.d + axis] = greatest_lane<double>(high);
  }
}

Index count_below(const double* column, Span span, double threshold) {
  std::size_t count = 0;
  Index i = span.begin;
  for (; i + kWidth <= span.end; i += kWidth) {
    count += hn::CountTrue(kTag<double>, load(column + i) < splat(threshold));
  }
  for (; i < span.end; ++i) count += column[i] < threshold;
  return static_cast<Index>(count);
}

/// Lists the points for which (value < threshold) == kBelow, without branching on any. It writes
/// only within the first span.end - span.begin places of `listed`.
template <bool kBelow>
std::size_t list_side(const double* column, Span span, double threshold, Index* listed) {
  constexpr Index kStep = kLanes<Index>;
  std::size_t count = 0;
  Index i = span.begin;
  for (; i + kStep <= span.end; i += kStep) {
    std::uint64_t below = 0;
    for (Index part = 0; part < kStep; part += kWidth) {
      below |= bits_of<double>(load(column + i + part) < splat(threshold)) << part;
    }
    const std::uint64_t chosen = kBelow ? below : below ^ low_bits(kStep);
    const auto mask = hn::LoadMaskBits(kTag<Index>, reinterpret_cast<const std::uint8_t*>(&chosen));
    store(hn::Compress(hn::Iota(kTag<Index>, 0) + splat(i), mask), listed + count);
    count += hwy::PopCount(chosen);
  }
  for (; i < span.end; ++i) {
    listed[count] = i;
    count += (column[i] < threshold) == kBelow;
  }
  return count;
}

template <class T>
HWY_INLINE void swap_pairs(T* values, const Index* firsts, const Index* seconds,
                           std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const Index first = firsts[i];
    const Index second = seconds[i];
    const T held = values[first];
    values[first] = values[second];
    values[second] = held;
  }
}

Index partition(Columns points, Index* rows, Span span, std::size_t axis, double threshold,
                Index* scratch) {
  const double* column = points.values + axis * points.stride;
  const Index middle = span.begin + count_below(column, span, threshold);
  Index* too_high = scratch;
  const std::size_t misplaced = list_side<false>(column, {span.begin, middle}, threshold, too_high);
  Index* too_low = scratch + misplaced;
  list_side<true>(column, {middle, span.end}, threshold, too_low);
  swap_pairs(rows, too_high, too_low, misplaced);
  for (std::size_t moved = 0; moved < points.d; ++moved) {
    swap_pairs(points.values + moved * points.stride, too_high, too_low, misplaced);
  }
  return middle;
}

LeafMask copies_in_leaf(Columns points, Span leaf, Index point) {
  const std::size_t count = leaf.end - leaf.begin;
  const LeafMask itself = point >= leaf.begin ? LeafMask{1} << (point - leaf.begin) : 0;
  LeafMask copies = low_bits(count);
  for (std::size_t axis = 0; axis < points.d && copies != itself; ++axis) {
    const double* column = points.values + axis * points.stride;
    LeafMask equal = 0;
    for (std::size_t i = 0; i < count; i += kWidth) {
      equal |= bits_of<double>(load(column + leaf.begin + i) == splat(column[point])) << i;
    }
    copies &= equal | itself;
  }
  return copies;
}

}  // namespace

void add_kd_build_kernels(Kernels& table) {
  table.bounding_box = bounding_box;
  table.partition = partition;
  table.copies_in_leaf = copies_in_leaf;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
