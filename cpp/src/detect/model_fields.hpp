// The fields of a detector's file, each named once for both the writer and the reader. Files of
// every released version must keep loading: a change here needs a new version and a migration.
#pragma once

#include <array>
#include <variant>

#include "detect/model.hpp"

namespace entrospan::detail {

inline constexpr int kFileVersion = 1;

/// In the order of the alternatives of Stage.
inline constexpr std::array<const char*, std::variant_size_v<Stage>> kStageNames{
    "dequantise", "marginals", "normal_scores", "prediction", "whitening", "normal_cdf"};

template <class Field>
void describe(Table& table, const Field& field) {
  field("x", table.x);
  field("y", table.y);
}

template <class Field>
void describe(Dequantise& stage, const Field& field) {
  field("steps", stage.steps);
  field("usual_repeats", stage.usual_repeats);
}

template <class Field>
void describe(Marginal& marginal, const Field& field) {
  field("cdf", marginal.cdf);
  field("ties", marginal.ties);
  field("support", marginal.support);
}

template <class Field>
void describe(Marginals& stage, const Field& field) {
  field("columns", stage.columns);
}

template <class Field>
void describe(Term& term, const Field& field) {
  field("column", term.column);
  field("lag", term.lag);
  field("coefficient", term.coefficient);
}

template <class Field>
void describe(Predictor& predictor, const Field& field) {
  field("centre", predictor.centre);
  field("unit", predictor.unit);
  field("intercept", predictor.intercept);
  field("terms", predictor.terms);
  field("deviation", predictor.deviation);
  field("marginal_deviation", predictor.marginal_deviation);
  field("step", predictor.step);
}

template <class Field>
void describe(Prediction& stage, const Field& field) {
  field("columns", stage.columns);
}

template <class Field>
void describe(Whitening& stage, const Field& field) {
  field("mean", stage.mean);
  field("matrix", stage.matrix);
}

template <class Field>
void describe(NormalScores& /*stage*/, const Field& /*field*/) {}

template <class Field>
void describe(NormalCdf& /*stage*/, const Field& /*field*/) {}

template <class Field>
void describe(Transform& transform, const Field& field) {
  field("stages", transform.stages);
  field("seed", transform.seed);
}

template <class Field>
void describe(Design& design, const Field& field) {
  field("window", design.window);
  field("d", design.d);
  field("statistic", design.statistic);
  field("order", design.order);
  field("trim", design.trim);
}

template <class Field>
void describe(Baseline& baseline, const Field& field) {
  field("column_terms", baseline.column_terms);
  field("pair_terms", baseline.pair_terms);
  field("root_shares", baseline.root_shares);
}

template <class Field>
void describe(PearsonTail& tail, const Field& field) {
  field("mean", tail.mean);
  field("deviation", tail.deviation);
  field("skewness", tail.skewness);
}

/// A value for each component, under the component's name.
template <class T>
struct ByComponent {
  PerComponent<T>& values;
};

template <class T, class Field>
void describe(ByComponent<T>& named, const Field& field) {
  for (std::size_t k = 0; k < kComponentCount; ++k) field(kComponents[k].name, named.values[k]);
}

template <class Field>
void describe(Chart& chart, const Field& field) {
  field("kind", chart.kind);
  field("weight", chart.weight);
  field("tails", chart.tails);
}

template <class Field>
void describe(Hypothesis& hypothesis, const Field& field) {
  Omnibus& omnibus = hypothesis.calibration.omnibus;
  ByComponent<double> weights{omnibus.weights};
  ByComponent<PearsonTail> tails{omnibus.tails};
  field("transform", hypothesis.transform);
  field("baseline", omnibus.baseline);
  field("short_square", omnibus.short_square);
  field("weights", weights);
  field("component_tails", tails);
  field("tail", hypothesis.calibration.tail);
  field("charts", hypothesis.charts);
}

template <class Field>
void describe(Model& model, const Field& field) {
  field("false_alarm_rate", model.false_alarm_rate);
  field("step", model.step);
  field("allows_missing", model.allows_missing);
  field("wandering", model.wandering);
  field("hypotheses", model.hypotheses);
}

template <class Field>
void describe(ColumnNames& names, const Field& field) {
  field("text", names.text);
  field("python", names.python);
}

}  // namespace entrospan::detail
