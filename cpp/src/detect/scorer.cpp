#include "detect/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "kernels/kernels.hpp"
#include "support/validation.hpp"

namespace entrospan::detail {

using std::to_string;

void Scorer::require_valid(WindowsView windows) const {
  if (windows.n != design().window || windows.d != design().d) {
    throw std::invalid_argument("each window must have shape (" + to_string(design().window) +
                                ", " + to_string(design().d) + "), got (" + to_string(windows.n) +
                                ", " + to_string(windows.d) + ")");
  }
  if (windows.count == 0) return;
  require_shape(windows[0]);
  const std::size_t values = windows.count * windows.n * windows.d;
  if (std::isfinite(kernels().magnitude_range(windows.data, values).high)) return;
  for (std::size_t i = 0; i < windows.count; ++i) {
    require_finite(windows[i], "window " + to_string(i));
  }
}

template <class Copy>
void Scorer::score_each(std::size_t count, const Copy& copy, const Flatten& flatten,
                        Detection* rows, const Execution& execution) const {
  const std::size_t values = design().window * design().d;
  const auto fetch = [&](std::size_t index, double* points) {
    const std::uint64_t stop = copy(index, points);
    if (flatten) flatten(points);
    if (kernels().inside_unit_interval(points, values)) {
      rows[index] = {0, 1, false, Cause::kNone, stop};
    } else {
      rows[index] = {std::numeric_limits<double>::infinity(), 0, true, Cause::kSupport, stop};
      std::fill_n(points, values, 0.0);  // its tree is built with its batch's, and ignored
    }
  };
  const WindowStatistic& statistic = calibration_.statistic;
  loop_.run(count, execution, fetch, [&](std::size_t index, const SpannedWindow& window) {
    Detection& row = rows[index];
    if (row.cause == Cause::kSupport) return;
    const Parts parts = statistic.all_parts(window);
    const double evidence = statistic.evidence(parts);
    row.statistic = statistic.reported(parts, evidence);
    row.pvalue = calibration_.ranks.pvalue(evidence);
    row.alarm = row.pvalue <= calibration_.false_alarm_rate;
    if (row.alarm) row.cause = statistic.cause(parts);
  });
}

void Scorer::score(WindowsView windows, std::size_t step, const Flatten& flatten, Detection* rows,
                   const Execution& execution) const {
  require_valid(windows);
  const auto copy = [&](std::size_t index, double* points) {
    std::copy_n(windows[index].data, windows.n * windows.d, points);
    return windows.n + index * step;
  };
  score_each(windows.count, copy, flatten, rows, execution);
}

void Scorer::update(SlidingWindows& stream, PointView chunk, const Flatten& flatten,
                    Detection* rows, const Execution& execution) const {
  const auto copy = [&](std::size_t index, double* points) {
    stream.copy_window(chunk, index, points);
    return stream.stop(index);
  };
  score_each(stream.finished_by(chunk.n), copy, flatten, rows, execution);
  stream.advance(chunk);
}

}  // namespace entrospan::detail
