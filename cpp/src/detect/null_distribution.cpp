#include "detect/null_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace entrospan::detail {

FittedTail FittedTail::fit(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  double cubes = 0;
  for (const double value : values) {
    const double gap = value - mean;
    squares += gap * gap;
    cubes += gap * gap * gap;
  }
  // The floor serves a part that is constant, as correlation is with one column.
  const double deviation = std::max(std::sqrt(squares / (count - 1)), 1e-9);
  return {mean, deviation, cubes / count / (deviation * deviation * deviation)};
}

double FittedTail::normal_score(double value) const {
  const double standard = (value - mean) / deviation;
  if (std::abs(skewness) < 1e-6) return standard;
  // Wilson and Hilferty: the cube root of a gamma variable is nearly normal.
  return 6 / skewness * (std::cbrt(1 + skewness * standard / 2) - 1) + skewness / 6;
}

RankTable RankTable::from_simulation(std::vector<double> simulated) {
  constexpr std::size_t kExactRanks = 1024;
  std::sort(simulated.begin(), simulated.end());
  const std::size_t count = simulated.size();
  const auto pvalue_of = [count](std::size_t as_high) {
    return static_cast<double>(1 + as_high) / static_cast<double>(1 + count);
  };
  // Lower ranks share an entry, which keeps the table small and raises a p-value by 0.1% at most.
  RankTable table{{}, {pvalue_of(0)}};
  for (std::size_t higher = 0; higher < count;) {
    table.evidence.push_back(simulated[count - 1 - higher]);
    higher = std::min(count, higher + 1 + higher / kExactRanks);
    table.pvalues.push_back(pvalue_of(higher));
  }
  std::reverse(table.evidence.begin(), table.evidence.end());
  std::reverse(table.pvalues.begin(), table.pvalues.end());
  return table;
}

double RankTable::pvalue(double observed) const {
  const auto above = std::lower_bound(evidence.begin(), evidence.end(), observed);
  if (above != evidence.end()) return pvalues[static_cast<std::size_t>(above - evidence.begin())];
  // Beyond the simulation only the fitted tails speak, so they are believed by half.
  return pvalues.back() * std::exp((evidence.back() - observed) / 2);
}

}  // namespace entrospan::detail
