#include "detect/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

// In deviance; chosen on the `diagnosis` table of bench/streams.py.
constexpr double kClearChange = 12;
constexpr double kVariancePenalty = 4;  // for the one more parameter

/// Fewer cannot show that a column is not always so still.
constexpr std::size_t kRowsBeforeSticking = 8;

/// A column may be behind a change in another's innovation if it leaks so much into it.
constexpr double kLeastLeak = 0.2;

/// A variance is estimated as if so many rows of the old one had been seen too.
constexpr double kPriorRows = 2;

constexpr double kLargestResidual = 1e100;

/// Twice the log likelihood ratio of a fitted normal against the standard one.
double normal_deviance(double count, double squares, double unexplained) {
  const double variance = (std::max(unexplained, 0.0) + kPriorRows) / (count + kPriorRows);
  return squares - unexplained / variance - count * std::log(variance);
}

/// The deviance of a step at each row in turn, which the prediction partly absorbs as it goes on.
template <class Visit>
void for_each_step(const double* residuals, std::size_t n, const Transform& transform,
                   std::size_t column, const Visit& visit) {
  constexpr std::size_t kLags = 16;
  std::array<double, kLags + 1> response;
  response.fill(1);
  std::size_t lags = 0;
  if (const auto* prediction = transform.find<Prediction>()) {
    for (const Term& term : prediction->columns[column].terms) {
      if (term.column != column) continue;
      lags = std::max(lags, std::min(term.lag, kLags));
      for (std::size_t k = term.lag; k <= kLags; ++k) response[k] -= term.coefficient;
    }
  }
  double later = 0;  // the sum of the residuals from `lags` rows on
  double norm = 0;
  for (std::size_t row = n; row-- > 0;) {
    if (row + lags < n) later += residuals[row + lags];
    const double last = response[std::min(n - 1 - row, lags)];
    norm += last * last;
    const double match = std::inner_product(residuals + row, residuals + std::min(row + lags, n),
                                            response.begin(), later * response[lags]);
    visit(row, match * match / norm);
  }
}

}  // namespace

Diagnosis::Diagnosis(const Transform& transform, const Workspace& space)
    : transform_(transform),
      whitening_(transform.find<Whitening>()),
      transformer_(space.transformer),
      cube_(space.fetched_cube),
      residuals_(space.residuals.data()),
      raw_(space.fetched_raw) {}

double Diagnosis::write_residuals(std::size_t column) const {
  const auto [raw, n, d] = raw_;
  if (whitening_ == nullptr) {
    for (std::size_t i = 0; i < n; ++i) residuals_[i] = cube_[i * d + column];
    kernels().normal_scores(residuals_, n);
    return 1;
  }
  const double* direction = &whitening_->matrix[column * d];
  const double precision = std::sqrt(std::inner_product(direction, direction + d, direction, 0.0));
  const double inverse = 1 / precision;
  const double* scores = transformer_.whitened().data();
  for (std::size_t i = 0; i < n; ++i) {
    const double residual = std::inner_product(direction, direction + d, scores + i * d, 0.0);
    residuals_[i] = std::min(kLargestResidual, std::max(-kLargestResidual, residual * inverse));
  }
  return precision;
}

// Fits the residuals' mean, their variance, and their slope on what the other columns predict. The
// slope tells a column that has come loose from one that it used to agree with.
double Diagnosis::deviance_of(std::size_t column) const {
  const double precision = write_residuals(column);
  const auto n = static_cast<double>(raw_.n);
  double sum = 0;
  double squares = 0;
  double predictions = 0;
  double prediction_squares = 0;
  double products = 0;
  for (std::size_t i = 0; i < raw_.n; ++i) {
    const double residual = residuals_[i];
    sum += residual;
    squares += residual * residual;
    if (whitening_ == nullptr) continue;
    const double value = transformer_.unwhitened()[i * raw_.d + column] - whitening_->mean[column];
    const double prediction = value * precision - residual;
    predictions += prediction;
    prediction_squares += prediction * prediction;
    products += prediction * residual;
  }
  // The ridge keeps a column from being explained by a faint trace of another's change.
  const double covariance = products - predictions * sum / n;
  const double variance = prediction_squares - predictions * predictions / n;
  const double slope = std::clamp(covariance / (variance + kPriorRows), -1.0, 0.0);
  const double by_slope = slope * (2 * covariance - slope * variance);
  return normal_deviance(n, squares, squares - sum * sum / n - (by_slope > 0 ? by_slope : 0));
}

