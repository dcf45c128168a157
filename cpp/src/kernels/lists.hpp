// What the KD-tree's kernels and the dense ones share: neighbour lists and query bookkeeping.
#pragma once

#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {

/// `square` must not be negative.
HWY_INLINE ListKey make_key(float square, std::size_t point) {
  return (ListKey{bit_cast<std::uint32_t>(square)} << 32U | point) + kKeyBias;
}

HWY_INLINE float square_of(ListKey key) {
  return bit_cast<float>(static_cast<std::uint32_t>((key - kKeyBias) >> 32U));
}

/// Keeps the kSize least keys in order, without branches, and returns the last one's square.
/// Keys are compared as doubles, because few processors have a minimum of 64-bit integers.
template <std::size_t kSize>
HWY_INLINE float insert_key(ListKey* list, ListKey key) {
  constexpr std::size_t kWidth = kLanes<double>;
  const auto keys_at = [list](std::size_t rank) ENTROSPAN_INLINE_LAMBDA {
    return hn::BitCast(kTag<double>, load(list + rank));
  };
  const auto lower = [&](std::size_t rank, Vec<double> to) ENTROSPAN_INLINE_LAMBDA {
    store(hn::BitCast(kTag<ListKey>, hn::Min(keys_at(rank), to)), list + rank);
  };
  const auto offered = splat(bit_cast<double>(key));
  for (std::size_t rank = kSize - kWidth; rank > 0; rank -= kWidth) {
    lower(rank, hn::Max(keys_at(rank - 1), offered));
  }
  constexpr std::int64_t kLaneBefore[] = {0, 0, 1, 2, 3, 4, 5, 6};
  const auto before =
      hn::TableLookupLanes(keys_at(0), hn::SetTableIndices(kTag<double>, kLaneBefore));
  lower(0, hn::IfThenElse(hn::FirstN(kTag<double>, 1), offered, hn::Max(before, offered)));
  return square_of(list[kSize - 1]);
}

/// One bit for each of the first `count` labels that equals `component`; later bits are arbitrary.
HWY_INLINE LeafMask in_component(const Index* labels, std::size_t count, Index component) {
  LeafMask same = 0;
  for (std::size_t i = 0; i < count; i += kLanes<Index>) {
    same |= bits_of<Index>(load(labels + i) == splat(component)) << i;
  }
  return same;
}

/// Notes that query q has found `point`, inside its bound. A component needs only its shortest
/// edge, so the other queries of that component narrow their search too.
HWY_INLINE void record_find(Queries& queries, std::size_t q, Index point, double square) {
  const Index component = queries.component[q];
  for (std::size_t other = 0; other < queries.count; ++other) {
    const double bound = queries.bound[other];
    const double narrowed = smaller(bound, larger(square, queries.floor[other]));
    queries.bound[other] = queries.component[other] == component ? narrowed : bound;
  }
  queries.bound[q] = square;
  queries.found_square[q] = square;
  queries.found[q] = point;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
