// The Prediction stage.
#include <algorithm>
#include <cmath>

#include "transform/transformer.hpp"

namespace entrospan::detail {
namespace {

constexpr double kLargest = 1e100;  // so that no later square overflows

constexpr double kRounder = 0x1.8p52;  // adding it leaves no fraction

/// An innovation counts while gaps add no more than a fifth to its variance.
constexpr double kMostDoubt = 0.45;

}  // namespace

void Transformer::run(const Prediction& stage) {
  const auto [raw, n, d] = window_;
  const std::size_t rows = past_ + n;
  const double* const earliest = raw - past_ * d;
  series_.resize(d * rows);
  bool has_gaps = false;
  for (std::size_t j = 0; j < d; ++j) {
    const double centre = stage.columns[j].centre;
    const double scale = 1 / stage.columns[j].unit;
    const double step = stage.columns[j].step;
    const double per_step = 1 / step;
    for (std::size_t t = 0; t < rows; ++t) {
      const double standard = (earliest[t * d + j] - centre) * scale;
      // A stream that is finer than the recording is read on the recording's grid.
      const double steps = std::min(std::max(standard * per_step, -kLargest), kLargest);
      series_[j * rows + t] = ((steps + kRounder) - kRounder) * step;  // a NaN stays one
      has_gaps |= std::isnan(standard);
    }
  }

  scratch_.resize(n);
  double* const errors = scratch_.data();
  for (std::size_t j = 0; j < d; ++j) {
    const Predictor& predictor = stage.columns[j];
    for (std::size_t t = 0; t < n; ++t) {
      errors[t] = series_[j * rows + past_ + t] - predictor.intercept;
    }
    for (const auto [column, lag, coefficient] : predictor.terms) {
      const double* const inputs = &series_[column * rows + past_ - lag];
      for (std::size_t t = 0; t < n; ++t) errors[t] -= coefficient * inputs[t];
    }
    for (std::size_t t = 0; t < n; ++t) values_[t * d + j] = errors[t];
  }
  if (has_gaps) predict_across_gaps(stage);

  for (std::size_t j = 0; j < d; ++j) {
    const double step = stage.columns[j].step;
    Random& draws = random();
    for (std::size_t t = 0; t < n; ++t) values_[t * d + j] += step * (draws.uniform() - 0.5);
  }
}

// Fills each gap with its prediction, and carries along a bound on that guess's standard error.
void Transformer::predict_across_gaps(const Prediction& stage) {
  const std::size_t d = window_.d;
  const std::size_t rows = past_ + window_.n;
  scratch_.assign(d * rows, 0);
  double* const doubts = scratch_.data();
  for (std::size_t t = 0; t < rows; ++t) {
    for (std::size_t j = 0; j < d; ++j) {
      double& value = series_[j * rows + t];
      if (!std::isnan(t < past_ ? value : values_[(t - past_) * d + j])) continue;
      const Predictor& predictor = stage.columns[j];
      double predicted = predictor.intercept;
      double doubt = 0;
      for (const auto [column, lag, coefficient] : predictor.terms) {
        const std::size_t input = column * rows + t - std::min(lag, t);
        predicted += lag <= t ? coefficient * series_[input] : 0;
        doubt += std::abs(coefficient) *
                 (lag <= t ? doubts[input] : stage.columns[column].marginal_deviation);
      }
      if (std::isnan(value)) {
        doubt = std::hypot(doubt, predictor.deviation);
        value = doubt < predictor.marginal_deviation ? predicted : 0;
        doubts[j * rows + t] = std::min(doubt, predictor.marginal_deviation);
      } else if (doubt <= kMostDoubt * predictor.deviation) {
        values_[(t - past_) * d + j] = value - predicted;
      }
    }
  }
}

}  // namespace entrospan::detail
