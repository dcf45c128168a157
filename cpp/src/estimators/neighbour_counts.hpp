// The counts behind Kraskov, Stögbauer and Grassberger's estimator of mutual information.
#pragma once

#include <cstddef>
#include <vector>

#include "entrospan/points.hpp"
#include "neighbours/kd_tree.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Rows 0, stride, 2 * stride and so on, each with one ball for every k in `ranks`.
struct Balls {
  std::vector<std::size_t> ranks;
  std::size_t stride;
  std::vector<double> squared_radii;  // ball by ball within a row
};

/// One of two paired variables, indexed once for any number of partners.
class Margin {
 public:
  Margin(PointView points, Team& team);

  [[nodiscard]] PointView points() const { return {values_.data(), values_.size() / d_, d_}; }

  /// Writes how many points lie strictly inside each ball, with the one at its centre.
  void count(const Balls& balls, Row* counts, Team& team) const;

 private:
  std::size_t d_;
  std::vector<double> values_;
  std::vector<double> sorted_;  // of a scalar
  KdTree tree_;                 // of a vector
};

/// Returns the balls that reach the k-th nearest pair, where two pairs are as far apart as the
/// larger of their Euclidean distances in `x` and in `y`.
Balls joint_balls(const Margin& x, const Margin& y, std::vector<std::size_t> ranks,
                  std::size_t stride, Team& team);

}  // namespace entrospan::detail
