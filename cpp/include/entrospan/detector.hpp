// Calibrated alarms on windows of a stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "entrospan/execution.hpp"
#include "entrospan/points.hpp"
#include "entrospan/sliding_windows.hpp"

namespace entrospan {

inline constexpr std::size_t kMinWindow = 4;
inline constexpr std::size_t kMaxDetectorDimension = 1024;
inline constexpr double kMinFalseAlarmRate = 1e-5;

enum class Statistic : std::uint8_t {
  kOmnibus,  ///< sees a change of any kind; large values alarm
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
  kSupport,      ///< a point lies where the reference has no density
  kMissing,      ///< a column has more gaps than usual
};

/// "shift", "spread" and so on; "" for kNone.
const char* to_string(Cause cause);

struct Detection {
  double statistic;  ///< infinite for kSupport
  double pvalue;     ///< 0 only for kSupport
  bool alarm;        ///< pvalue <= false_alarm_rate
  Cause cause;
  std::uint64_t stop;        ///< the points seen up to the window's end
  std::int64_t column = -1;  ///< the one most to blame; -1 with no alarm
  std::int64_t onset = -1;   ///< the row of the stream where the change probably began, or -1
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

namespace detail {

class Scorer;
struct DetectorInternals;

/// A detector's place in its stream.
struct Stream {
  SlidingWindows windows;
  Detection last_alarm;
};

struct ColumnNames {
  std::vector<std::string> text;
  std::string python;  ///< the labels with their types, for Python alone
};

}  // namespace detail

/// Gives each window a p-value for about the price of its tree. One that is loaded from a file
/// takes raw values. One that is constructed here takes points that should be uniform on the unit
/// cube, so send the data through the reference's conditional CDFs first.
///
/// Once warm it allocates nothing per window, at any size. Threads start only for a call that has
/// many windows. Copies share the model and have streams of their own. Several threads may call
/// `score` at once.
class Detector {
 public:
  Detector(std::size_t window, std::size_t d, const DetectorOptions& options = {},
           const Execution& execution = {});

  /// Calibrates on subsets of `sample`, transformed points from normal operation, so the rate
  /// holds even if they are not quite uniform. They must not have served to fit the transform.
  Detector(std::size_t window, PointView sample, const DetectorOptions& options = {},
           const Execution& execution = {});

  /// Reads a file that `save` wrote, here or in Python. Throws std::invalid_argument if it is cut,
  /// damaged, oversized or of a newer format, and std::filesystem::filesystem_error if unreadable.
  static Detector load(const std::filesystem::path& path);

  /// Writes the model and the place in the stream. If this throws, an older file is as it was.
  void save(const std::filesystem::path& path) const;

  [[nodiscard]] std::size_t window() const { return stream_.windows.window(); }
  [[nodiscard]] std::size_t d() const { return stream_.windows.d(); }
  [[nodiscard]] std::size_t step() const { return stream_.windows.step(); }
  [[nodiscard]] double false_alarm_rate() const;
  /// The names of the columns, in the order that a point must have them. Empty if they have none.
  [[nodiscard]] const std::vector<std::string>& columns() const { return names_.text; }
  /// The columns that drifted in the reference, so that their level is not judged.
  [[nodiscard]] const std::vector<std::size_t>& wandering() const;

  /// Tests one window, as the first of a new stream. The detector's own stream is untouched.
  [[nodiscard]] Detection score(PointView window) const;

  /// Tests each window in that way. `stop` and `onset` count rows as if they were `step` apart.
  [[nodiscard]] std::vector<Detection> score(WindowsView windows,
                                             const Execution& execution = {}) const;

  /// Adds points to the stream, and tests the windows that they finish. The result is valid until
  /// the next update. If this throws, the stream is as it was. NaN is a missing reading if the
  /// reference was a sample in Python, and is otherwise refused.
  const std::vector<Detection>& update(PointView chunk, const Execution& execution = {});

  /// Starts a new stream.
  void reset();

 private:
  friend struct detail::DetectorInternals;
  explicit Detector(std::shared_ptr<const detail::Scorer> scorer);

  std::shared_ptr<const detail::Scorer> scorer_;
  detail::Stream stream_;
  detail::ColumnNames names_;
  std::vector<Detection> finished_;
};

/// The fewest points in a sample that can calibrate a Detector.
std::size_t least_sample_size(std::size_t window, double false_alarm_rate);

}  // namespace entrospan
