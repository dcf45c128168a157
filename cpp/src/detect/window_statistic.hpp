// From a window to one measure of evidence, and to the word for what has changed.
#pragma once

#include <array>

#include "detect/design.hpp"
#include "detect/null_distribution.hpp"
#include "detect/parts.hpp"
#include "detect/probes.hpp"
#include "detect/window_loop.hpp"

namespace entrospan::detail {

/// The length statistic is the case with only one part, kShortTree.
struct WindowStatistic {
  explicit WindowStatistic(const Design& measured)
      : design(measured), probes(measured.d), baseline{{}, {}, probes.uniform_shares()} {}

  Design design;
  Probes probes;
  Baseline baseline;
  /// The square of the length below which an edge counts as short.
  double short_square = 1;
  std::array<FittedTail, kPartCount> tails{};

  [[nodiscard]] Parts tree_parts(const SpannedWindow& window) const;
  [[nodiscard]] Parts all_parts(const SpannedWindow& window) const;

  /// The log of the weighted mean of 1 / p over the parts: about -ln p when it is large.
  [[nodiscard]] double evidence(const Parts& parts) const;

  /// What users see as the statistic.
  [[nodiscard]] double reported(const Parts& parts, double evidence) const;

  [[nodiscard]] Cause cause(const Parts& parts) const;
};

}  // namespace entrospan::detail
