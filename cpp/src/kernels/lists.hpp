// What the KD-tree's kernels and the dense ones share: neighbour lists and query bookkeeping.
#pragma once

#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {

/// `square` must not be negative.
HWY_INLINE ListKey make_key(float square, std::size_t point) {
  return ListKey{bit_cast<std::uint32_t>(square)} << 32U | point;
}

HWY_INLINE float square_of(ListKey key) {
  return bit_cast<float>(static_cast<std::uint32_t>(key >> 32U));
}

/// Keeps the kSize least keys in order, without branches, and returns the last one's square.
template <std::size_t kSize, std::size_t kStride>
HWY_INLINE float insert_key(ListKey* list, ListKey key) {
  ListKey kept = key;
  for (std::size_t rank = 0; rank < kSize; ++rank) {
    const ListKey held = list[rank * kStride];
    kept = smaller(held, key);
    key ^= held ^ kept;
    list[rank * kStride] = kept;
  }
  return square_of(kept);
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
