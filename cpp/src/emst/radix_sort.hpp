// A stable radix sort.
#pragma once

#include <cstddef>

#include "kernels/layout.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

struct KeyedRow {
  double key;
  Index row;
};

/// Sorts edges by `square` or rows by `key`, which may be any number but NaN. `spare` has room for
/// as many. Returns whichever of the two arrays holds the result.
template <class Item>
Item* radix_sort(Item* items, Item* spare, std::size_t count, Team& team);

}  // namespace entrospan::detail
