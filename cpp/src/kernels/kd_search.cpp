// The exact search for a neighbour in another component, where the lists cannot settle it.
#include "kernels/kd_walk.hpp"
#include "kernels/lists.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

template <class Dim>
class ForeignSearch {
 public:
  HWY_INLINE ForeignSearch(const TreeView& tree, Dim d, const Index* components,
                           const Index* node_labels, double* scratch, Queries& queries)
      : tree_(tree),
        components_(components),
        node_labels_(node_labels),
        queries_(queries),
        packet_{d, queries.count, scratch, queries.bound},
        home_(scratch + kLeafSize * d) {
    for (std::size_t axis = 0; axis < d; ++axis) {
      const double* column = tree.points.values + axis * tree.points.stride;
      double* own = packet_.coordinates + axis * kLeafSize;
      Range range{kInfinity<double>, -kInfinity<double>};
      for (std::size_t q = 0; q < queries.count; ++q) {
        own[q] = column[queries.point[q]];
        range = {smaller(range.low, own[q]), larger(range.high, own[q])};
      }
      home_[axis] = range.low;
      home_[d + axis] = range.high;
    }
    const std::size_t last = (queries.count - 1) / kLanes<double> * kLanes<double>;
    const auto used = hn::FirstN(kTag<double>, queries.count - last);
    store(hn::IfThenElse(used, load(queries.bound + last), splat(-1.0)), queries.bound + last);
  }

  /// The box around the queries.
  [[nodiscard]] HWY_INLINE const double* home() const { return home_; }

  [[nodiscard]] HWY_INLINE double widest_square() const { return packet_.widest_bound(); }

  /// The queries for which the node is not all their own component.
  [[nodiscard]] HWY_INLINE LeafMask foreign_to(Index node) const {
    return low_bits(packet_.count) &
           ~in_component(queries_.component, packet_.count, node_labels_[node]);
  }

  [[nodiscard]] HWY_INLINE bool gave_up() const { return work_ > queries_.patience; }

  HWY_INLINE LeafMask reaching(Index node) {
    const LeafMask foreign = foreign_to(node);
    if (foreign == 0 || gave_up()) return 0;
    work_ += packet_.count;
    return foreign & packet_.reaching(tree_.boxes + std::size_t{node} * 2 * packet_.d);
  }

  HWY_INLINE void visit(Span leaf, LeafMask queries) {
    const std::size_t size = leaf.end - leaf.begin;
    work_ += size * hwy::PopCount(queries);
    alignas(64) double squares[kLeafSize];
    for (; queries != 0; queries &= queries - 1) {
      const std::size_t q = lowest_bit(queries);
      LeafMask hits =
          packet_.scan(q, tree_.points.values + leaf.begin, tree_.points.stride, size, squares) &
          ~in_component(components_ + leaf.begin, size, queries_.component[q]);
      if (hits == 0) continue;
      std::size_t nearest = lowest_bit(hits);
      while ((hits &= hits - 1) != 0) {
        const std::size_t slot = lowest_bit(hits);
        nearest = squares[slot] < squares[nearest] ? slot : nearest;
      }
      record_find(queries_, q, static_cast<Index>(leaf.begin + nearest), squares[nearest]);
    }
  }

 private:
  const TreeView tree_;
  const Index* const components_;
  const Index* const node_labels_;
  Queries& queries_;
  const Packet<double, Dim> packet_;
  double* const home_;
  std::size_t work_ = 0;
};

template <class Dim>
HWY_NOINLINE bool search(const TreeView& tree, Dim d, Index leaf, const Index* components,
                         const Index* node_labels, double* scratch, Queries& queries) {
  ForeignSearch<Dim> searcher(tree, d, components, node_labels, scratch, queries);
  searcher.visit(tree.nodes[leaf].points, searcher.foreign_to(leaf));
  walk_outwards(tree, d, leaf, searcher.home(), searcher);
  return !searcher.gave_up();
}

}  // namespace

void add_kd_search_kernels(Kernels& table) {
  table.search_tree = [](const TreeView& tree, Index leaf, const Index* components,
                         const Index* node_labels, double* scratch, Queries& queries) {
    return with_dimension(tree.points.d, [&](auto d) {
      return search(tree, d, leaf, components, node_labels, scratch, queries);
    });
  };
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
