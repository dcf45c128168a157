// Scores windows against a calibration, for the C++ Detector and the Python one alike.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include "detect/calibration.hpp"
#include "detect/window_loop.hpp"
#include "entrospan/detector.hpp"
#include "entrospan/sliding_windows.hpp"

namespace entrospan::detail {

/// Sends one window's finite values to the unit cube, in place. It runs on any thread.
using Flatten = std::function<void(double* window)>;

class Scorer {
 public:
  explicit Scorer(Calibration calibration)
      : calibration_(std::move(calibration)), loop_(calibration_.statistic.design) {}

  [[nodiscard]] const Calibration& calibration() const { return calibration_; }
  [[nodiscard]] const Design& design() const { return calibration_.statistic.design; }

  /// Throws unless the windows, if any, have our shape and finite values.
  void require_valid(WindowsView windows) const;

  /// Writes a row for each window, as if they were `step` points apart in a new stream.
  void score(WindowsView windows, std::size_t step, const Flatten& flatten, Detection* rows,
             const Execution& execution) const;

  /// Writes a row for each window that a valid `chunk` finishes, and then advances the stream.
  void update(SlidingWindows& stream, PointView chunk, const Flatten& flatten, Detection* rows,
              const Execution& execution) const;

 private:
  /// copy(index, points) writes a window and returns its stop.
  template <class Copy>
  void score_each(std::size_t count, const Copy& copy, const Flatten& flatten, Detection* rows,
                  const Execution& execution) const;

  Calibration calibration_;
  WindowLoop loop_;
};

}  // namespace entrospan::detail
