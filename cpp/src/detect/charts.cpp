#include "detect/charts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "kernels/kernels.hpp"

namespace entrospan::detail {

void measure_columns(PointView raw, const std::vector<double>& whitened,
                     ColumnStatistics* columns) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const auto n = static_cast<double>(raw.n);
  std::array<Moments, kMaxDetectorDimension> sums;
  kernels().sum_columns(raw, sums.data());
  for (std::size_t j = 0; j < raw.d; ++j) {
    const auto [count, sum, squares, lowest, highest] = sums[j];
    columns[j] = {
        sum / count, count > 0 ? lowest : kNone, count > 0 ? highest : kNone, n - count, kNone,
        kNone};
  }
  if (whitened.empty()) return;
  kernels().sum_columns({whitened.data(), raw.n, raw.d}, sums.data());
  for (std::size_t j = 0; j < raw.d; ++j) {
    columns[j].innovation_mean = sums[j].sum / n;
    columns[j].innovation_log_power = std::log(sums[j].squares / n + 1e-300);
  }
}

const ChartKind& chart_kind(std::string_view name) {
  for (const ChartKind& kind : kChartKinds) {
    if (name == kind.name) return kind;
  }
  throw std::invalid_argument("there is no such kind of chart");
}

ChartResult judge(const Chart& chart, const ColumnStatistics* columns) {
  constexpr double kLargestMinusLogP = 680;  // so that a sum over the columns stays finite
  ChartResult result{0, 0};
  double highest = 0;
  for (std::size_t j = 0; j < chart.tails.size(); ++j) {
    const double minus_log_p = chart.tails[j](columns[j].*chart.kind->statistic);
    if (!(minus_log_p > 0)) continue;
    result.odds += std::expm1(std::min(minus_log_p, kLargestMinusLogP));
    if (minus_log_p > highest) result.column = j;
    highest = std::max(highest, minus_log_p);
  }
  result.odds /= static_cast<double>(chart.tails.size());
  return result;
}

}  // namespace entrospan::detail
