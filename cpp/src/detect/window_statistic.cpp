#include "detect/window_statistic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

/// An edge counts as no shorter than one whose ball has this log-volume beside a short edge's.
/// So one repeated point, which float32 data has by chance, is no more than a hint.
constexpr double kLeastLogVolume = -4;

double inverse_pvalue(const FittedTail& tail, double value) {
  constexpr double kLargestScore = 37;  // whose p-value is still a normal float64
  return 2 / std::erfc(std::min(tail.normal_score(value), kLargestScore) * 0.7071067811865476);
}

double half_dimension(const Design& design) { return static_cast<double>(design.d) / 2; }

}  // namespace

Parts WindowStatistic::tree_parts(const SpannedWindow& window) const {
  const double half_d = half_dimension(design);
  Parts parts{};
  if (design.order < 1 && design.statistic == Statistic::kLength) {
    // In units of a short edge, high powers stay within range.
    const double unit = 1 / short_square;
    std::for_each(window.squares, window.squares + window.edges,
                  [unit](double& square) { square *= unit; });
    const double length =
        kernels().power_sum(window.squares, window.edges, half_d * (1 - design.order));
    using Limits = std::numeric_limits<double>;
    parts[kShortTree] = -std::log(std::clamp(length, Limits::min(), Limits::max()));
    return parts;
  }
  const auto log_volumes = [&](double least_square) {
    return half_d * kernels().floored_log_sum(window.squares, window.edges, least_square);
  };
  parts[kShortTree] = -log_volumes(short_square * std::exp(kLeastLogVolume / half_d));
  parts[kShortEdges] = log_volumes(short_square) + parts[kShortTree];
  return parts;
}

Parts WindowStatistic::all_parts(const SpannedWindow& window) const {
  Parts parts = tree_parts(window);
  if (design.statistic == Statistic::kOmnibus) {
    measure_parts(window.summariser->summarise(window.points, probes), baseline, parts);
  }
  return parts;
}

double WindowStatistic::evidence(const Parts& parts) const {
  if (design.statistic == Statistic::kLength) {
    return std::log(inverse_pvalue(tails[kShortTree], parts[kShortTree]));
  }
  double total = 0;
  for (std::size_t part = 0; part < kPartCount; ++part) {
    total += kRoles[part].weight / 100 * inverse_pvalue(tails[part], parts[part]);
  }
  return std::log(total);
}

double WindowStatistic::reported(const Parts& parts, double evidence) const {
  if (design.statistic == Statistic::kOmnibus) return evidence;
  if (design.order == 1) return -parts[kShortTree];
  const double log_unit = half_dimension(design) * (1 - design.order) * std::log(short_square);
  return std::exp(log_unit - parts[kShortTree]);
}

// A gross change sets off every part, so the smallest p-value says little. The cause is the
// explanation that gains the most likelihood beyond what chance gives it.
Cause WindowStatistic::cause(const Parts& parts) const {
  if (design.statistic == Statistic::kLength) return Cause::kStructure;
  const auto beyond_chance = [&](std::size_t part) {
    return parts[part] - tails[part].mean - 2.5 * tails[part].deviation;
  };
  // Twice the tree's part estimates the deviance of the whole change, whatever its kind. A
  // simple cause must account for a fair share of that.
  constexpr double kFairShare = 0.2;
  double best = std::max(0.0, kFairShare * 2 * beyond_chance(kShortTree));
  Cause found = Cause::kStructure;
  for (std::size_t part = 0; part < kPartCount; ++part) {
    if (kRoles[part].cause != Cause::kStructure && beyond_chance(part) > best) {
      best = beyond_chance(part);
      found = kRoles[part].cause;
    }
  }
  return found;
}

}  // namespace entrospan::detail
