// The one rule for rounded values: which interval does each value of a column stand for?
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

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

  /// Takes in n values, `stride` apart, and returns how many repeat an earlier one. NaN is skipped.
  std::size_t count_repeats(const double* values, std::size_t n, std::size_t stride);

  /// Writes a cell for each value that was taken in, `stride` apart. Fewer than three distinct
  /// values are no sign of rounding, and their cells are empty.
  void find(Cell* cells, std::size_t stride);

  /// After `find`: whether a row's value is far more common than those around it, and has no cell
  /// that would explain that.
  [[nodiscard]] bool is_atom(std::size_t row) const;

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

  void sort_levels();
  void find_narrow_cells();
  [[nodiscard]] bool is_crowded(std::size_t level) const;
  void widen_to_peers(std::size_t level);

  std::vector<std::uint32_t> slots_;   ///< a hash table of row numbers, counted from 1
  std::vector<std::uint32_t> firsts_;  ///< for each row, the first one with its value
  std::vector<double> values_;
  std::vector<double> distinct_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> level_of_;  ///< for each row that is the first with its value
  std::vector<Level> levels_;
};

/// How many Metropolis sweeps take a row from an even draw in its cells to the density's, if the
/// widest cell is `width` conditional standard deviations. None, if `values` values cannot tell.
std::size_t metropolis_sweeps(double width, std::size_t values);

}  // namespace entrospan::detail
