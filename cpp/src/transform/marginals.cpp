// The Marginals stage.
#include <algorithm>
#include <array>
#include <cmath>

#include "transform/transformer.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kLockStep = 8;

/// Calls visit(place, value, segment) for every value of a column but NaN.
template <class Visit>
void for_each_located(const Table& table, const double* values, std::size_t n, std::size_t d,
                      std::size_t column, const Visit& visit) {
  for (std::size_t first = 0; first < n; first += kLockStep) {
    std::array<double, kLockStep> some;
    std::array<std::size_t, kLockStep> segments;
    for (std::size_t i = 0; i < kLockStep; ++i) {
      some[i] = values[std::min(first + i, n - 1) * d + column];
    }
    table.locate<kLockStep>(some.data(), segments.data());
    for (std::size_t i = 0; i < std::min(kLockStep, n - first); ++i) {
      if (!std::isnan(some[i])) visit((first + i) * d + column, some[i], segments[i]);
    }
  }
}

bool meets_support(const std::vector<double>& support, double low, double high) {
  if (support.empty()) return true;
  if (support.size() == 2) return high >= support[0] && low <= support[1];
  const auto next = std::lower_bound(support.begin(), support.end(), low);
  return next != support.end() && ((next - support.begin()) % 2 == 1 || *next <= high);
}

/// Where a value that stands for [low, high] goes, if the CDF gives `u` there. The support's edge
/// is no sign of a change, so it stands where a window's outermost value would.
double on_cube(const Marginal& marginal, double low, double high, double u, std::size_t n) {
  const std::vector<double>& support = marginal.support;
  if (!meets_support(support, low, high)) return u + std::copysign(1.0, u - 0.5);
  if (support.empty() || (high != support.front() && low != support.back())) return u;
  const double outermost = 0.5 / static_cast<double>(n);
  return high == support.front() ? outermost : 1 - outermost;
}

}  // namespace

void Transformer::run(const Marginals& stage) {
  for (std::size_t j = 0; j < window_.d; ++j) {
    if (std::binary_search(rounded_.begin(), rounded_.end(), j)) {
      map_cells(stage.columns[j], j);
    } else {
      map_values(stage.columns[j], j);
    }
  }
  rounded_.clear();
  // Missing values were drawn as normal, which the reference's own need not be.
  for (const std::size_t place : missing_) values_[place] = random().uniform();
}

void Transformer::map_values(const Marginal& marginal, std::size_t column) {
  const Table& cdf = marginal.cdf;
  const auto [raw, n, d] = window_;
  double* const values = values_;
  if (marginal.ties.empty()) {
    const bool is_bounded = !marginal.support.empty();
    for_each_located(cdf, values, n, d, column,
                     [&, n = n](std::size_t place, double value, std::size_t segment) {
                       const double u = cdf.within(segment, value);
                       values[place] = is_bounded ? on_cube(marginal, value, value, u, n) : u;
                     });
    return;
  }
  Random& draws = random();
  for_each_located(
      cdf, values, n, d, column, [&](std::size_t place, double value, std::size_t segment) {
        const std::array outcomes{cdf.within(segment, value), cdf.along(segment, draws.uniform())};
        values[place] = outcomes[marginal.ties[segment] != 0];
      });
}

void Transformer::map_cells(const Marginal& marginal, std::size_t column) {
  const Table& cdf = marginal.cdf;
  Random& draws = random();
  for (std::size_t place = column; place < window_.n * window_.d; place += window_.d) {
    const double value = values_[place];
    if (std::isnan(value)) continue;
    const std::array ends{value - cells_[place].below, value + cells_[place].above, value};
    std::array<std::size_t, 3> segments;
    cdf.locate<3>(ends.data(), segments.data());
    double start = cdf.within(segments[0], ends[0]);
    double stop = cdf.within(segments[1], ends[1]);
    if (!marginal.ties.empty() && marginal.ties[segments[2]] != 0) {
      start = std::min(start, cdf.along(segments[2], 0));
      stop = std::max(stop, cdf.along(segments[2], 1));
    }
    const double u = start + draws.uniform() * (stop - start);
    values_[place] = on_cube(marginal, ends[0], ends[1], u, window_.n);
  }
}

}  // namespace entrospan::detail
