// From neighbour lists, which float32 chose, to the exact edges that the tree might use.
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<double>;
constexpr std::size_t kWitnesses = 3;

/// Exact squared distances from each point to its listed neighbours, and from those to the first
/// few among them, the witnesses.
struct Triangles {
  alignas(64) double sides[kListSize][kLeafSize];
  alignas(64) double bases[kWitnesses][kListSize][kLeafSize];

  template <bool kFirstAxis>
  HWY_INLINE void add_axis(const double* column, Span span, const LeafLists& lists) {
    const auto add_square = [](Vec<double> step, double* sum) ENTROSPAN_INLINE_LAMBDA {
      store(kFirstAxis ? step * step : load(sum) + step * step, sum);
    };
    for (std::size_t q = 0; q < span.end - span.begin; q += kWidth) {
      const auto own = load(column + span.begin + q);
      Vec<double> near[kListSize];
      for (std::size_t rank = 0; rank < kListSize; ++rank) {
        double gathered[kWidth];
        for (std::size_t lane = 0; lane < kWidth; ++lane) {
          gathered[lane] = column[lists.neighbours[rank][q + lane]];
        }
        near[rank] = load(gathered);
        add_square(own - near[rank], sides[rank] + q);
        for (std::size_t witness = 0; witness < smaller(kWitnesses, rank); ++witness) {
          add_square(near[witness] - near[rank], bases[witness][rank] + q);
        }
      }
    }
  }

  /// The points whose edge of this rank is the longest side of a triangle. No minimal tree has it.
  [[nodiscard]] HWY_INLINE LeafMask ruled_out(std::size_t rank, std::size_t count) const {
    LeafMask longest = 0;
    for (std::size_t q = 0; q < count; q += kWidth) {
      auto detour = splat(kInfinity<double>);
      for (std::size_t witness = 0; witness < smaller(kWitnesses, rank); ++witness) {
        detour = hn::Min(detour, hn::Max(load(sides[witness] + q), load(bases[witness][rank] + q)));
      }
      longest |= bits_of<double>(detour < load(sides[rank] + q)) << q;
    }
    return longest;
  }
};

SquaredEdge* list_candidate_edges(const Columns& points, Span span, const LeafLists& lists,
                                  Index first_listed, const double* radii, SquaredEdge* edges) {
  Triangles triangles;
  triangles.add_axis<true>(points.values, span, lists);
  for (std::size_t axis = 1; axis < points.d; ++axis) {
    triangles.add_axis<false>(points.values + axis * points.stride, span, lists);
  }
  const std::size_t count = span.end - span.begin;
  for (std::size_t rank = 0; rank < kListSize; ++rank) {
    for (LeafMask kept = low_bits(count) & ~triangles.ruled_out(rank, count); kept != 0;
         kept &= kept - 1) {
      const std::size_t q = lowest_bit(kept);
      const auto from = static_cast<Index>(span.begin + q);
      const Index to = lists.neighbours[rank][q];
      const double square = triangles.sides[rank][q];
      // An earlier point whose radius holds this one has already dealt with their edge.
      const bool earlier = to - first_listed < from - first_listed;
      const bool repeated = earlier & (square < radii[earlier ? to : from]);
      *edges = {square, from, to};
      edges += !repeated;
    }
  }
  return edges;
}

}  // namespace

void add_candidate_kernels(Kernels& table) { table.list_candidate_edges = list_candidate_edges; }

}  // namespace entrospan::detail::ENTROSPAN_TARGET
