// After an alarm: which column changed, and at which row?
#pragma once

#include <cstddef>
#include <optional>

#include "detect/window_loop.hpp"

namespace entrospan::detail {

/// Looks again at the rows that a workspace fetched last, and counts from the first of them.
class Diagnosis {
 public:
  Diagnosis(const Transform& transform, const Workspace& space);

  /// The column that has changed most, given the others. If none clearly has, `hint`.
  [[nodiscard]] std::size_t most_changed_column(std::optional<std::size_t> hint) const;

  /// The same among the columns that move one whitened column.
  [[nodiscard]] std::size_t source_of(std::size_t whitened_column) const;

  /// The maximum-likelihood change point. It is 0 unless a later row gains `margin` in deviance.
  [[nodiscard]] std::size_t change_point(std::size_t column, double margin) const;

  /// The place of the first value that is outside the cube.
  [[nodiscard]] std::size_t first_outside() const;

  /// The first row of the longest gap.
  [[nodiscard]] std::size_t start_of_gap(std::size_t column) const;

  /// The first row whose value is about as unlikely, by `tail`, as any.
  [[nodiscard]] std::size_t first_extreme(std::size_t column, const Table& tail) const;

 private:
  /// Writes a column's residuals given the other columns, which are standard normal if nothing has
  /// changed (Hawkins's regression adjustment), and returns the factor that standardised them.
  double write_residuals(std::size_t column) const;
  [[nodiscard]] double deviance_of(std::size_t column) const;
  template <class Filter>
  [[nodiscard]] std::size_t most_changed(std::optional<std::size_t> hint,
                                         const Filter& is_candidate) const;
  /// The row from which the column repeats one value to the end, if that is no chance.
  [[nodiscard]] std::optional<std::size_t> stuck_since(std::size_t column) const;

  const Transform& transform_;
  const Whitening* whitening_;
  const Transformer& transformer_;
  const double* cube_;
  double* residuals_;
  PointView raw_;
};

}  // namespace entrospan::detail
