// The one rule for rounded values: which interval does each value of a column stand for?
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "transform/plain_grid.hpp"
#include "transform/repeats.hpp"

namespace entrospan::detail {

/// How far a cell reaches on each side of its value.
struct Cell {
  double below;
  double above;
};

/// Reads cells from a column's own ties, with no single grid, so that steps, significant digits,
/// converted units and heaps on round numbers are all alike. Keeps its memory between columns.
class CellFinder {
 public:
  /// Takes memory now for columns of up to n values.
  void reserve(std::size_t n);

  /// Writes a cell for each value of a column that has repeats, `stride` apart. Fewer than three
  /// distinct values are no sign of rounding, and their cells are empty.
  void find(const Repeats& column, Cell* cells, std::size_t stride);

  /// After `find`: whether a row's value is far more common than those around it, and has no cell
  /// that would explain that.
  [[nodiscard]] bool is_atom(const Repeats& column, std::size_t row) const;

 private:
  /// A distinct value.
  struct Level {
    double value;
    std::size_t count;
    double tied_pairs;     ///< ordered pairs of equal values, in the levels up to this one
    double nearest_pairs;  ///< the same for pairs that are one finest gap apart
    std::size_t touching;  ///< the larger count of the two cells that touch its narrow one
    Cell narrow;
    Cell wide;  ///< for a heap
    std::size_t narrow_count;
    std::size_t copies_written;

    [[nodiscard]] bool is_heap() const { return count > 1 && count > 2 * touching; }
  };

  void sort_levels(const Repeats& column);
  void find_narrow_cells();
  [[nodiscard]] bool is_crowded(std::size_t level) const;
  void widen_to_peers(std::size_t at);

  PlainGrid grid_;
  std::vector<double> distinct_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> level_of_;  ///< for each row that stands for its value
  std::vector<Level> levels_;
};

/// How many Metropolis sweeps take a row from an even draw in its cells to the density's, if the
/// widest cell is `width` conditional standard deviations. None, if `values` values cannot tell.
std::size_t metropolis_sweeps(double width, std::size_t values);

}  // namespace entrospan::detail
