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
    limits[owner] = insert_key<kListSize>(keys + owner * kListSize, make_key(bound, other));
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

class DenseSearch {
 public:
  HWY_INLINE DenseSearch(const DenseView& dense, const Index* components, float* scratch,
                         Queries& queries)
      : dense_(dense), components_(components), rows_(scratch), queries_(queries) {
    const std::size_t d = dense.exact.d;
    for (float& limit : no_limits_) limit = -kInfinity<float>;
    for (std::size_t q = 0; q < (queries.count + kTileRows - 1) / kTileRows * kTileRows; ++q) {
      const Index point = queries.point[q < queries.count ? q : 0];
      const float* from = first_coordinate(dense.panels, d, point);
      float* to = scratch + (first_coordinate(scratch, d, q) - scratch);
      for (std::size_t at = 0; at < d * kPanelWidth; at += kPanelWidth) to[at] = from[at];
      norms_[q] = dense.half_norms[point];
      limits_[q] = -kInfinity<float>;
    }
    update_limits();
  }

  /// Searches the panels from `first_panel` on whose centres share one panel.
  HWY_INLINE void search_panels(std::size_t first_panel) {
    std::uint32_t reached[kLeafSize / kTileRows];
    std::uint32_t wanted = 0;
    for (std::size_t row = 0; row < queries_.count; row += kTileRows) {
      wanted |= reached[row / kTileRows] = balls_reached(row, first_panel);
    }
    for (; wanted != 0; wanted &= wanted - 1) {
      const std::size_t panel = lowest_bit(wanted);
      const std::size_t column = (first_panel + panel) * kPanelWidth;
      const Index first_label = components_[column];
      const bool uniform = own_of(column, first_label) == low_bits(kPanelWidth);
      const LeafMask idle =
          uniform ? in_component(queries_.component, queries_.count, first_label) : 0;
      const LeafMask active = low_bits(queries_.count) & ~idle;
      for (std::size_t row = 0; row < queries_.count; row += kTileRows) {
        const bool needed = (reached[row / kTileRows] >> panel & 1U) != 0;
        if (needed && (active >> row & low_bits(kTileRows)) != 0) search_tile(row, column);
      }
    }
  }

 private:
  HWY_INLINE void update_limits() {
    for (std::size_t q = 0; q < queries_.count; ++q) {
      limits_[q] = filter_limit(dense_, queries_.bound[q]);
    }
  }

  [[nodiscard]] HWY_INLINE LeafMask own_of(std::size_t column, Index component) const {
    return in_component(components_ + column, kPanelWidth, component);
  }

  HWY_NOINLINE std::uint32_t compute_tile(std::size_t row, std::size_t column) {
    return tile_.compute(dense_, first_coordinate(rows_, dense_.exact.d, row), norms_ + row,
                         limits_ + row, column, no_limits_);
  }

  /// The panels whose balls come within the bound of any query in one tile.
  HWY_INLINE std::uint32_t balls_reached(std::size_t row, std::size_t first_panel) {
    compute_tile(row, dense_.first_centre + first_panel);
    std::uint64_t reached = 0;
    for (std::size_t r = 0; r < kTileRows; ++r) {
      if (limits_[row + r] < 0) continue;
      const auto own_radius = hn::Sqrt(splat(limits_[row + r]));
      for (std::size_t i = 0; i < kPanelWidth; i += kWidth) {
        const auto both = own_radius + load(dense_.ball_radii + first_panel + i);
        const auto rounded_up = both * both * splat(1 + 0x1p-20F);
        reached |= bits_of<float>(load(tile_.bounds[r] + i) < rounded_up) << i;
      }
    }
    return static_cast<std::uint32_t>(reached);
  }

  HWY_INLINE void search_tile(std::size_t row, std::size_t column) {
    for (auto rows_hit = compute_tile(row, column); rows_hit != 0; rows_hit &= rows_hit - 1) {
      const std::size_t r = lowest_bit(rows_hit);
      const std::size_t q = row + r;
      LeafMask hits = tile_.hits[r] & ~own_of(column, queries_.component[q]);
      for (; hits != 0; hits &= hits - 1) {
        if (!(tile_.bounds[r][lowest_bit(hits)] < limits_[q])) continue;
        const auto point = static_cast<Index>(column + lowest_bit(hits));
        const double square = square_between(dense_.exact, queries_.point[q], point);
        if (!(square < queries_.bound[q])) continue;
        record_find(queries_, q, point, square);
        update_limits();
      }
    }
  }

  Tile tile_;
  float norms_[kLeafSize];
  float limits_[kLeafSize];
  float no_limits_[kPanelWidth];
  const DenseView& dense_;
  const Index* const components_;
  const float* const rows_;  // the queries, in panels
  Queries& queries_;
};

void search_dense(const DenseView& dense, const Index* components, float* scratch,
                  Queries& queries) {
  DenseSearch search(dense, components, scratch, queries);
  for (std::size_t panel = 0; panel * kPanelWidth < dense.n; panel += kPanelWidth) {
    search.search_panels(panel);
  }
}

}  // namespace

void add_dense_kernels(Kernels& table) {
  table.list_dense_neighbours = list_dense_neighbours;
  table.search_dense = search_dense;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
