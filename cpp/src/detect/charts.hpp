// Control charts: statistics of each single column, with limits that Python fits to a reference
// sample. They see what the cube cannot show: the level of a column with memory, a value beyond
// all that were recorded, and gaps.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "entrospan/detector.hpp"
#include "transform/table.hpp"

namespace entrospan::detail {

/// NaN where the window has no value to give.
struct ColumnStatistics {
  double level;  ///< the mean of the raw values
  double lowest;
  double highest;
  double gaps;  ///< how many values are missing
  double innovation_mean;
  double innovation_log_power;
};

/// `whitened` holds the window's innovations, or nothing.
void measure_columns(PointView raw, const std::vector<double>& whitened, ColumnStatistics* columns);

struct ChartKind {
  const char* name;
  double weight;  ///< its share of the false alarms; the cube has what a model's charts leave
  Cause cause;
  bool is_extreme;  ///< it follows one value, so it says little of what changed
  double ColumnStatistics::*statistic;
};

/// The weights were chosen on the `generated` and `recorded` tables of bench/streams.py.
inline constexpr std::array<ChartKind, 6> kChartKinds{{
    {"gaps", 0.02, Cause::kMissing, false, &ColumnStatistics::gaps},
    {"level", 0.3, Cause::kShift, false, &ColumnStatistics::level},
    {"innovation_mean", 0.1, Cause::kShift, false, &ColumnStatistics::innovation_mean},
    {"innovation_log_power", 0.25, Cause::kSpread, false, &ColumnStatistics::innovation_log_power},
    {"lowest", 0.01, Cause::kSpread, true, &ColumnStatistics::lowest},
    {"highest", 0.01, Cause::kSpread, true, &ColumnStatistics::highest},
}};

/// Throws for a name that is not in the table.
const ChartKind& chart_kind(std::string_view name);

struct Chart {
  const ChartKind* kind;
  double weight;
  /// For each column, -ln p as a function of the statistic.
  std::vector<Table> tails;
};

struct ChartResult {
  double odds;  ///< the mean over the columns of 1 / p - 1
  std::size_t column;
};

ChartResult judge(const Chart& chart, const ColumnStatistics* columns);

}  // namespace entrospan::detail
