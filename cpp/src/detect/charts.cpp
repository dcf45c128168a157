#include "detect/charts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace entrospan::detail {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinite = std::numeric_limits<double>::infinity();

}  // namespace

void measure_columns(PointView raw, const std::vector<double>& whitened,
                     ColumnStatistics* columns) {
  const auto n = static_cast<double>(raw.n);
  for (std::size_t j = 0; j < raw.d; ++j) {
    double total = 0;
    double lowest = kInfinite;
    double highest = -kInfinite;
    std::size_t gaps = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t place = j; place < raw.n * raw.d; place += raw.d) {
      if (!whitened.empty()) {
        sum += whitened[place];
        squares += whitened[place] * whitened[place];
      }
      const double value = raw.data[place];
      if (std::isnan(value)) {
        ++gaps;
        continue;
      }
      total += value;
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
    const auto missing = static_cast<double>(gaps);
    columns[j] = {total / (n - missing),         lowest, highest, missing, sum / n,
                  std::log(squares / n + 1e-300)};
    if (gaps == raw.n) columns[j].lowest = columns[j].highest = kNone;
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
