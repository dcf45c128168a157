// The Voronoi cells of a subset of the points, the anchors: who lives in each, and how crowded its
// surroundings are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "entrospan/points.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Both find the same neighbours.
enum class Search : std::uint8_t {
  kFastest,
  kAllPairs,  ///< slower from about ten thousand points, but it never allocates twice
};

class AnchorCells {
 public:
  /// The anchors must be among the points, in their order, and k at most kMostRanks.
  void survey(PointView points, PointView anchors, std::size_t k, Search search, Team& team);

  /// The same where every point is an anchor, and only the `wanted` least radii are to be told from
  /// the rest. Those far from that cut are given as 0 or infinity.
  void survey_near_cut(PointView points, std::size_t k, std::size_t wanted);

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
  std::vector<Row> open_;  ///< rows that may be on either side of the cut
  std::vector<double> gathered_;
  Buffer<double> columns_;
  Buffer<double> nearest_;
};

}  // namespace entrospan::detail
