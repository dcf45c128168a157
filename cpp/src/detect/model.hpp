// A model is all that a detector knows before its stream begins. It never changes.
#pragma once

#include <cstddef>
#include <vector>

#include "detect/calibration.hpp"
#include "detect/charts.hpp"
#include "transform/transform.hpp"

namespace entrospan::detail {

/// One account of what normal windows are like.
struct Hypothesis {
  Transform transform;
  Calibration calibration;
  std::vector<Chart> charts;
};

struct Model {
  /// One, or two if the reference could be either a recording or a table. A window must then
  /// reject both, and the first explains the alarm.
  std::vector<Hypothesis> hypotheses;
  double false_alarm_rate;
  std::size_t step;
  bool allows_missing;
  std::vector<std::size_t> wandering;

  [[nodiscard]] const Design& design() const { return hypotheses[0].calibration.omnibus.design; }

  /// How many rows before a window its transforms read.
  [[nodiscard]] std::size_t past() const;

  /// Call before use. Throws unless the parts fit each other, so that running it is safe whoever
  /// made it.
  void prepare();
};

}  // namespace entrospan::detail
