#include "detect/components.hpp"

#include <algorithm>
#include <cmath>

namespace entrospan::detail {
namespace {

constexpr std::size_t kWidestRun = 16;  // of bands

// Keeps a stuck column's deviances finite, and clear of float32's rounding in the sums.
constexpr double kLeastVariance = 1e-3;

double size_of(const WindowSums& window) { return static_cast<double>(window.summary.n); }

void keep_larger(Finding& best, double value, std::size_t column) {
  if (value > best.value) best = {value, column};
}

using ColumnStatistic = double (*)(const ColumnSums& column, double n);

template <ColumnStatistic kStatistic>
Finding largest_of(const WindowSums& window) {
  const std::vector<ColumnSums>& columns = window.summary.columns;
  Finding best{kStatistic(columns[0], size_of(window)), 0};
  for (std::size_t j = 1; j < columns.size(); ++j) {
    keep_larger(best, kStatistic(columns[j], size_of(window)), j);
  }
  return best;
}

double variance_of(const ColumnSums& column, double n) {
  return std::max((column.squares - column.scores * column.scores / n) / (n - 1), kLeastVariance);
}

double mean_deviance(const ColumnSums& column, double n) {
  return column.scores * column.scores / n;
}

double variance_deviance(const ColumnSums& column, double n) {
  const double variance = variance_of(column, n);
  return std::max(0.0, (n - 1) * (variance - 1 - std::log(variance)));
}

double closeness_to_a_face(const ColumnSums& column, double /*n*/) { return -column.least_tail; }

Finding all_means(const WindowSums& window) {
  double total = 0;
  for (const ColumnSums& column : window.summary.columns) {
    total += mean_deviance(column, size_of(window));
  }
  return {total};
}

/// Sums the signed roots, so that it grows when all columns widen or narrow together.
Finding all_variances(const WindowSums& window) {
  const double n = size_of(window);
  double total = 0;
  for (const ColumnSums& column : window.summary.columns) {
    total += std::copysign(std::sqrt(variance_deviance(column, n)), variance_of(column, n) - 1);
  }
  return {total * total / static_cast<double>(window.summary.columns.size())};
}

/// -2 ln of Bonferroni's p-value for the outermost value.
Finding far_point(const WindowSums& window) {
  const auto [closeness, column] = largest_of<closeness_to_a_face>(window);
  const auto values = static_cast<double>(window.summary.n * window.summary.columns.size());
  return {-2 * std::log(2 * values * -closeness), column};
}

/// Calls visit(1 - r^2, a column) for every pair of columns.
template <class Visit>
void for_each_correlation(const WindowSums& window, const Visit& visit) {
  const Summary& sums = window.summary;
  const double n = size_of(window);
  std::array<double, kMaxDetectorDimension> inverse_squares;
  for (std::size_t j = 0; j < sums.columns.size(); ++j) {
    inverse_squares[j] = 1 / (variance_of(sums.columns[j], n) * (n - 1));
  }
  for_each_pair(sums.columns.size(), sums.products.size(),
                [&, share = 1 / n](std::size_t pair, std::size_t first, std::size_t second) {
                  const double product = sums.products[pair] - share * sums.columns[first].scores *
                                                                   sums.columns[second].scores;
                  const double explained =
                      product * product * inverse_squares[first] * inverse_squares[second];
                  visit(std::max(1 - explained, kLeastVariance), second);
                });
}

/// With Bartlett's correction.
double correlation_deviance(const WindowSums& window, double unexplained) {
  return -(size_of(window) - 2.5) * std::log(unexplained);
}

Finding all_correlations(const WindowSums& window) {
  double total = 0;
  double product = 1;  // one logarithm serves many pairs
  for_each_correlation(window, [&](double unexplained, std::size_t /*column*/) {
    if ((product *= unexplained) > 1e-300) return;
    total += correlation_deviance(window, product);
    product = 1;
  });
  return {total + correlation_deviance(window, product)};
}

Finding one_correlation(const WindowSums& window) {
  Finding best{-1};
  for_each_correlation(
      window, [&](double unexplained, std::size_t j) { keep_larger(best, -unexplained, j); });
  return {correlation_deviance(window, -best.value), best.column};
}

double binomial_deviance(double count, double n, double share) {
  const auto term = [](double found, double expected) {
    return found > 0 ? 2 * found * std::log(found / expected) : 0;
  };
  return term(count, n * share) + term(n - count, n * (1 - share));
}

/// Scans each column for the fullest (kSign 1) or emptiest (-1) run of 1, 2, 4 ... bands.
template <int kSign>
Finding extreme_band(const WindowSums& window) {
  const double n = size_of(window);
  std::array<Finding, kWidestRun + 1> counts;
  counts.fill({-n - 1});
  for (std::size_t j = 0; j < window.summary.columns.size(); ++j) {
    auto runs = window.summary.columns[j].bands;
    for (std::int32_t& count : runs) count *= kSign;
    for (std::size_t width = 1; width <= kWidestRun; width *= 2) {
      std::int32_t most = runs[0];
      for (std::size_t i = 0; i + width <= kBands; ++i) most = std::max(most, runs[i]);
      keep_larger(counts[width], most, j);
      for (std::size_t i = 0; i + 2 * width <= kBands; ++i) runs[i] += runs[i + width];
    }
  }
  Finding best{0};
  for (std::size_t width = 1; width <= kWidestRun; width *= 2) {
    const double share = static_cast<double>(width) / kBands;
    keep_larger(best, binomial_deviance(kSign * counts[width].value, n, share),
                counts[width].column.value_or(0));
  }
  return best;
}

/// Folds the kernels' normal scores: the root of a count has a variance of about 1/4.
template <class Fold>
double fold_kernels(const WindowSums& window, const Fold& fold) {
  const double root = std::sqrt(size_of(window));
  std::array<double, 4> partials{};  // so that no step waits for the last
  for (std::size_t k = 0; k < kScanKernels; k += partials.size()) {
    for (std::size_t i = 0; i < partials.size(); ++i) {
      const double expected = root * window.baseline.root_shares[k + i];
      partials[i] = fold.add(partials[i], 2 * (window.summary.root_counts[k + i] - expected));
    }
  }
  return fold.join(fold.join(partials[0], partials[1]), fold.join(partials[2], partials[3]));
}

template <int kSign>
struct Extreme {
  static double add(double most, double score) { return std::max(most, kSign * score); }
  static double join(double some, double others) { return std::max(some, others); }
};

struct SumOfSquares {
  static double add(double total, double score) { return total + score * score; }
  static double join(double some, double others) { return some + others; }
};

Finding fullest_kernel(const WindowSums& window) {
  const double score = fold_kernels(window, Extreme<1>{});
  // No more than the deviance of a window that lies wholly under one kernel.
  return {std::min(score * score, -2 * size_of(window) * std::log(kKernelShare))};
}

Finding emptiest_kernel(const WindowSums& window) {
  const double score = fold_kernels(window, Extreme<-1>{});
  return {score * score};
}

Finding all_kernels(const WindowSums& window) { return {fold_kernels(window, SumOfSquares{})}; }

double chi_squared(const double* sums, const double* means, std::size_t count, double n) {
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    total += (sums[i] - n * means[i]) * (sums[i] - n * means[i]);
  }
  return total / n;
}

Finding column_smooth_test(const WindowSums& window) {
  Finding best{0};
  for (std::size_t j = 0; j < window.summary.columns.size(); ++j) {
    const double* sums = &window.summary.column_terms[j * kColumnTerms];
    const double* means = &window.baseline.column_terms[j * kColumnTerms];
    keep_larger(best, chi_squared(sums, means, kColumnTerms, size_of(window)), j);
  }
  return best;
}

Finding pair_smooth_test(const WindowSums& window) {
  Finding best{0};
  for_each_pair(window.summary.columns.size(), window.summary.pair_terms.size() / kPairTerms,
                [&](std::size_t pair, std::size_t /*first*/, std::size_t second) {
                  const double* sums = &window.summary.pair_terms[pair * kPairTerms];
                  const double* means = &window.baseline.pair_terms[pair * kPairTerms];
                  keep_larger(best, chi_squared(sums, means, kPairTerms, size_of(window)), second);
                });
  return best;
}

Finding tree_length(const WindowSums& window) { return {window.tree.shortness}; }
Finding short_edges(const WindowSums& window) { return {window.tree.short_edges}; }

}  // namespace

