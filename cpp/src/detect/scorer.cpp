#include "detect/scorer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "detect/diagnosis.hpp"

namespace entrospan::detail {
namespace {

// These were chosen on the `diagnosis` table of bench/streams.py.

/// In deviance: how much better than a window's first row a later onset must fit, or else the
/// change may be older than the window.
constexpr double kLaterOnset = 10;

constexpr double kClearOdds = 30;

/// Alarms on one column belong to one change if no more than so many windows lie between them.
constexpr std::uint64_t kWindowsInEpisode = 3;

/// The weighted harmonic mean of the p-values of the cube and of the charts.
class Verdict {
 public:
  Verdict(const Hypothesis& hypothesis, const SpannedWindow& window)
      : hypothesis_(hypothesis),
        findings_(hypothesis.calibration.omnibus.measure(window)),
        combined_(hypothesis.calibration.omnibus.combine(findings_)) {
    double cube_weight = 1;
    for (std::size_t k = 0; k < hypothesis.charts.size(); ++k) {
      charts_[k] = judge(hypothesis.charts[k], window.columns);
      odds_ += charts_[k].odds *= hypothesis.charts[k].weight;
      cube_weight -= hypothesis.charts[k].weight;
    }
    odds_ += cube_odds_ = cube_weight * std::expm1(hypothesis.calibration.tail(combined_));
  }

  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] double pvalue() const { return 1 / (1 + odds_); }

  [[nodiscard]] double statistic() const {
    const Omnibus& omnibus = hypothesis_.calibration.omnibus;
    if (omnibus.design.statistic == Statistic::kLength) return omnibus.length(findings_);
    return hypothesis_.charts.empty() ? combined_ : std::log1p(odds_);
  }

  /// Whether odds would raise the alarm alone, or else are the most of it.
  [[nodiscard]] bool suffice(double odds, double rate) const {
    return odds >= std::min(1 / rate, odds_ / 2);
  }

  [[nodiscard]] bool cube_alarms(double rate) const { return suffice(cube_odds_, rate); }

  /// The strongest of the charts that follow one value, or of the others, if it alarms. Gaps come
  /// first, since they can set off the rest.
  [[nodiscard]] std::pair<const Chart*, std::size_t> alarming_chart(bool is_extreme,
                                                                    double rate) const {
    std::pair<const Chart*, std::size_t> best{nullptr, 0};
    double highest = 0;
    for (std::size_t k = 0; k < hypothesis_.charts.size(); ++k) {
      const Chart& chart = hypothesis_.charts[k];
      const auto [odds, column] = charts_[k];
      const bool alarms = suffice(odds, rate) || (odds > cube_odds_ && odds > odds_ / 4);
      if (chart.kind->is_extreme != is_extreme || !alarms) continue;
      if (chart.kind->cause == Cause::kMissing) return {&chart, column};
      if (odds > highest) best = {&chart, column};
      highest = std::max(highest, odds);
    }
    return best;
  }

  /// A column whose level is clearly off, though that may not alarm.
  [[nodiscard]] std::optional<std::size_t> shifted_column() const {
    for (std::size_t k = 0; k < hypothesis_.charts.size(); ++k) {
      const Chart& chart = hypothesis_.charts[k];
      const bool is_clear = charts_[k].odds > kClearOdds * chart.weight;
      if (chart.kind->statistic == &ColumnStatistics::level && is_clear) return charts_[k].column;
    }
    return std::nullopt;
  }

 private:
  const Hypothesis& hypothesis_;
  Findings findings_;
  double combined_;
  std::array<ChartResult, kChartKinds.size()> charts_{};
  double cube_odds_ = 0;
  double odds_ = 0;
};

struct Explanation {
  Cause cause;
  std::size_t column;
  std::size_t row;  ///< of the window
};

Explanation explain(const Verdict& verdict, const Omnibus& omnibus, const Diagnosis& diagnosis,
                    double rate) {
  const auto [chart, charted] = verdict.alarming_chart(false, rate);
  if (chart != nullptr && chart->kind->cause == Cause::kMissing) {
    return {Cause::kMissing, charted, diagnosis.start_of_gap(charted)};
  }
  const auto [cube_cause, hint] = omnibus.explain(verdict.findings());
  const Cause cause = chart != nullptr ? chart->kind->cause : cube_cause;
  std::size_t column = charted;
  if (chart == nullptr) {
    column = diagnosis.most_changed_column(hint);
  } else if (chart->kind->statistic != &ColumnStatistics::level) {
    // A shifted column upsets the innovations of those that are predicted from it, too.
    column = verdict.shifted_column().value_or(diagnosis.source_of(charted));
  }
  if (const auto [extreme, far] = verdict.alarming_chart(true, rate); extreme != nullptr) {
    const bool is_alone = chart == nullptr && !verdict.cube_alarms(rate);
    if (is_alone || far != column) {
      return {is_alone ? extreme->kind->cause : cause, far,
              diagnosis.first_extreme(far, extreme->tails[far])};
    }
  }
  return {cause, column, diagnosis.change_point(column, kLaterOnset)};
}

/// Of some windows, those that have alarmed.
class AlarmedWindows final : public WindowSource {
 public:
  AlarmedWindows(const WindowSource& all, const Detection* rows) : all_(all), rows_(rows) {}

