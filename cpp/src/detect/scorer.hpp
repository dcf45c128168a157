// Runs a model on windows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "detect/model.hpp"
#include "detect/window_loop.hpp"
#include "entrospan/detector.hpp"

namespace entrospan::detail {

/// Windows that are the model's step apart.
class ConsecutiveWindows : public WindowSource {
 public:
  std::size_t count = 0;
  std::uint64_t first_stop = 0;
  /// Whether an onset may be sought among the rows before a window.
  bool looks_back = false;

 protected:
  ~ConsecutiveWindows() = default;
};

/// Several threads may use it at once.
class Scorer {
 public:
  /// See WindowLoop for `allocates_once`.
  Scorer(Model model, bool allocates_once);

  [[nodiscard]] const Model& model() const { return model_; }

  /// Writes a row for each window. `last_alarm` is the stream's latest before them, if any.
  void score(const ConsecutiveWindows& windows, Detection last_alarm, Detection* rows,
             const Execution& execution) const;

 private:
  [[nodiscard]] Detection detect(const ConsecutiveWindows& windows,
                                 const SpannedWindow& window) const;
  void test_second_hypothesis(const ConsecutiveWindows& windows, Detection* rows,
                              const Execution& execution) const;
  void trace_back(const ConsecutiveWindows& windows, std::size_t index, const Detection& last_alarm,
                  Detection& row) const;

  Model model_;
  WindowLoop loop_;
};

}  // namespace entrospan::detail
