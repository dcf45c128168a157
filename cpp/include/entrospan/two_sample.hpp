// Do two samples come from one distribution? Answered from the tree that spans them both.
#pragma once

#include <cstddef>
#include <cstdint>

#include "entrospan/execution.hpp"
#include "entrospan/points.hpp"

namespace entrospan {

struct TwoSampleOptions {
  std::size_t n_resamples = 9999;
  std::uint64_t seed = 0;
};

struct TwoSampleResult {
  /// The squared excess of edges within the samples (Friedman and Rafsky), plus their squared
  /// imbalance (Chen and Friedman), each in standard deviations. A deficit counts as 0.
  double statistic;
  double pvalue;  ///< (1 + relabellings that score as high) / (1 + n_resamples)
  std::size_t edges_within_x;
  std::size_t edges_within_y;
};

/// A permutation test, exact even with ties. Each sample needs two points. Distances are
/// Euclidean, so give the columns comparable scales first.
TwoSampleResult two_sample_test(PointView x, PointView y, const TwoSampleOptions& options = {},
                                const Execution& execution = {});

}  // namespace entrospan