template <class Filter>
std::size_t Diagnosis::most_changed(std::optional<std::size_t> hint,
                                    const Filter& is_candidate) const {
  std::size_t best = 0;
  double highest = 0;
  for (std::size_t column = 0; column < raw_.d && raw_.d > 1; ++column) {
    if (!is_candidate(column)) continue;
    if (stuck_since(column).value_or(0) >= kRowsBeforeSticking) return column;
    const double deviance = deviance_of(column);
    if (deviance > highest) best = column;
    highest = std::max(highest, deviance);
  }
  const bool is_clear = highest > kClearChange + 2 * std::log(static_cast<double>(raw_.d));
  return is_clear ? best : hint.value_or(best);
}

std::size_t Diagnosis::most_changed_column(std::optional<std::size_t> hint) const {
  return most_changed(hint, [](std::size_t /*column*/) { return true; });
}

std::size_t Diagnosis::source_of(std::size_t whitened_column) const {
  if (whitening_ == nullptr) return whitened_column;
  return most_changed(whitened_column, [&](std::size_t column) {
    const double* direction = &whitening_->matrix[column * raw_.d];
    return std::abs(direction[whitened_column]) > kLeastLeak * std::abs(direction[column]);
  });
}

std::optional<std::size_t> Diagnosis::stuck_since(std::size_t column) const {
  const auto repeats = [&](std::size_t row) {
    return raw_.data[row * raw_.d + column] == raw_.data[(row - 1) * raw_.d + column];
  };
  std::size_t start = raw_.n - 1;
  while (start > 0 && repeats(start)) --start;
  if (start == 0) return 0;
  if (start + 1 == raw_.n) return std::nullopt;
  double earlier = 0.5;
  for (std::size_t row = 1; row <= start; ++row) earlier += repeats(row) ? 1 : 0;
  const double deviance = -2 * static_cast<double>(raw_.n - 1 - start) *
                          std::log(earlier / static_cast<double>(start + 1));
  return deviance > 2 * kClearChange ? std::optional(start) : std::nullopt;
}

std::size_t Diagnosis::change_point(std::size_t column, double margin) const {
  if (const std::optional<std::size_t> row = stuck_since(column)) return *row;
  write_residuals(column);
  std::size_t best = 0;
  double highest = 0;
  double sum = 0;
  double squares = 0;
  for_each_step(residuals_, raw_.n, transform_, column, [&](std::size_t row, double of_step) {
    sum += residuals_[row];
    squares += residuals_[row] * residuals_[row];
    const auto count = static_cast<double>(raw_.n - row);
    const double of_variance = normal_deviance(count, squares, squares - sum * sum / count);
    const double deviance =
        std::max(of_step, of_variance - kVariancePenalty) + (row == 0 ? margin : 0);
    // After a huge jump, earlier rows differ by less than rounding: keep the later one.
    if (deviance > highest * (1 + 1e-12)) {
      highest = deviance;
      best = row;
    }
  });
  return best;
}

std::size_t Diagnosis::first_outside() const {
  const double* found =
      std::find_if(cube_, cube_ + raw_.n * raw_.d, [](double u) { return !(u >= 0 && u <= 1); });
  return static_cast<std::size_t>(found - cube_) % (raw_.n * raw_.d);
}

std::size_t Diagnosis::start_of_gap(std::size_t column) const {
  std::size_t best = 0;
  std::size_t longest = 0;
  for (std::size_t row = 0, length = 0; row < raw_.n; ++row) {
    length = std::isnan(raw_.data[row * raw_.d + column]) ? length + 1 : 0;
    if (length > longest) best = row + 1 - length;
    longest = std::max(longest, length);
  }
  return best;
}

std::size_t Diagnosis::first_extreme(std::size_t column, const Table& tail) const {
  double highest = 0;
  for (std::size_t row = 0; row < raw_.n; ++row) {
    residuals_[row] = tail(raw_.data[row * raw_.d + column]);
    highest = std::max(highest, residuals_[row]);
  }
  const double* found = std::find_if(residuals_, residuals_ + raw_.n, [&](double minus_log_p) {
    return minus_log_p >= highest / 2;
  });
  return static_cast<std::size_t>(found - residuals_) % raw_.n;
}

}  // namespace entrospan::detail
