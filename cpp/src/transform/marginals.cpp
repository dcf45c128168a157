// The Marginals stage.
#include <algorithm>
#include <array>
#include <cmath>

#include "transform/transformer.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kBlock = 128;

/// A block of values on their way through a guide.
class Lookup {
 public:
  template <class Value>
  Lookup(const Guide& guide, std::size_t count, const Value& value) : guide_(guide) {
    for (std::size_t i = 0; i < count; ++i) values_[i] = value(i);
    guide.find_buckets(values_.data(), count, buckets_.data());
  }

  [[nodiscard]] std::size_t segment(std::size_t i) const {
    return guide_.locate(values_[i], buckets_[i]);
  }
  /// NaN stays NaN.
  [[nodiscard]] double cdf(std::size_t i, std::size_t at) const {
    return guide_.within(at, values_[i]);
  }
  [[nodiscard]] double cdf(std::size_t i) const { return cdf(i, segment(i)); }

 private:
  const Guide& guide_;
  std::array<double, kBlock> values_;
  std::array<std::int32_t, kBlock> buckets_;
};

bool meets_support(const std::vector<double>& support, double low, double high) {
  const auto next = std::lower_bound(support.begin(), support.end(), low);
  return next != support.end() && ((next - support.begin()) % 2 == 1 || *next <= high);
}

/// Where a value that stands for [low, high] goes, if the CDF gives `u` there. The support's edge
/// is no sign of a change, so it stands where the outermost of n values would.
double on_cube(const std::vector<double>& support, double low, double high, double u,
               std::size_t n) {
  if (support.empty() || (high > support[0] && low < support[1])) return u;
  if (!meets_support(support, low, high)) return u + std::copysign(1.0, u - 0.5);
  const double outermost = 0.5 / static_cast<double>(n);
  if (high == support.front()) return outermost;
  return low == support.back() ? 1 - outermost : u;
}

}  // namespace

void Transformer::run(const Marginals& stage) {
  const std::size_t d = window_.d;
  for (std::size_t j = 0; j < d; ++j) {
    const bool is_rounded = std::binary_search(rounded_.begin(), rounded_.end(), j);
    for (std::size_t first = 0; first < window_.n; first += kBlock) {
      const std::size_t count = std::min(kBlock, window_.n - first);
      if (is_rounded) {
        map_cells(stage.columns[j], first * d + j, count);
      } else {
        map_values(stage.columns[j], first * d + j, count);
      }
    }
  }
  rounded_.clear();
  // Missing values were drawn as normal, which the reference's own need not be.
  for (const std::size_t place : missing_) values_[place] = random().uniform();
}

void Transformer::map_values(const Marginal& marginal, std::size_t first, std::size_t count) {
  const std::size_t d = window_.d;
  double* const values = values_ + first;
  const Lookup lookup(marginal.guide, count, [&](std::size_t i) { return values[i * d]; });
  if (!marginal.ties.empty()) {
    Random draws = random();
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = lookup.segment(i);
      const std::array outcomes{lookup.cdf(i, at), marginal.cdf.along(at, draws.uniform())};
      values[i * d] = outcomes[marginal.ties[at] != 0 && !std::isnan(values[i * d])];
    }
    random_ = draws;
  } else if (marginal.support.empty()) {
    for (std::size_t i = 0; i < count; ++i) values[i * d] = lookup.cdf(i);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[i * d];
      values[i * d] = on_cube(marginal.support, value, value, lookup.cdf(i), window_.n);
    }
  }
}

void Transformer::map_cells(const Marginal& marginal, std::size_t first, std::size_t count) {
  const std::size_t d = window_.d;
  double* const values = values_ + first;
  const Cell* const cells = &cells_[first];
  const auto low = [&](std::size_t i) { return values[i * d] - cells[i * d].below; };
  const auto high = [&](std::size_t i) { return values[i * d] + cells[i * d].above; };
  const Lookup starts(marginal.guide, count, low);
  const Lookup stops(marginal.guide, count, high);
  const bool has_ties = !marginal.ties.empty();
  const Lookup own(marginal.guide, has_ties ? count : 0, [&](auto i) { return values[i * d]; });
  Random draws = random();
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isnan(values[i * d])) continue;
    double start = starts.cdf(i);
    double stop = stops.cdf(i);
    if (const std::size_t at = has_ties ? own.segment(i) : 0; has_ties && marginal.ties[at] != 0) {
      start = std::min(start, marginal.cdf.y[at]);
      stop = std::max(stop, marginal.cdf.y[at + 1]);
    }
    const double u = start + draws.uniform() * (stop - start);
    values[i * d] = on_cube(marginal.support, low(i), high(i), u, window_.n);
  }
  random_ = draws;
}

}  // namespace entrospan::detail
