#include "transform/plain_grid.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

// Chosen on the `rounding` table of bench/detection.py.
constexpr double kCrowdedScore = 1.6;  // standard deviations of too many ties
constexpr std::size_t kMostCells = 8192;
constexpr double kLeastPlainSpan = 7.5;  // steps; fewer cells are as quickly sorted

/// The step of an even grid that holds all the values, by Euclid's algorithm, or else 0.
double common_step(const Repeats& column) {
  constexpr int kMostRounds = 6;
  const std::size_t n = column.values.size();
  std::uint32_t tied = 0;  // likely to be where the values are dense
  while (column.owners[tied] == tied || column.owners[tied] == Repeats::kMissing) ++tied;
  double step = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    const double offset =
        kernels().least_offset(column.values.data(), n, column.values[tied], step);
    if (std::isinf(offset)) return step;
    step = offset;
  }
  return 0;
}

}  // namespace

bool has_too_many_ties(double tied_pairs, double nearest_pairs) {
  const double excess = std::max(tied_pairs - nearest_pairs, 0.0);
  return excess * excess > kCrowdedScore * kCrowdedScore * (tied_pairs + 2 * nearest_pairs);
}

void PlainGrid::reserve(std::size_t n) {
  occupancy_.resize(kMostCells);
  cells_.reserve(std::min(n, kMostCells));
}

double PlainGrid::step_of(const Repeats& column) {
  const std::size_t n = column.values.size();
  const double step = n <= kMostCells ? common_step(column) : 0;
  if (!std::isnormal(step)) return 0;
  Moments all{};
  kernels().sum_columns({column.values.data(), n, 1}, &all);
  const double span = (all.highest - all.lowest) / step;
  if (!(span >= kLeastPlainSpan && span < kMostCells - 3)) return 0;
  occupancy_.resize(kMostCells);
  cells_.resize(n);
  const double scale = 1 / step;
  std::size_t count = 0;
  for (const double value : column.values) {
    if (std::isnan(value)) continue;
    const double place = std::min((value - all.lowest) * scale, span) + 0.5;
    const auto cell = static_cast<std::int32_t>(place);  // lround would be a call
    ++occupancy_[cells_[count++] = static_cast<std::uint32_t>(cell)];
  }
  std::uint32_t tied_pairs = 0;
  std::uint32_t nearest_pairs = 0;
  for (std::size_t i = 0; i < count; ++i) {
    tied_pairs += occupancy_[cells_[i]] - 1;
    nearest_pairs += occupancy_[cells_[i] + 1];
  }
  for (std::size_t i = 0; i < count; ++i) occupancy_[cells_[i]] = 0;
  return has_too_many_ties(tied_pairs, nearest_pairs) ? 0 : step;
}

}  // namespace entrospan::detail
