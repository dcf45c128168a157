// Simulates windows in which nothing has changed, to learn what a statistic's values are worth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "detect/null_distribution.hpp"
#include "detect/window_statistic.hpp"
#include "entrospan/detector.hpp"

namespace entrospan::detail {

struct Calibration {
  WindowStatistic statistic;
  RankTable ranks;
  double false_alarm_rate;
};

enum class Purpose : std::uint8_t {
  kManyWindows,  ///< the rate must hold for this one simulation, so it is long
  kOneTest,      ///< its errors may average out, so it is short; a sample holds the tested points
};

/// The null is uniform, or else the subsets of `sample`.
Calibration calibrate(std::size_t window, std::size_t d, const std::optional<PointView>& sample,
                      const DetectorOptions& options, Purpose purpose, const Execution& execution);

}  // namespace entrospan::detail
