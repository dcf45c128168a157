// Calibrated alarms on windows of points that should be uniform on the unit cube.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "entrospan/execution.hpp"
#include "entrospan/points.hpp"
#include "entrospan/sliding_windows.hpp"

namespace entrospan {

namespace detail {
class Scorer;
}

inline constexpr std::size_t kMinWindow = 4;
inline constexpr std::size_t kMaxDetectorDimension = 1024;
inline constexpr double kMinFalseAlarmRate = 1e-5;

enum class Statistic : std::uint8_t {
  kOmnibus,  ///< pooled evidence of a change of any kind; large values alarm
  kLength,   ///< the tree's length, which is Hero and Michel's test; small values alarm
};

enum class Cause : std::uint8_t {
  kNone,         ///< no alarm
  kShift,        ///< a mean has moved
  kSpread,       ///< a column is wider or narrower, or a point lies far out
  kCorrelation,  ///< columns vary together
  kClump,        ///< a region, or a band of one column, is too full
  kHole,         ///< a region, or a band of one column, is too empty
  kStructure,    ///< none of these explains it
  kSupport,      ///< a point lies outside the cube
};

/// "shift", "spread" and so on; "" for kNone.
const char* to_string(Cause cause);

struct Detection {
  double statistic;  ///< infinite for kSupport
  double pvalue;     ///< 0 only for kSupport
  bool alarm;        ///< pvalue <= false_alarm_rate
  Cause cause;
  std::uint64_t stop;  ///< the points seen up to the window's end
};

struct DetectorOptions {
  /// The chance that one window of independent points raises a false alarm.
  double false_alarm_rate = 0.01;
  /// The points from one window's start to the next one's; 0 for disjoint windows.
  std::size_t step = 0;
  Statistic statistic = Statistic::kOmnibus;
  double order = 0.5;  ///< kLength sums edge^(d (1 - order)), or d ln(edge) at order 1
  double trim = 0.0;   ///< kLength leaves out this share of the points, the sparsest
  std::uint64_t seed = 0;
  /// Called now and then in a long calibration, on the calling thread, with the share done.
  std::function<void(double)> progress = nullptr;
};

/// Simulates the null distribution once, and then gives each window a p-value for about the price
/// of its tree. Send the data through the reference's conditional CDFs first.
///
/// Once warm it allocates nothing per window, unless it starts threads for a large one. Copies
/// share the calibration and have streams of their own. Several threads may call `score` at once.
class Detector {
 public:
  Detector(std::size_t window, std::size_t d, const DetectorOptions& options = {},
           const Execution& execution = {});

  /// Calibrates on subsets of `sample`, transformed points from normal operation, so the rate
  /// holds even if they are not quite uniform. They must not have served to fit the transform.
  Detector(std::size_t window, PointView sample, const DetectorOptions& options = {},
           const Execution& execution = {});

  /// Tests one window. The stream is untouched.
  [[nodiscard]] Detection score(PointView window) const;

  /// Tests each window, as if they had been cut from a new stream.
  [[nodiscard]] std::vector<Detection> score(WindowsView windows,
                                             const Execution& execution = {}) const;

  /// Adds points to the stream, and tests the windows that they finish. The result is valid until
  /// the next update. If this throws, the stream is as it was.
  const std::vector<Detection>& update(PointView chunk, const Execution& execution = {});

  /// Starts a new stream.
  void reset() { stream_.reset(); }

 private:
  SlidingWindows stream_;
  std::shared_ptr<const detail::Scorer> scorer_;
  std::vector<Detection> finished_;
};

/// The fewest points in a sample that can calibrate a Detector.
std::size_t least_sample_size(std::size_t window, double false_alarm_rate);

}  // namespace entrospan
