// Hero and Michel's greedy pruning: keep the points of the fullest cells.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "entrospan/points.hpp"
#include "neighbours/anchors.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Keeps its memory from one set of points to the next.
class Trimmer {
 public:
  /// The rows, ascending, of the k points where the density is highest, judged over about sqrt(n)
  /// neighbours. A shortest tree would favour lucky clumps; at this scale there are none, so the
  /// kept points are a fair sample of the densest region. The points must be finite.
  const std::vector<Row>& densest_rows(PointView points, std::size_t k, Search search, Team& team);

 private:
  void measure_sparseness(PointView points, std::size_t kept, Search search, Team& team);

  AnchorCells cells_;
  std::vector<Row> rows_;
  std::vector<double> anchors_;
  std::vector<std::pair<double, double>> sparseness_;
  std::vector<std::pair<double, double>> ranked_;
};

inline std::vector<Row> densest_rows(PointView points, std::size_t k, Team& team) {
  return Trimmer().densest_rows(points, k, Search::kFastest, team);
}

}  // namespace entrospan::detail
