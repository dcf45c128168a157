#include "detect/omnibus.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

/// An edge counts as no shorter than one whose ball has this log-volume beside a short edge's.
/// So one repeated point, which float32 data has by chance, is no more than a hint.
constexpr double kLeastLogVolume = -4;

// A cause must explain this share of the whole change's deviance, beyond so many standard
// deviations of chance. Both were chosen on the `causes` table of bench/detection.py.
constexpr double kFairShare = 0.2;
constexpr double kChanceDeviations = 2.5;

double half_dimension(const Design& design) { return static_cast<double>(design.d) / 2; }

}  // namespace

Omnibus::Omnibus(const Design& measured)
    : design(measured), scan(measured.d), baseline(Baseline::of_uniform(measured.d, scan)) {
  if (design.statistic == Statistic::kLength) {
    weights[kTreeLength] = 1;
  } else {
    for (std::size_t k = 0; k < kComponentCount; ++k) weights[k] = kComponents[k].weight;
  }
}

TreeSums Omnibus::tree_sums(const SpannedWindow& window) const {
  const double half_d = half_dimension(design);
  if (design.order < 1 && design.statistic == Statistic::kLength) {
    // In units of a short edge, high powers stay within range.
    const double unit = 1 / short_square;
    std::for_each(window.squares, window.squares + window.edges,
                  [unit](double& square) { square *= unit; });
    const double length =
        kernels().power_sum(window.squares, window.edges, half_d * (1 - design.order));
    using Limits = std::numeric_limits<double>;
    return {-std::log(std::clamp(length, Limits::min(), Limits::max())), 0};
  }
  const auto log_volumes = [&](double least_square) {
    return half_d * kernels().floored_log_sum(window.squares, window.edges, least_square);
  };
  const double shortness = -log_volumes(short_square * std::exp(kLeastLogVolume / half_d));
  return {shortness, log_volumes(short_square) + shortness};
}

Findings Omnibus::measure(const SpannedWindow& window, bool tree_only) const {
  tree_only |= design.statistic == Statistic::kLength;
  const Summary none;
  const WindowSums sums{tree_only ? none : window.space.summariser.summarise(window.points, scan),
                        baseline, tree_sums(window)};
  Findings findings{};
  for (std::size_t k = 0; k < kComponentCount; ++k) {
    const bool is_used = weights[k] > 0 && (kComponents[k].uses_tree || !tree_only);
    if (is_used) findings[k] = kComponents[k].measure(sums);
  }
  return findings;
}

double Omnibus::combine(const Findings& findings) const {
  double total = 0;
  for (std::size_t k = 0; k < kComponentCount; ++k) {
    if (weights[k] > 0) total += weights[k] * tails[k].inverse_pvalue(findings[k].value);
  }
  return std::log(total);
}

double Omnibus::length(const Findings& findings) const {
  const double shortness = findings[kTreeLength].value;
  if (design.order == 1) return -shortness;
  const double log_unit = half_dimension(design) * (1 - design.order) * std::log(short_square);
  return std::exp(log_unit - shortness);
}

// A gross change sets off every component, so the smallest p-value says little. The cause is the
// explanation that gains the most likelihood beyond what chance gives it.
std::pair<Cause, std::optional<std::size_t>> Omnibus::explain(const Findings& findings) const {
  const auto beyond_chance = [&](std::size_t k) {
    return findings[k].value - tails[k].mean - kChanceDeviations * tails[k].deviation;
  };
  // Twice the tree's shortness estimates the deviance of the whole change, whatever its kind.
  double best = std::max(0.0, kFairShare * 2 * beyond_chance(kTreeLength));
  Cause cause = Cause::kStructure;
  double strongest = 0;
  std::optional<std::size_t> column;
  for (std::size_t k = 0; k < kComponentCount; ++k) {
    if (weights[k] == 0) continue;
    if (kComponents[k].cause != Cause::kStructure && beyond_chance(k) > best) {
      best = beyond_chance(k);
      cause = kComponents[k].cause;
    }
    if (findings[k].column && beyond_chance(k) > strongest) {
      strongest = beyond_chance(k);
      column = findings[k].column;
    }
  }
  return {cause, column};
}

}  // namespace entrospan::detail
