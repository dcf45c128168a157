#include "detect/design.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

#include "support/validation.hpp"

namespace entrospan::detail {

std::size_t Design::kept() const {
  return static_cast<std::size_t>(std::llround((1 - trim) * static_cast<double>(window)));
}

Design checked_design(std::size_t window, std::size_t d, const DetectorOptions& options) {
  require_count("the number of points in a window", window, kMinWindow, kMaxPoints);
  require_count("the number of columns", d, 1, kMaxDetectorDimension);
  require_rate(options.false_alarm_rate);
  if (!(options.order > 0 && options.order <= 1)) {
    throw std::invalid_argument("order must be in (0, 1], got " + to_text(options.order));
  }
  if (!(options.trim >= 0 && options.trim < 1)) {
    throw std::invalid_argument("trim must be in [0, 1), got " + to_text(options.trim));
  }
  if (options.statistic == Statistic::kOmnibus &&
      (options.trim != 0 || options.order != DetectorOptions{}.order)) {
    throw std::invalid_argument("order and trim apply only to the length statistic");
  }
  const Design design{window, d, options.statistic, options.order, options.trim};
  if (design.kept() < kMinWindow) {
    throw std::invalid_argument("trim " + to_text(options.trim) + " keeps " +
                                std::to_string(design.kept()) + " of " + std::to_string(window) +
                                " points; at least " + std::to_string(kMinWindow) + " must remain");
  }
  return design;
}

void require_rate(double false_alarm_rate) {
  if (!(false_alarm_rate >= kMinFalseAlarmRate && false_alarm_rate < 1)) {
    throw std::invalid_argument("false_alarm_rate must be in [" + to_text(kMinFalseAlarmRate) +
                                ", 1), the limit of calibration, got " + to_text(false_alarm_rate));
  }
}

}  // namespace entrospan::detail
