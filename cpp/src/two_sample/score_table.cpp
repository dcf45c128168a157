#include "two_sample/score_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/parallel.hpp"

namespace entrospan::detail {
namespace {

constexpr float kLargestSum = 32000;  // leaves room for the rounding of 1,024 scores
constexpr float kLeastVariance = 1e-8F;
constexpr std::size_t kSubsetsPerTask = 32;
constexpr std::size_t kSumsPerThread = 1U << 20U;

}  // namespace

ScoreTable::ScoreTable(std::size_t units, std::size_t unit_size, std::size_t subset_size)
    : units_(units), unit_size_(unit_size), subset_size_(subset_size) {}

template <class Score>
void ScoreTable::add(const Score* lines, std::size_t count) {
  std::vector<Lanes<float>> scores;
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t width = std::min(kLanes, count - first);
    scores.assign(units_, {});
    for (std::size_t row = 0; row < rows(); ++row) {
      Lanes<float>& unit = scores[row / unit_size_];
      const Score* source = lines + first * rows() + row;
      for (std::size_t k = 0; k < width; ++k) unit[k] += static_cast<float>(source[k * rows()]);
    }
    tiles_.push_back(quantised(scores, width));
  }
}

template void ScoreTable::add(const float*, std::size_t);
template void ScoreTable::add(const bool*, std::size_t);

ScoreTable::Tile ScoreTable::quantised(const std::vector<Lanes<float>>& scores,
                                       std::size_t lines) const {
  const auto units = static_cast<float>(units_);
  const auto n = static_cast<float>(subset_size_);
  Lanes<float> centres{};
  for (const auto& unit : scores) {
    for (std::size_t k = 0; k < kLanes; ++k) centres[k] += unit[k];
  }
  for (float& centre : centres) centre /= units;
  Lanes<float> squares{};
  Lanes<float> cubes{};
  for (const auto& unit : scores) {
    for (std::size_t k = 0; k < kLanes; ++k) {
      const float score = unit[k] - centres[k];
      squares[k] += score * score;
      cubes[k] += score * score * score;
    }
  }

  Tile tile{lines, std::vector<Lanes<std::int16_t>>(units_), {}, {}, {}, {}};
  const float deviation = std::sqrt(n * (units - n) / (units - 1));  // drawn without replacement
  Lanes<float> gains{};
  for (std::size_t k = 0; k < kLanes; ++k) {
    const float variance = tile.variances[k] = std::max(squares[k] / units, kLeastVariance);
    const float spread = std::sqrt(variance);
    gains[k] = kLargestSum / (spread * std::sqrt(n * units));  // by Cauchy and Schwarz
    tile.scales[k] = 1 / (gains[k] * spread * deviation);
    tile.skews[k] = cubes[k] / (units * variance * spread) * (1 - 2 * n / units) / deviation;
  }
  Lanes<std::int32_t> totals{};
  for (std::size_t unit = 0; unit < units_; ++unit) {
    Lanes<std::int16_t> whole{};
    for (std::size_t k = 0; k < kLanes; ++k) {
      const float score = (scores[unit][k] - centres[k]) * gains[k];
      whole[k] = static_cast<std::int16_t>(score + std::copysign(0.5F, score));
      totals[k] += whole[k];
    }
    tile.scores[unit] = whole;
  }
  for (std::size_t k = 0; k < kLanes; ++k) {
    tile.means[k] = static_cast<float>(totals[k]) * (n / units);
  }
  return tile;
}

ScoreTable::Lanes<float> ScoreTable::Tile::signed_deviances(const Subsets& subsets,
                                                            std::size_t subset) const {
  Lanes<std::int16_t> sums{};
  for (std::size_t i = 0; i < subsets.size; ++i) {
    // A copy, or GCC would merge the two loops and then fail to vectorise them.
    const Lanes<std::int16_t> unit = scores[subsets.member(subset, i)];
    for (std::size_t k = 0; k < kLanes; ++k) sums[k] = static_cast<std::int16_t>(sums[k] + unit[k]);
  }
  Lanes<float> deviances{};
  for (std::size_t k = 0; k < kLanes; ++k) {
    const float z = (static_cast<float>(sums[k]) - means[k]) * scales[k];
    // Close to the deviance of a Poisson count as skewed: a plain z^2 would let the rarest values
    // rule the maximum. The root is of max(1 + 2 skew z / 3, 1/4), without a branch.
    const float excess = 0.75F + 2 * skews[k] * z / 3;
    deviances[k] = z * std::abs(z) / std::sqrt(0.25F + (excess + std::abs(excess)) / 2);
  }
  return deviances;
}

void ScoreTable::read(const Subsets& subsets, float* readings, const Execution& execution) const {
  struct Reading {
    Lanes<float> largest, total, weighted;
  };
  Team team(execution, 1 + subsets.count * subsets.size * tiles_.size() / kSumsPerThread);
  team.run_ranges(subsets.count, kSubsetsPerTask, [&](std::size_t begin, std::size_t end, auto) {
    std::array<Reading, kSubsetsPerTask> found{};
    for (const Tile& tile : tiles_) {
      for (std::size_t subset = begin; subset < end; ++subset) {
        const Lanes<float> deviances = tile.signed_deviances(subsets, subset);
        Reading& reading = found[subset - begin];
        for (std::size_t k = 0; k < kLanes; ++k) {
          const float deviance = std::abs(deviances[k]);
          reading.largest[k] = std::max(reading.largest[k], deviance);
          reading.total[k] += deviance;
          reading.weighted[k] += deviance * tile.variances[k];
        }
      }
    }
    for (std::size_t subset = begin; subset < end; ++subset) {
      const auto& [largest, total, weighted] = found[subset - begin];
      readings[3 * subset] = *std::max_element(largest.begin(), largest.end());
      readings[3 * subset + 1] = std::accumulate(total.begin(), total.end(), 0.0F);
      readings[3 * subset + 2] = std::accumulate(weighted.begin(), weighted.end(), 0.0F);
    }
  });
}

std::vector<float> ScoreTable::signed_deviances(const Subsets& subsets) const {
  std::vector<float> all;
  for (const Tile& tile : tiles_) {
    const Lanes<float> deviances = tile.signed_deviances(subsets, 0);
    all.insert(all.end(), deviances.data(), deviances.data() + tile.lines);
  }
  return all;
}

}  // namespace entrospan::detail
