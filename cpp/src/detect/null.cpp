#include "detect/null.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/random.hpp"

namespace entrospan::detail {

void UniformWindows::copy(std::size_t index, std::size_t /*before*/, double* rows) const {
  Random random(seed_, index);
  std::generate_n(rows, values_, [&] { return random.uniform(); });
}

// Floyd's draw without replacement, since a row drawn twice would make an edge of length 0. The
// rows taken are in a hash set, so the cost does not grow with the sample.
void SubsetWindows::copy(std::size_t index, std::size_t /*before*/, double* rows) const {
  std::vector<std::uint32_t> taken(8 * n_);  // rows counted from 1
  const auto insert = [&](std::size_t row) {
    const auto hash = static_cast<std::uint32_t>(row * 0x9E3779B9);
    for (std::size_t slot = (hash * n_ >> 32U) * 8;;
         slot = slot + 1 < taken.size() ? slot + 1 : 0) {
      if (taken[slot] == row + 1) return false;
      if (taken[slot] != 0) continue;
      taken[slot] = static_cast<std::uint32_t>(row + 1);
      return true;
    }
  };
  Random random(seed_, index);
  for (std::size_t last = sample_.n - n_; last < sample_.n; ++last) {
    std::size_t row = random.below(last + 1);
    if (!insert(row)) insert(row = last);
    rows = std::copy_n(sample_.data + row * sample_.d, sample_.d, rows);
  }
}

void StretchWindows::copy(std::size_t index, std::size_t before, double* rows) const {
  const auto start = static_cast<std::size_t>(starts_[index]);
  const std::size_t known = std::min(before, start);
  const std::size_t d = recording_.d;
  rows = std::fill_n(rows, (before - known) * d, std::numeric_limits<double>::quiet_NaN());
  std::copy_n(recording_.data + (start - known) * d, (known + n_) * d, rows);
}

PearsonTail PearsonTail::fit(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  double cubes = 0;
  for (const double value : values) {
    const double gap = value - mean;
    squares += gap * gap;
    cubes += gap * gap * gap;
  }
  // The floor serves a component that is constant, as correlation is with one column.
  const double deviation = std::max(std::sqrt(squares / (count - 1)), 1e-9);
  return {mean, deviation, cubes / count / (deviation * deviation * deviation)};
}

double PearsonTail::inverse_pvalue(double value) const {
  constexpr double kLargestScore = 37;  // whose p-value is still a normal float64
  double score = (value - mean) / deviation;
  if (std::abs(skewness) >= 1e-6) {
    // Wilson and Hilferty: the cube root of a gamma variable is nearly normal.
    score = 6 / skewness * (std::cbrt(1 + skewness * score / 2) - 1) + skewness / 6;
  }
  return 2 / std::erfc(std::min(score, kLargestScore) * 0.7071067811865476);
}

Table monte_carlo_tail(std::vector<double> simulated) {
  constexpr std::size_t kExactRanks = 256;  // lower ranks are interpolated, in steps of 0.4%
  constexpr double kReach = 1000;
  std::sort(simulated.rbegin(), simulated.rend());
  const auto count = static_cast<double>(simulated.size());
  Table tail;
  for (std::size_t rank = 0; rank < simulated.size(); rank += 1 + rank / kExactRanks) {
    const double value = simulated[rank];
    while (rank + 1 < simulated.size() && simulated[rank + 1] == value) ++rank;
    tail.x.push_back(value);
    tail.y.push_back(std::log((count + 1) / (static_cast<double>(rank) + 1.5)));
  }
  tail.x.push_back(simulated.back() - 1);
  tail.y.push_back(0);
  std::reverse(tail.x.begin(), tail.x.end());
  std::reverse(tail.y.begin(), tail.y.end());
  // Past the largest simulated value the p-value is extrapolated. Use half the fitted slope, so
  // that it errs high.
  tail.x.push_back(tail.x.back() + kReach);
  tail.y.push_back(tail.y.back() + kReach / 2);
  return tail;
}

}  // namespace entrospan::detail
