// Runs the omnibus on the null's windows, to learn what its values are worth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "detect/omnibus.hpp"
#include "entrospan/detector.hpp"
#include "transform/transform.hpp"

namespace entrospan::detail {

struct Calibration {
  Omnibus omnibus;
  /// -ln p, as a function of what Omnibus::combine returns.
  Table tail;
};

enum class Purpose : std::uint8_t {
  kManyWindows,  ///< the rate must hold for this one simulation, so it is long
  kOneTest,      ///< its errors may average out, so it is short; a sample holds the tested points
  kTailsOnly,    ///< only the components' tails matter, since a recording will set the rate
};

/// Simulates uniform windows, which serve every reference distribution.
Calibration calibrate(std::size_t window, std::size_t d, const DetectorOptions& options,
                      Purpose purpose, const Execution& execution);

/// Draws subsets of the raw rows in `sample`, and sends each through `transform`.
Calibration calibrate(std::size_t window, PointView sample, Transform transform,
                      const DetectorOptions& options, Purpose purpose, const Execution& execution);

/// What the windows of a recording that begin at `starts` give, for Python to fit tails to.
struct Measurements {
  std::vector<double> combined;
  std::vector<ColumnStatistics> columns;  ///< d for each window
};

Measurements measure_stretches(const Omnibus& omnibus, Transform transform, PointView recording,
                               const std::vector<Row>& starts, const Execution& execution);

}  // namespace entrospan::detail
