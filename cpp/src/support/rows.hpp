#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"

namespace entrospan::detail {

/// Writes the coordinates of some rows, one after another.
inline void gather_rows(PointView points, const std::vector<Row>& rows, double* values) {
  for (const Row row : rows) {
    values = std::copy_n(points.data + static_cast<std::size_t>(row) * points.d, points.d, values);
  }
}

inline std::vector<double> gather_rows(PointView points, const std::vector<Row>& rows) {
  std::vector<double> values(rows.size() * points.d);
  gather_rows(points, rows, values.data());
  return values;
}

}  // namespace entrospan::detail
