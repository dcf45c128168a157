#include "detect/summary.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

// Only columns this close get a joint smooth test, which costs 16 times their correlation.
constexpr std::size_t kSmoothReach = 12;

constexpr double kLeastTail = 0x1p-53;  // what float64 can tell from 1
constexpr double kRootTwo = 1.4142135623730951;

constexpr auto kOnes = [] {
  std::array<float, kBlockPoints> ones{};
  for (float& one : ones) one = 1;
  return ones;
}();

}  // namespace

std::size_t smooth_pairs(std::size_t d) {
  const std::size_t reach = std::min(d - 1, kSmoothReach);
  return reach * d - reach * (reach + 1) / 2;
}

const Summary& Summariser::summarise(PointView points, const ScanKernels& scan) {
  clear(points);
  PerKernel& counts = summary_.root_counts;
  for (std::size_t first = 0; first < points.n; first += kBlockPoints) {
    const PointView block{points.data + first * points.d, std::min(kBlockPoints, points.n - first),
                          points.d};
    for (std::size_t column = 0; column < points.d; ++column) add_column(block, column);
    add_pairs(block);
    std::array<float, kScanKernels> weights;
    kernels().weigh_by_kernels(block, scan.view(), weights.data());
    for (std::size_t k = 0; k < kScanKernels; ++k) {
      counts[k] += weights[k] * scan.count_per_weight()[k];
    }
  }
  for (double& count : counts) count = std::sqrt(count);
  return summary_;
}

void Summariser::clear(PointView points) {
  const std::size_t d = points.d;
  expanded_.reserve(d * kExpandedSize);
  summary_.n = points.n;
  summary_.columns.assign(d, {});
  summary_.products.assign(d * (d - 1) / 2, 0);
  summary_.column_terms.assign(d * kColumnTerms, 0);
  summary_.pair_terms.assign(smooth_pairs(d) * kPairTerms, 0);
  summary_.root_counts.fill(0);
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
  sums.least_tail = std::min(sums.least_tail, least_tail);
  sums.scores += kernel.block_dot(scores, kOnes.data(), block.n);
  sums.squares += kernel.block_dot(scores, scores, block.n);
  for (std::size_t k = 0; k < kColumnTerms; ++k) {
    summary_.column_terms[column * kColumnTerms + k] +=
        kRootTwo * kernel.block_dot(row(column, kFirstColumnTerm + k), kOnes.data(), block.n);
  }
}

void Summariser::add_pairs(PointView block) {
  const auto dot = kernels().block_dot;
  for_each_pair(block.d, summary_.products.size(),
                [&](std::size_t pair, std::size_t first, std::size_t second) {
                  summary_.products[pair] += dot(row(first, 0), row(second, 0), block.n);
                });
  for_each_pair(
      block.d, smooth_pairs(block.d), [&](std::size_t pair, std::size_t first, std::size_t second) {
        for (std::size_t k = 0; k < kPairTerms; ++k) {
          summary_.pair_terms[pair * kPairTerms + k] +=
              2.0 *
              dot(row(first, 1 + k / kTermsPerSide), row(second, 1 + k % kTermsPerSide), block.n);
        }
      });
}

}  // namespace entrospan::detail
