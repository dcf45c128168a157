#include "detect/parts.hpp"

#include <algorithm>
#include <cmath>

namespace entrospan::detail {
namespace {

constexpr std::size_t kWidestRun = 16;  // of bands

// Keeps a stuck column's deviances finite, and clear of float32's rounding in the sums.
constexpr double kLeastVariance = 1e-3;

double variance_of(const ColumnSums& column, double n) {
  return std::max((column.squares - column.scores * column.scores / n) / (n - 1), kLeastVariance);
}

void measure_columns(const Summary& window, Parts& parts) {
  const auto n = static_cast<double>(window.n);
  const auto d = static_cast<double>(window.columns.size());
  double signed_spreads = 0;
  for (const ColumnSums& column : window.columns) {
    const double shift = column.scores * column.scores / n;
    parts[kJointShift] += shift;
    parts[kColumnShift] = std::max(parts[kColumnShift], shift);
    const double variance = variance_of(column, n);
    const double spread = std::max(0.0, (n - 1) * (variance - 1 - std::log(variance)));
    signed_spreads += std::copysign(std::sqrt(spread), variance - 1);
    parts[kColumnSpread] = std::max(parts[kColumnSpread], spread);
  }
  parts[kJointSpread] = signed_spreads * signed_spreads / d;
  parts[kFarPoint] = -2 * std::log(2 * n * d * window.least_tail);
}

void measure_correlations(const Summary& window, Parts& parts) {
  const auto n = static_cast<double>(window.n);
  for (const PairSum& pair : window.pairs) {
    const ColumnSums& first = window.columns[pair.first];
    const ColumnSums& second = window.columns[pair.second];
    const double covariance = (pair.products - first.scores * second.scores / n) / (n - 1);
    const double explained =
        covariance * covariance / (variance_of(first, n) * variance_of(second, n));
    const double deviance = -(n - 2.5) * std::log(std::max(1 - explained, kLeastVariance));
    parts[kJointCorrelation] += deviance;
    parts[kPairCorrelation] = std::max(parts[kPairCorrelation], deviance);
  }
}

double binomial_deviance(double count, double n, double share) {
  const auto term = [](double found, double expected) {
    return found > 0 ? 2 * found * std::log(found / expected) : 0;
  };
  return term(count, n * share) + term(n - count, n * (1 - share));
}

/// Scans each column for the fullest and emptiest run of 1, 2, 4 ... neighbouring bands.
void measure_bands(const Summary& window, Parts& parts) {
  const auto n = static_cast<double>(window.n);
  std::array<std::int32_t, kWidestRun + 1> most{};
  std::array<std::int32_t, kWidestRun + 1> fewest{};
  fewest.fill(static_cast<std::int32_t>(window.n));
  for (const ColumnSums& column : window.columns) {
    auto runs = column.bands;
    for (std::size_t width = 1; width <= kWidestRun; width *= 2) {
      for (std::size_t i = 0; i + width <= kBands; ++i) {
        most[width] = std::max(most[width], runs[i]);
        fewest[width] = std::min(fewest[width], runs[i]);
      }
      for (std::size_t i = 0; i + 2 * width <= kBands; ++i) runs[i] += runs[i + width];
    }
  }
  for (std::size_t width = 1; width <= kWidestRun; width *= 2) {
    const double share = static_cast<double>(width) / kBands;
    parts[kFullBand] = std::max(parts[kFullBand], binomial_deviance(most[width], n, share));
    parts[kEmptyBand] = std::max(parts[kEmptyBand], binomial_deviance(fewest[width], n, share));
  }
}

void measure_probes(const Summary& window, const Baseline& baseline, Parts& parts) {
  const auto n = static_cast<double>(window.n);
  double highest = 0;
  double lowest = 0;
  for (std::size_t probe = 0; probe < kProbes; ++probe) {
    // The root of a count is nearly normal, with a variance of 1/4.
    const double excess =
        2 * (std::sqrt(window.probe_counts[probe]) - std::sqrt(n * baseline.probe_counts[probe]));
    highest = std::max(highest, excess);
    lowest = std::min(lowest, excess);
    parts[kUnevenProbes] += excess * excess;
  }
  // No more than the deviance of a window that lies wholly in one probe.
  parts[kFullProbe] = std::min(highest * highest, -2 * n * std::log(kProbeShare));
  parts[kEmptyProbe] = lowest * lowest;
}

/// The largest chi-squared among consecutive groups of waves.
double strongest_group(const std::vector<double>& sums, const std::vector<double>& means,
                       std::size_t group_size, double n) {
  double strongest = 0;
  for (std::size_t first = 0; first < sums.size(); first += group_size) {
    double squares = 0;
    for (std::size_t i = first; i < first + group_size; ++i) {
      const double excess = means.empty() ? sums[i] : sums[i] - n * means[i];
      squares += excess * excess;
    }
    strongest = std::max(strongest, squares / n);
  }
  return strongest;
}

}  // namespace

Baseline Baseline::of_sample(const Summary& sample) {
  const auto per_point = [&](auto sums) {
    for (double& sum : sums) sum /= static_cast<double>(sample.n);
    return sums;
  };
  return {per_point(sample.column_waves), per_point(sample.pair_waves),
          per_point(sample.probe_counts)};
}

void measure_parts(const Summary& window, const Baseline& baseline, Parts& parts) {
  const auto n = static_cast<double>(window.n);
  measure_columns(window, parts);
  measure_correlations(window, parts);
  measure_bands(window, parts);
  measure_probes(window, baseline, parts);
  parts[kColumnShape] =
      strongest_group(window.column_waves, baseline.column_waves, kColumnWaves, n);
  parts[kPairShape] = strongest_group(window.pair_waves, baseline.pair_waves, kPairWaves, n);
}

}  // namespace entrospan::detail
