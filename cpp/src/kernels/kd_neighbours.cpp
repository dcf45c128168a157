// Neighbour lists for one leaf's points, found in float32.
//
// Boruvka needs no exact neighbours, only a radius that certainly holds no unlisted point. So each
// leaf works in a frame of its own, centred on it and scaled to put its points within 1 of the
// origin. That keeps float32 accurate at any offset or scale.
//
// With u = 2^-24, rounding moves a query by at most u, and a point at distance D from it by at most
// u (1 + D). Summing the squares errs by at most (d + 2) u of their sum, and a key in the leaf's
// own pass drops up to 2^-17 of it. Hence sqrt(key) is within relative_error * D + kAbsoluteError
// of D.
#include "kernels/kd_walk.hpp"
#include "kernels/lists.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr double kAbsoluteError = 0x1p-22;
constexpr float kFarSquare = 0x1p100F;  // nothing beyond this is listed
constexpr std::int32_t kSlotBits = kLeafSize - 1;

template <std::size_t kSize, class Dim>
class LeafNeighbours {
 public:
  HWY_INLINE LeafNeighbours(const TreeView& tree, Dim d, Index leaf, double* scratch)
      : tree_(tree),
        d_(d),
        own_(tree.nodes[leaf].points),
        packet_{d, own_.end - own_.begin, reinterpret_cast<float*>(scratch), bounds_},
        visited_(packet_.coordinates + kLeafSize * d),
        origin_(scratch + kLeafSize * d),
        box_(reinterpret_cast<float*>(origin_ + 2 * d + kLanes<double>)) {
    // A leaf too small to fill its own lists must see well beyond itself.
    choose_frame(packet_.count > kSize ? leaf : tree.nodes[leaf].parent);
    to_frame(own_, packet_.coordinates);
  }

  /// A sorting network over the leaf's own points, a vector of queries at a time. The keys' lowest
  /// bits hold the neighbour's slot in the leaf.
  HWY_INLINE void list_within_leaf() {
    const auto far = splat(bit_cast<std::int32_t>(kFarSquare));
    for (std::size_t q = 0; q < packet_.count; q += kLanes<float>) {
      const auto own_slot = hn::Iota(kTag<std::int32_t>, static_cast<std::int32_t>(q));
      Vec<std::int32_t> least[kSize];
      for (auto& key : least) key = hn::Or(far, own_slot);
      auto slot = splat<std::int32_t>(0);
      for (std::size_t i = 0; i < packet_.count; ++i, slot = slot + splat<std::int32_t>(1)) {
        const Splatted<float, Dim> point(packet_.coordinates + i, kLeafSize);
        const auto square = squares_to(d_, point, packet_.coordinates + q, kLeafSize);
        auto key = hn::OrAnd(slot, hn::BitCast(kTag<std::int32_t>, square), splat(~kSlotBits));
        key = hn::IfThenElse(own_slot == slot, hn::Or(far, slot), key);
        for (std::size_t rank = kSize - 1; rank > 0; --rank) {
          least[rank] = hn::Min(least[rank], hn::Max(least[rank - 1], key));
        }
        least[0] = hn::Min(least[0], key);
      }
      for (std::size_t rank = 0; rank < kSize; ++rank) widen(least[rank], q, rank);
      const auto bound = hn::BitCast(kTag<float>, hn::And(least[kSize - 1], splat(~kSlotBits)));
      store(hn::IfThenElse(hn::FirstN(kTag<float>, packet_.count - q), bound, splat(-1.0F)),
            bounds_ + q);
    }
    work_ += 2 * packet_.count;
  }

  [[nodiscard]] HWY_INLINE double widest_square() const {
    return static_cast<double>(packet_.widest_bound()) * unit_ * unit_;
  }

  HWY_INLINE LeafMask reaching(Index node) {
    const double* box = tree_.boxes + std::size_t{node} * 2 * d_;
    for (std::size_t i = 0; i < 2 * d_; i += kLanes<double>) {
      store_in_frame(load(box + i), load(origin_ + i), box_ + i);
    }
    work_ += 2;
    return packet_.reaching(box_);
  }

  HWY_INLINE void visit(Span leaf, LeafMask queries) {
    to_frame(leaf, visited_);
    work_ += 4 + hwy::PopCount(queries);
    LeafMask hits[kLeafSize + 1];
    std::uint8_t owners[kLeafSize + 1];
    std::size_t waiting = 0;
    for (; queries != 0; queries &= queries - 1) {
      const std::size_t q = lowest_bit(queries);
      hits[waiting] = packet_.scan(q, visited_, kLeafSize, leaf.end - leaf.begin, squares_[q]);
      owners[waiting] = static_cast<std::uint8_t>(q);
      waiting += hits[waiting] != 0;
    }
    // One hit per query in each sweep: the insertions are independent and the loops predictable.
    while (waiting > 0) {
      std::size_t unfinished = 0;
      for (std::size_t i = 0; i < waiting; ++i) {
        const std::uint8_t q = owners[i];
        const LeafMask found = hits[i];
        const std::size_t slot = lowest_bit(found);
        bounds_[q] = insert_key<kSize>(keys_[q], make_key(squares_[q][slot], leaf.begin + slot));
        hits[unfinished] = found & (found - 1);
        owners[unfinished] = q;
        unfinished += (found & (found - 1)) != 0;
      }
      waiting = unfinished;
    }
  }

