// What the detector sums over a window, with the same bits on every instruction set.
#include "kernels/elementary.hpp"
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<float>;

bool inside_unit_interval(const double* values, std::size_t count) {
  // A NaN fails both comparisons.
  const auto inside = [](Vec<double> x) { return hn::And(x >= splat(0.0), x <= splat(1.0)); };
  auto all = inside(splat(0.0));
  std::size_t i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>) {
    all = hn::And(all, inside(load(values + i)));
  }
  if (i < count) all = hn::And(all, inside(load_partial(values + i, count - i, 0.0)));
  return hn::AllTrue(kTag<double>, all);
}

double floored_log_sum(const double* values, std::size_t count, double floor) {
  return sum_over(values, count, [floor](Vec<double> x) ENTROSPAN_INLINE_LAMBDA {
    return log_of(hn::Max(x, splat(floor)));
  });
}

/// sin(pi x) for |x| <= 1/2, to 2e-7.
HWY_INLINE Vec<float> sin_pi(Vec<float> x) {
  constexpr float kSeries[] = {1.0F,         -1.0F / 6,     1.0F / 120,
                               -1.0F / 5040, 1.0F / 362880, -1.0F / 39916800.0F};
  const auto angle = x * splat(3.14159265F);
  return angle * polynomial(angle * angle, kSeries);
}

float expand_column(const float* tails, std::size_t count, float* expanded) {
  auto least = splat(0.5F);
  for (std::size_t i = 0; i < count || i % kFloatPartials != 0; i += kWidth) {
    const auto present = hn::FirstN(kTag<float>, i < count ? count - i : 0);
    const auto signed_tail = hn::IfThenElse(present, load(tails + i), splat(0.5F));
    const auto tail = hn::Abs(signed_tail);
    least = hn::Min(least, tail);
    const auto score = hn::CopySign(normal_quantile(tail), hn::Neg(signed_tail));
    store(hn::IfThenElseZero(present, score), expanded + i);

    // cos (k + 1) a = 2 cos a cos k a - cos (k - 1) a.
    auto before = hn::IfThenElseZero(present, splat(1.0F));
    auto cosine = hn::CopySign(sin_pi(splat(0.5F) - tail), signed_tail);
    const auto twice_first = cosine + cosine;
    for (std::size_t k = 1; k <= kCosines; ++k) {
      store(cosine, expanded + k * kBlockPoints + i);
      const auto next = twice_first * cosine - before;
      before = cosine;
      cosine = next;
    }
  }
  return least_lane<float>(least);
}

float block_dot(const float* first, const float* second, std::size_t count) {
  constexpr std::size_t kVectors = kFloatPartials / kWidth;
  Vec<float> sums[kVectors];
  for (auto& sum : sums) sum = splat(0.0F);
  for (std::size_t i = 0; i < count; i += kFloatPartials) {
    for (std::size_t v = 0; v < kVectors; ++v) {
      sums[v] = sums[v] + load(first + i + v * kWidth) * load(second + i + v * kWidth);
    }
  }
  float partials[kFloatPartials];
  for (std::size_t v = 0; v < kVectors; ++v) store(sums[v], partials + v * kWidth);
  float quarters[4];
  for (std::size_t i = 0; i < 4; ++i) {
    quarters[i] = (partials[i] + partials[i + 4]) + (partials[i + 8] + partials[i + 12]);
  }
  return (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
}

void weigh_by_kernels(PointView block, ScanView scan, float* weights) {
  constexpr std::size_t kVectors = 4;
  static_assert(kScanKernels % (kVectors * kWidth) == 0);
  const auto zero = splat(0.0F);
  const auto height = splat(scan.height);
  for (std::size_t first = 0; first < kScanKernels; first += kVectors * kWidth) {
    Vec<float> sums[kVectors] = {zero, zero, zero, zero};
    for (std::size_t i = 0; i < block.n; ++i) {
      const auto factor = [&](std::size_t j, std::size_t v) ENTROSPAN_INLINE_LAMBDA {
        const auto gap = splat(scan.scale * static_cast<float>(block.data[i * block.d + j])) -
                         load(scan.centres + j * kScanKernels + first + v * kWidth);
        return hn::Max(height - gap * gap, zero);
      };
      Vec<float> products[kVectors] = {factor(0, 0), factor(0, 1), factor(0, 2), factor(0, 3)};
      for (std::size_t j = 1; j < block.d; ++j) {
        for (std::size_t v = 0; v < kVectors; ++v) products[v] = products[v] * factor(j, v);
      }
      for (std::size_t v = 0; v < kVectors; ++v) sums[v] = sums[v] + products[v] * products[v];
    }
    for (std::size_t v = 0; v < kVectors; ++v) store(sums[v], weights + first + v * kWidth);
  }
}

}  // namespace

void add_window_kernels(Kernels& table) {
  table.inside_unit_interval = inside_unit_interval;
  table.floored_log_sum = floored_log_sum;
  table.expand_column = expand_column;
  table.block_dot = block_dot;
  table.weigh_by_kernels = weigh_by_kernels;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
