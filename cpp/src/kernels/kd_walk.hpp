// A packet of queries from one leaf walks the KD-tree together.
#pragma once

#include "kernels/distance.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {

/// Up to kLeafSize queries, each looking within its own squared bound.
template <class T, class Dim>
struct Packet {
  Dim d;
  std::size_t count;
  T* coordinates;  // axis by axis, kLeafSize apart
  T* bounds;       // negative in the last vector's unused lanes

  /// The queries whose bound reaches into the box. Here lanes are queries.
  [[nodiscard]] HWY_INLINE LeafMask reaching(const T* box) const {
    const Splatted<T, Dim> low(box, 1);
    const Splatted<T, Dim> high(box + d, 1);
    LeafMask reach = 0;
    for (std::size_t q = 0; q < count; q += kLanes<T>) {
      const auto square = sum_of_squares<T>(d, [&](std::size_t axis) ENTROSPAN_INLINE_LAMBDA {
        const auto own = load(coordinates + axis * kLeafSize + q);
        return own - hn::Min(hn::Max(own, low[axis]), high[axis]);
      });
      reach |= bits_of<T>(square < load(bounds + q)) << q;
    }
    return reach;
  }

  /// The points of a leaf that lie within query q's bound, and their squared distances. Here lanes
  /// are the leaf's points, because few of the queries reach any one leaf.
  HWY_INLINE LeafMask scan(std::size_t q, const T* leaf, std::size_t stride, std::size_t size,
                           T* squares) const {
    const Splatted<T, Dim> query(coordinates + q, kLeafSize);
    const auto bound = splat(bounds[q]);
    LeafMask within = 0;
    for (std::size_t i = 0; i < size; i += kLanes<T>) {
      const auto square = squares_to(d, query, leaf + i, stride);
      store(square, squares + i);
      within |= bits_of<T>(square < bound) << i;
    }
    return within & low_bits(size);
  }

  [[nodiscard]] HWY_INLINE T widest_bound() const {
    auto widest = load(bounds);
    for (std::size_t q = kLanes<T>; q < count; q += kLanes<T>) {
      widest = hn::Max(widest, load(bounds + q));
    }
    return greatest_lane<T>(widest);
  }
};

/// Visits the leaves around `start`, nearer ones first, for queries that lie inside `home`.
/// The visitor has: widest_square(), the farthest that any query still looks; reaching(node), the
/// queries that need that node; and visit(leaf, queries).
template <class Dim, class Visitor>
HWY_INLINE void walk_outwards(const TreeView& tree, Dim d, Index start, const double* home,
                              Visitor& visitor) {
  const auto gap_to = [&](Index node, std::size_t axis) ENTROSPAN_INLINE_LAMBDA {
    const double* box = tree.boxes + std::size_t{node} * 2 * d;
    return larger(box[axis] - home[d + axis], home[axis] - box[d + axis]);
  };
  Index pending[kMaxDepth + 1];
  double widest = visitor.widest_square();
  for (Index done = start; done != 0; done = tree.nodes[done].parent) {
    const Node& parent = tree.nodes[tree.nodes[done].parent];
    const Index sibling = 2 * parent.first_child + 1 - done;
    const double gap = larger(gap_to(sibling, parent.axis), 0.0);
    if (gap * gap >= widest) continue;

    pending[0] = sibling;
    for (std::size_t waiting = 1; waiting > 0;) {
      const Index current = pending[--waiting];
      const LeafMask queries = visitor.reaching(current);
      if (queries == 0) continue;
      const Node& node = tree.nodes[current];
      if (node.first_child == 0) {
        visitor.visit(node.points, queries);
        continue;
      }
      const Index second_is_nearer =
          gap_to(node.first_child + 1, node.axis) < gap_to(node.first_child, node.axis);
      pending[waiting++] = node.first_child + 1 - second_is_nearer;
      pending[waiting++] = node.first_child + second_is_nearer;
    }
    widest = visitor.widest_square();
  }
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