  HWY_INLINE void publish(ListsOf<kSize>& lists) const {
    const double relative_error = 0x1p-17 + static_cast<double>(d_ + 6) * 0x1p-24;
    for (std::size_t q = 0; q < packet_.count; q += kLanes<double>) {
      const auto bound = hn::PromoteTo(kTag<double>, hn::LoadU(kHalfTag, bounds_ + q));
      const auto radius = hn::Sqrt(hn::Abs(bound)) * splat(1 - relative_error);
      const auto certain = hn::Max(radius - splat(kAbsoluteError), splat(0.0)) * splat(unit_);
      store(certain * certain, lists.radii + q);
    }
    for (std::size_t rank = 0; rank < kSize; ++rank) {
      for (std::size_t q = 0; q < packet_.count; q += kLanes<float>) {
        for (std::size_t lane = 0; lane < kLanes<float>; ++lane) {
          const auto neighbour = static_cast<Index>(keys_[q + lane][rank]);
          lists.neighbours[rank][q + lane] = q + lane < packet_.count ? neighbour : own_.begin;
        }
      }
    }
  }

  [[nodiscard]] HWY_INLINE std::size_t work() const { return work_; }

 private:
  static constexpr hn::Rebind<float, hn::ScalableTag<double>> kHalfTag{};

  static HWY_INLINE std::size_t round_up(std::size_t count) {
    return (count + kLanes<float> - 1) / kLanes<float> * kLanes<float>;
  }

  HWY_INLINE void choose_frame(Index node) {
    const double* box = tree_.boxes + std::size_t{node} * 2 * d_;
    double diagonal = 0x1p-1000;  // squared; the start covers widths whose squares underflow
    store(splat(0.0), origin_ + 2 * d_);
    for (std::size_t axis = 0; axis < d_; ++axis) {
      const double width = box[d_ + axis] - box[axis];
      origin_[axis] = origin_[d_ + axis] = box[axis] + width / 2;
      diagonal += width * width;
    }
    unit_ = hn::GetLane(hn::Sqrt(splat(diagonal)));
    per_unit_ = 1 / unit_;
  }

  HWY_INLINE void store_in_frame(Vec<double> values, Vec<double> origin, float* to) const {
    hn::StoreU(hn::DemoteTo(kHalfTag, (values - origin) * splat(per_unit_)), kHalfTag, to);
  }

  HWY_INLINE void to_frame(Span leaf, float* to) const {
    const Dim d = d_;
    const Splatted<double, Dim> origin(origin_, 1);
    const double* from = tree_.points.values + leaf.begin;
    const std::size_t stride = tree_.points.stride;
    const std::size_t size = round_up(leaf.end - leaf.begin);
    for (std::size_t i = 0; i < size; i += kLanes<double>) {
      for (std::size_t axis = 0; axis < d; ++axis) {
        store_in_frame(load(from + axis * stride + i), origin[axis], to + axis * kLeafSize + i);
      }
    }
  }

  /// From keys that hold a slot of this leaf to keys that can hold any point.
  HWY_INLINE void widen(Vec<std::int32_t> narrow, std::size_t q, std::size_t rank) {
    std::int32_t lanes[kLanes<float>];
    store(narrow, lanes);
    for (std::size_t lane = 0; lane < kLanes<float>; ++lane) {
      keys_[q + lane][rank] = make_key(bit_cast<float>(lanes[lane] & ~kSlotBits),
                                       own_.begin + static_cast<Index>(lanes[lane] & kSlotBits));
    }
  }

  alignas(64) ListKey keys_[kLeafSize][kSize];
  alignas(64) float squares_[kLeafSize][kLeafSize];
  alignas(64) float bounds_[kLeafSize] = {};
  const TreeView tree_;
  const Dim d_;
  const Span own_;
  const Packet<float, Dim> packet_;
  float* const visited_;  // the leaf being scanned
  double* const origin_;  // twice over, to match a box
  float* const box_;      // the node being tested
  double unit_ = 1;
  double per_unit_ = 1;
  std::size_t work_ = 0;
};

template <std::size_t kSize, class Dim>
HWY_NOINLINE std::size_t list_neighbours(const TreeView& tree, Dim d, Index leaf, double* scratch,
                                         ListsOf<kSize>& lists) {
  LeafNeighbours<kSize, Dim> neighbours(tree, d, leaf, scratch);
  neighbours.list_within_leaf();
  walk_outwards(tree, d, leaf, tree.boxes + std::size_t{leaf} * 2 * d, neighbours);
  neighbours.publish(lists);
  return neighbours.work();
}

template <std::size_t kSize>
std::size_t list_leaf_neighbours(const TreeView& tree, Index leaf, double* scratch,
                                 ListsOf<kSize>& lists) {
  return with_dimension(tree.points.d,
                        [&](auto d) { return list_neighbours(tree, d, leaf, scratch, lists); });
}

}  // namespace

void add_kd_neighbour_kernels(Kernels& table) {
  table.list_leaf_neighbours = list_leaf_neighbours<kListSize>;
  table.list_more_leaf_neighbours = list_leaf_neighbours<kLongListSize>;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
