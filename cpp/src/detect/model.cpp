#include "detect/model.hpp"

#include <algorithm>

#include "support/validation.hpp"

namespace entrospan::detail {
namespace {

void check(const Omnibus& omnibus, const Design& design) {
  const Design& own = omnibus.design;
  require(own.window == design.window && own.d == design.d && own.statistic == design.statistic &&
              own.order == design.order && own.trim == design.trim,
          "the hypotheses measure different things");
  require(omnibus.baseline.column_terms.size() == design.d * kColumnTerms &&
              omnibus.baseline.pair_terms.size() == smooth_pairs(design.d) * kPairTerms,
          "a baseline has the wrong size");
  require(omnibus.short_square >= 1e-200, "the length of a short edge is not positive");
  require(omnibus.weights[kTreeLength] > 0, "the tree has no weight");
  for (std::size_t k = 0; k < kComponentCount; ++k) {
    require(omnibus.weights[k] >= 0 && omnibus.weights[k] <= 1 && omnibus.tails[k].deviation > 0,
            "a component's weight or deviation is out of range");
  }
}

void check(const std::vector<Chart>& charts, std::size_t d) {
  require(charts.size() <= kChartKinds.size(), "there are too many charts");
  double total = 0;
  for (const Chart& chart : charts) {
    total += chart.weight;
    require(chart.weight > 0 && total < 1, "a chart's weight is out of range");
    require(chart.tails.size() == d, "a chart needs a tail for each column");
    for (const Table& tail : chart.tails) require_valid(tail);
  }
}

}  // namespace

std::size_t Model::past() const {
  std::size_t longest = 0;
  for (const Hypothesis& each : hypotheses) longest = std::max(longest, each.transform.past());
  return longest;
}

void Model::prepare() {
  require_count("the number of hypotheses", hypotheses.size(), 1, 2);
  require_rate(false_alarm_rate);
  require_count("step", step, 1, kMaxPoints);
  const std::size_t d = design().d;
  for (const std::size_t column : wandering) require_count("a wandering column", column, 0, d - 1);
  for (auto& [transform, calibration, charts] : hypotheses) {
    transform.prepare(d);
    check(calibration.omnibus, design());
    require_valid(calibration.tail);
    check(charts, d);
  }
}

}  // namespace entrospan::detail
