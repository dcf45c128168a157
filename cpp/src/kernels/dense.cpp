// All pairs, as a float32 matrix product whose entries are lower bounds on squared distances.
// emst/dense_source.cpp derives the allowance that makes them so.
#include "kernels/distance.hpp"
#include "kernels/lists.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<float>;
constexpr std::size_t kTileRows = kWidth >= 16 ? 8 : 4;  // as many as the registers hold

HWY_INLINE const float* first_coordinate(const float* panels, std::size_t d, std::size_t point) {
  return panels + point / kPanelWidth * kPanelWidth * d + point % kPanelWidth;
}

/// The bounds between kTileRows points and one panel.
struct Tile {
  alignas(64) float bounds[kTileRows][kPanelWidth];
  std::uint32_t hits[kTileRows];

  /// A hit is a bound below its row's limit or its column's. Returns the rows that have one.
  HWY_INLINE std::uint32_t compute(const DenseView& dense, const float* rows,
                                   const float* row_norms, const float* row_limits,
                                   std::size_t first_column, const float* column_limits) {
    const std::size_t d = dense.exact.d;
    const float* panel = dense.panels + first_column * d;
    for (std::uint32_t& row_hits : hits) row_hits = 0;
    for (std::size_t offset = 0; offset < kPanelWidth; offset += 2 * kWidth) {
      Vec<float> sums[kTileRows][2];
      for_each_cell([&](std::size_t row, std::size_t half) ENTROSPAN_INLINE_LAMBDA {
        const float* column_norms = dense.half_norms + first_column + offset + half * kWidth;
        sums[row][half] = load(column_norms) + splat(row_norms[row]);
      });
      for (std::size_t at = 0; at < d * kPanelWidth; at += kPanelWidth) {
        for_each_cell([&](std::size_t row, std::size_t half) ENTROSPAN_INLINE_LAMBDA {
          const auto columns = load(panel + at + offset + half * kWidth);
          sums[row][half] = hn::NegMulAdd(columns, splat(rows[at + row]), sums[row][half]);
        });
      }
      for_each_cell([&](std::size_t row, std::size_t half) ENTROSPAN_INLINE_LAMBDA {
        const std::size_t column = offset + half * kWidth;
        const auto limit = hn::Max(splat(row_limits[row]), load(column_limits + column));
        store(sums[row][half], bounds[row] + column);
        hits[row] |= static_cast<std::uint32_t>(bits_of<float>(sums[row][half] < limit) << column);
      });
    }
    std::uint32_t rows_hit = 0;
    for (std::size_t row = 0; row < kTileRows; ++row) {
      rows_hit |= static_cast<std::uint32_t>(hits[row] != 0) << row;
    }
    return rows_hit;
  }

 private:
  /// Unrolled by construction, so that the sums stay in registers.
  template <std::size_t kCell = 0, class Body>
  static HWY_INLINE void for_each_cell(const Body& body) {
    body(kCell / 2, kCell % 2);
    if constexpr (kCell + 1 < 2 * kTileRows) for_each_cell<kCell + 1>(body);
  }
};

void list_dense_neighbours(const DenseView& dense, Span first, Span second, ListKey* keys,
                           float* limits) {
  const auto offer = [&](std::size_t owner, std::size_t other, float bound) {
    limits[owner] = insert_key<kListSize, 1>(keys + owner * kListSize, make_key(bound, other));
  };
  Tile tile;
  for (std::size_t column = second.begin; column < second.end; column += kPanelWidth) {
    const std::size_t end = smaller<std::size_t>(first.end, column + kPanelWidth);
    for (std::size_t row = first.begin; row < end; row += kTileRows) {
      std::uint32_t rows_hit =
          tile.compute(dense, first_coordinate(dense.panels, dense.exact.d, row),
                       dense.half_norms + row, limits + row, column, limits + column);
      for (; rows_hit != 0; rows_hit &= rows_hit - 1) {
        const std::size_t r = lowest_bit(rows_hit);
        for (std::uint32_t hits = tile.hits[r]; hits != 0; hits &= hits - 1) {
          const std::size_t c = lowest_bit(hits);
          if (row + r >= column + c) continue;
          const float bound = tile.bounds[r][c] > 0 ? tile.bounds[r][c] : 0.0F;
          offer(row + r, column + c, bound);
          offer(column + c, row + r, bound);
        }
      }
    }
  }
}

/// Rounds up, so that no pair inside the bound is filtered out.
HWY_INLINE float filter_limit(const DenseView& dense, double bound) {
  const double limit = bound * dense.to_filter_units * (1 + 0x1p-22) + 0x1p-120;
  if (bound <= 0) return -kInfinity<float>;
  return limit < 0x1p120 ? static_cast<float>(limit) : kInfinity<float>;
}

void search_dense(const DenseView& dense, const Index* components, float* scratch,
                  Queries& queries) {
  const std::size_t d = dense.exact.d;
  float norms[kLeafSize];
  float limits[kLeafSize];
  float no_limits[kPanelWidth];
  for (float& limit : no_limits) limit = -kInfinity<float>;
  for (std::size_t q = 0; q < kLeafSize; ++q) {
    const bool used = q < queries.count;
    const Index point = queries.point[used ? q : 0];
    const float* from = first_coordinate(dense.panels, d, point);
    float* to = scratch + (first_coordinate(scratch, d, q) - scratch);
    for (std::size_t at = 0; at < d * kPanelWidth; at += kPanelWidth) to[at] = from[at];
    norms[q] = dense.half_norms[point];
    limits[q] = filter_limit(dense, used ? queries.bound[q] : 0);
  }

  const auto confirm = [&](std::size_t q, std::size_t column, const float* bounds, LeafMask hits) {
    for (; hits != 0; hits &= hits - 1) {
      if (!(bounds[lowest_bit(hits)] < limits[q])) continue;
      const auto point = static_cast<Index>(column + lowest_bit(hits));
      const double square = square_between(dense.exact, queries.point[q], point);
      if (square < queries.bound[q]) record_find(queries, q, point, square);
      limits[q] = filter_limit(dense, queries.bound[q]);
    }
  };
  Tile tile;
  for (std::size_t column = 0; column < dense.n; column += kPanelWidth) {
    const auto own_of = [&](Index component) {
      return in_component(components + column, kPanelWidth, component);
    };
    const bool uniform = own_of(components[column]) == low_bits(kPanelWidth);
    const LeafMask idle =
        uniform ? in_component(queries.component, queries.count, components[column]) : 0;
    for (std::size_t row = 0; row < queries.count; row += kTileRows) {
      if ((~idle >> row & low_bits(kTileRows)) == 0) continue;
      std::uint32_t rows_hit = tile.compute(dense, first_coordinate(scratch, d, row), norms + row,
                                            limits + row, column, no_limits);
      for (; rows_hit != 0; rows_hit &= rows_hit - 1) {
        const std::size_t r = lowest_bit(rows_hit);
        const LeafMask foreign = tile.hits[r] & ~own_of(queries.component[row + r]);
        confirm(row + r, column, tile.bounds[r], foreign);
      }
    }
  }
}

}  // namespace

void add_dense_kernels(Kernels& table) {
  table.list_dense_neighbours = list_dense_neighbours;
  table.search_dense = search_dense;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
