#include "detect/charts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace entrospan::detail {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinite = std::numeric_limits<double>::infinity();

void measure_values(PointView raw, std::size_t column, ColumnStatistics& found) {
  double total = 0;
  double lowest = kInfinite;
  double highest = -kInfinite;
  std::size_t gaps = 0;
  for (std::size_t place = column; place < raw.n * raw.d; place += raw.d) {
    const double value = raw.data[place];
    if (std::isnan(value)) {
      ++gaps;
      continue;
    }
    total += value;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  found.level = total / static_cast<double>(raw.n - gaps);
  found.lowest = gaps < raw.n ? lowest : kNone;
  found.highest = gaps < raw.n ? highest : kNone;
  found.gaps = static_cast<double>(gaps);
}

void measure_innovations(PointView whitened, std::size_t column, ColumnStatistics& found) {
  const auto n = static_cast<double>(whitened.n);
  double sum = 0;
  double squares = 1e-300;
  for (std::size_t place = column; place < whitened.n * whitened.d; place += whitened.d) {
    const double value = whitened.data[place];
    sum += value;
    squares += value * value;
  }
  found.innovation_mean = sum / n;
  found.innovation_log_power = std::log(squares / n);
}

}  // namespace

void measure_columns(PointView raw, const std::vector<double>& whitened,
                     ColumnStatistics* columns) {
  for (std::size_t j = 0; j < raw.d; ++j) {
    columns[j] = {};
    measure_values(raw, j, columns[j]);
    if (!whitened.empty()) measure_innovations({whitened.data(), raw.n, raw.d}, j, columns[j]);
  }
}

const ChartKind& chart_kind(std::string_view name) {
  for (const ChartKind& kind : kChartKinds) {
    if (name == kind.name) return kind;
  }
  throw std::invalid_argument("there is no such kind of chart");
}

ChartResult judge(const Chart& chart, const ColumnStatistics* columns) {
  constexpr double kLargestSurprise = 680;  // so that a sum over the columns stays finite
  ChartResult result{0, 0};
  double highest = 0;
  for (std::size_t j = 0; j < chart.tails.size(); ++j) {
    const double surprise = chart.tails[j](columns[j].*chart.kind->statistic);
    if (!(surprise > 0)) continue;
    result.odds += std::expm1(std::min(surprise, kLargestSurprise));
    if (surprise > highest) result.column = j;
    highest = std::max(highest, surprise);
  }
  result.odds /= static_cast<double>(chart.tails.size());
  return result;
}

}  // namespace entrospan::detail