// The weights were chosen on the `power` table of bench/detection.py. Means get half, because a
// shift is the one change that the usual tests are nearly optimal for.
const std::array<Component, kComponentCount> kComponents{{
    {"tree_length", 0.025, Cause::kStructure, true, tree_length},
    {"short_edges", 0.03, Cause::kStructure, true, short_edges},
    {"all_means", 0.33, Cause::kShift, false, all_means},
    {"one_mean", 0.19, Cause::kShift, false, largest_of<mean_deviance>},
    {"all_variances", 0.04, Cause::kSpread, false, all_variances},
    {"one_variance", 0.03, Cause::kSpread, false, largest_of<variance_deviance>},
    {"far_point", 0.005, Cause::kSpread, false, far_point},
    {"all_correlations", 0.02, Cause::kCorrelation, false, all_correlations},
    {"one_correlation", 0.01, Cause::kCorrelation, false, one_correlation},
    {"fullest_band", 0.01, Cause::kClump, false, extreme_band<1>},
    {"emptiest_band", 0.03, Cause::kHole, false, extreme_band<-1>},
    {"fullest_kernel", 0.03, Cause::kClump, false, fullest_kernel},
    {"emptiest_kernel", 0.01, Cause::kHole, false, emptiest_kernel},
    {"all_kernels", 0.07, Cause::kStructure, false, all_kernels},
    {"column_smooth_test", 0.09, Cause::kStructure, false, column_smooth_test},
    {"pair_smooth_test", 0.08, Cause::kStructure, false, pair_smooth_test},
}};

Baseline Baseline::of_uniform(std::size_t d, const ScanKernels& scan) {
  Baseline baseline{std::vector<double>(d * kColumnTerms),
                    std::vector<double>(smooth_pairs(d) * kPairTerms), scan.uniform_shares()};
  for (double& share : baseline.root_shares) share = std::sqrt(share);
  return baseline;
}

Baseline Baseline::of_sample(const Summary& sample) {
  const auto divided = [](auto sums, double divisor) {
    for (double& sum : sums) sum /= divisor;
    return sums;
  };
  const auto n = static_cast<double>(sample.n);
  return {divided(sample.column_terms, n), divided(sample.pair_terms, n),
          divided(sample.root_counts, std::sqrt(n))};
}

}  // namespace entrospan::detail
