// Most rounded columns have one even grid that explains their ties. Finding it needs no sorting.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "transform/repeats.hpp"

namespace entrospan::detail {

/// On a true grid, there are as many ordered pairs within a cell as pairs in neighbouring cells.
bool has_too_many_ties(double tied_pairs, double nearest_pairs);

class PlainGrid {
 public:
  /// Takes memory now for columns of up to n values.
  void reserve(std::size_t n);

  /// The grid's step, or 0 if there is none. The column must have repeats.
  [[nodiscard]] double step_of(const Repeats& column);

 private:
  std::vector<std::uint32_t> occupancy_;  ///< all 0 between calls
  std::vector<std::uint32_t> cells_;
};

}  // namespace entrospan::detail
