// What is measured on each window.
#pragma once

#include <cstddef>

#include "entrospan/detector.hpp"

namespace entrospan::detail {

struct Design {
  std::size_t window;
  std::size_t d;
  Statistic statistic;
  double order;
  double trim;

  /// The points left for the tree after trimming.
  [[nodiscard]] std::size_t kept() const;
};

/// Throws for a size or an option that is out of range.
Design checked_design(std::size_t window, std::size_t d, const DetectorOptions& options);

void require_rate(double false_alarm_rate);

}  // namespace entrospan::detail
