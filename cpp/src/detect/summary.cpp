#include "detect/summary.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

// Only columns this close are paired, so that the cost stays linear in d.
constexpr std::size_t kCorrelationReach = 64;
constexpr std::size_t kWaveReach = 12;

constexpr double kLeastTail = 0x1p-53;  // what float64 can tell from 1
constexpr double kRootTwo = 1.4142135623730951;

constexpr auto kOnes = [] {
  std::array<float, kBlockPoints> ones{};
  for (float& one : ones) one = 1;
  return ones;
}();

}  // namespace

const Summary& Summariser::summarise(PointView points, const Probes& probes) {
  clear(points);
  for (std::size_t first = 0; first < points.n; first += kBlockPoints) {
    const PointView block{points.data + first * points.d, std::min(kBlockPoints, points.n - first),
                          points.d};
    for (std::size_t column = 0; column < points.d; ++column) add_column(block, column);
    add_pairs(block.n);
    std::array<float, kProbes> weights;
    kernels().weigh_by_probes(block, probes.view(), weights.data());
    for (std::size_t probe = 0; probe < kProbes; ++probe) {
      summary_.probe_counts[probe] += weights[probe] * probes.count_per_weight()[probe];
    }
  }
  return summary_;
}

void Summariser::clear(PointView points) {
  const std::size_t d = points.d;
  expanded_.reserve(d * kExpandedSize);
  summary_.n = points.n;
  summary_.columns.assign(d, {});
  summary_.column_waves.assign(d * kColumnWaves, 0);
  summary_.pairs.clear();
  std::size_t wave_pairs = 0;
  for (std::size_t gap = 1; gap < d && gap <= kCorrelationReach; ++gap) {
    for (std::size_t j = gap; j < d; ++j) summary_.pairs.push_back({j - gap, j, 0});
    if (gap <= kWaveReach) wave_pairs = summary_.pairs.size();
  }
  summary_.pair_waves.assign(wave_pairs * kPairWaves, 0);
  summary_.probe_counts.fill(0);
  summary_.least_tail = 0.5;
}

void Summariser::add_column(PointView block, std::size_t column) {
  const Kernels& kernel = kernels();
  ColumnSums& sums = summary_.columns[column];
  std::array<float, kBlockPoints> tails;
  for (std::size_t i = 0; i < block.n; ++i) {
    const double u =
        std::min(std::max(block.data[i * block.d + column], kLeastTail), 1 - kLeastTail);
    const auto band = static_cast<std::uint32_t>(u * kBands);
    ++sums.bands[band];
    // Measured from the nearer face, a value keeps its precision in float32.
    const std::uint32_t nearer_face = band / (kBands / 2);
    tails[i] = static_cast<float>(u - nearer_face);
  }
  float* scores = row(column, 0);
  const double least_tail = kernel.expand_column(tails.data(), block.n, scores);
  summary_.least_tail = std::min(summary_.least_tail, least_tail);
  sums.scores += kernel.block_dot(scores, kOnes.data(), block.n);
  sums.squares += kernel.block_dot(scores, scores, block.n);
  for (std::size_t k = 0; k < kColumnWaves; ++k) {
    summary_.column_waves[column * kColumnWaves + k] +=
        kRootTwo * kernel.block_dot(row(column, kFirstColumnWave + k), kOnes.data(), block.n);
  }
}

void Summariser::add_pairs(std::size_t count) {
  const auto dot = kernels().block_dot;
  for (PairSum& pair : summary_.pairs) {
    pair.products += dot(row(pair.first, 0), row(pair.second, 0), count);
  }
  for (std::size_t i = 0; i < summary_.pair_waves.size(); ++i) {
    const PairSum& pair = summary_.pairs[i / kPairWaves];
    const float* first = row(pair.first, 1 + i / kWavesPerSide % kWavesPerSide);
    const float* second = row(pair.second, 1 + i % kWavesPerSide);
    summary_.pair_waves[i] += 2.0 * dot(first, second, count);
  }
}

}  // namespace entrospan::detail