  void copy(std::size_t index, std::size_t before, double* rows) const override {
    all_.copy(index, before, rows);
  }
  [[nodiscard]] bool is_wanted(std::size_t index) const override { return rows_[index].alarm; }

 private:
  const WindowSource& all_;
  const Detection* rows_;
};

Model prepared(Model model) {
  model.prepare();
  return model;
}

}  // namespace

Scorer::Scorer(Model model, bool allocates_once)
    : model_(prepared(std::move(model))), loop_(model_.design(), allocates_once) {}

void Scorer::score(const ConsecutiveWindows& windows, Detection last_alarm, Detection* rows,
                   const Execution& execution) const {
  const Hypothesis& first = model_.hypotheses[0];
  loop_.run(windows, windows.count, first.transform, !first.charts.empty(), execution,
            [&](const SpannedWindow& window) { rows[window.index] = detect(windows, window); });
  if (std::none_of(rows, rows + windows.count, [](const Detection& row) { return row.alarm; })) {
    return;
  }
  if (model_.hypotheses.size() > 1) test_second_hypothesis(windows, rows, execution);
  Team team(execution, 1);
  team.run(windows.count, [&](std::size_t index, std::size_t /*worker*/) {
    if (!rows[index].alarm) return;
    trace_back(windows, index, last_alarm, rows[index]);
    last_alarm = rows[index];
  });
}

Detection Scorer::detect(const ConsecutiveWindows& windows, const SpannedWindow& window) const {
  const Hypothesis& hypothesis = model_.hypotheses[0];
  const Design& design = model_.design();
  const std::uint64_t stop = windows.first_stop + window.index * model_.step;
  const auto diagnosis = [&] {
    Workspace& space = window.space;
    if (space.fetched_cube != window.points.data || !window.is_inside) {
      space.fetch(windows, window.index, 0, design, hypothesis.transform, space.refetched.data());
    }
    return Diagnosis(hypothesis.transform, space);
  };
  const auto alarm = [&](double statistic, double pvalue, Explanation found) {
    const auto column = static_cast<std::int64_t>(found.column);
    const auto onset = static_cast<std::int64_t>(stop - design.window + found.row);
    return Detection{statistic, pvalue, true, found.cause, stop, column, onset};
  };
  if (!window.is_inside) {
    const std::size_t place = diagnosis().first_outside();
    return alarm(std::numeric_limits<double>::infinity(), 0,
                 {Cause::kSupport, place % design.d, place / design.d});
  }
  const Verdict verdict(hypothesis, window);
  const double rate = model_.false_alarm_rate;
  if (verdict.pvalue() > rate) {
    return {verdict.statistic(), verdict.pvalue(), false, Cause::kNone, stop};
  }
  return alarm(verdict.statistic(), verdict.pvalue(),
               explain(verdict, hypothesis.calibration.omnibus, diagnosis(), rate));
}

// An intersection-union test: the larger p-value holds whichever hypothesis is true.
void Scorer::test_second_hypothesis(const ConsecutiveWindows& windows, Detection* rows,
                                    const Execution& execution) const {
  const Hypothesis& second = model_.hypotheses[1];
  loop_.run(AlarmedWindows(windows, rows), windows.count, second.transform, !second.charts.empty(),
            execution, [&](const SpannedWindow& window) {
              if (!window.is_inside) return;
              const Verdict verdict(second, window);
              Detection& row = rows[window.index];
              if (verdict.pvalue() <= row.pvalue) return;
              row.statistic = verdict.statistic();
              row.pvalue = verdict.pvalue();
              if (row.pvalue > model_.false_alarm_rate) {
                row = {row.statistic, row.pvalue, false, Cause::kNone, row.stop};
              }
            });
}

/// If the change fills the window, it began with the last alarm, or else in the rows just before.
void Scorer::trace_back(const ConsecutiveWindows& windows, std::size_t index,
                        const Detection& last_alarm, Detection& row) const {
  const Design& design = model_.design();
  const std::uint64_t start = row.stop - design.window;
  if (static_cast<std::uint64_t>(row.onset) != start) return;
  const std::uint64_t reach = kWindowsInEpisode * std::max(design.window, model_.step);
  if (last_alarm.alarm && last_alarm.column == row.column && row.stop - last_alarm.stop <= reach) {
    row.onset = std::min(row.onset, last_alarm.onset);
    return;
  }
  if (row.cause == Cause::kSupport) return;
  const std::size_t before = windows.looks_back ? std::min<std::uint64_t>(design.window, start) : 0;
  loop_.lend([&](Workspace& space) {
    const Transform& transform = model_.hypotheses[0].transform;
    space.fetch(windows, index, before, design, transform,
                space.refetched.reserve(2 * design.window * design.d));
    const Diagnosis longer(transform, space);
    const auto column = static_cast<std::size_t>(row.column);
    const std::size_t found =
        row.cause == Cause::kMissing ? longer.start_of_gap(column) : longer.change_point(column, 0);
    row.onset = static_cast<std::int64_t>(start - before + found);
  });
}

}  // namespace entrospan::detail
