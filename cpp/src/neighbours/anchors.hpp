// The Voronoi cells of a subset of the points, the anchors: who lives in each, and how crowded its
// surroundings are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "entrospan/points.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Both find the same neighbours.
enum class Search : std::uint8_t {
  kFastest,
  kAllPairs,  ///< slower from about ten thousand points, but it never allocates twice
};

class AnchorCells {
 public:
  /// The anchors must be among the points, in their order.
  void survey(PointView points, PointView anchors, std::size_t k, Search search, Team& team);

  /// For each point: its nearest anchor, and the distance to that.
  std::vector<Row> homes;
  std::vector<double> home_distances;
  /// For each anchor: the distance to its k-th nearest anchor, counting itself, and how many points
  /// are at home in those k.
  std::vector<double> radii;
  std::vector<double> populations;

 private:
  void survey_all_pairs(PointView points, PointView anchors, std::size_t k, Team& team);
  void survey_by_index(PointView points, PointView anchors, std::size_t k, Team& team);
  void count_residents(std::size_t anchors);

  std::vector<double> residents_;
  std::vector<double> columns_;
  std::vector<double> scratch_;
};

}  // namespace entrospan::detail
