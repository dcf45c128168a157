// What the detector sums over a window, with the same bits on every instruction set.
#include "kernels/distance.hpp"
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

/// ln x to 1e-7 of its size, by the steps of log_of.
HWY_INLINE Vec<float> rough_log(Vec<float> x) {
  const auto root_half = hn::BitCast(kTag<std::int32_t>, splat(0.70710678F));
  const auto exponent = hn::ShiftRight<23>(hn::BitCast(kTag<std::int32_t>, x) - root_half);
  const auto m =
      hn::BitCast(kTag<float>, hn::BitCast(kTag<std::int32_t>, x) - hn::ShiftLeft<23>(exponent));
  constexpr float kSeries[] = {2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7};
  const auto ratio = (m - splat(1.0F)) / (m + splat(1.0F));
  return hn::ConvertTo(kTag<float>, exponent) * splat(0.69314718F) +
         ratio * polynomial(ratio * ratio, kSeries);
}

/// The z beyond which a standard normal has the mass `tail`, in [2^-53, 1/2], to 3e-6.
HWY_INLINE Vec<float> normal_quantile(Vec<float> tail) {
  // A minimax fit of t - z.
  constexpr float kNumerator[] = {3.05684055F, 6.06539598F, 0.964508661F, 0.00431917536F};
  constexpr float kDenominator[] = {1.0F, 4.18587379F, 2.55023599F, 0.20792608F};
  const auto t = hn::Sqrt(splat(-2.0F) * rough_log(tail));
  return t - polynomial(t, kNumerator) / polynomial(t, kDenominator);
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
    auto wave = hn::CopySign(sin_pi(splat(0.5F) - tail), signed_tail);
    const auto twice_first = wave + wave;
    for (std::size_t k = 1; k <= kWaves; ++k) {
      store(wave, expanded + k * kBlockPoints + i);
      const auto next = twice_first * wave - before;
      before = wave;
      wave = next;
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

void weigh_by_probes(PointView block, ProbeView probes, float* weights) {
  constexpr std::size_t kVectors = 4;
  static_assert(kProbes % (kVectors * kWidth) == 0);
  const auto zero = splat(0.0F);
  const auto height = splat(probes.height);
  for (std::size_t first = 0; first < kProbes; first += kVectors * kWidth) {
    Vec<float> sums[kVectors] = {zero, zero, zero, zero};
    for (std::size_t i = 0; i < block.n; ++i) {
      const auto factor = [&](std::size_t j, std::size_t v) ENTROSPAN_INLINE_LAMBDA {
        const auto gap = splat(probes.scale * static_cast<float>(block.data[i * block.d + j])) -
                         load(probes.centres + j * kProbes + first + v * kWidth);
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

void weigh_neighbours(const double* columns, std::size_t stride, std::size_t count,
                      PointView others, double square_radius, double* weights) {
  with_dimension(others.d, [&](auto d) {
    for (std::size_t i = 0; i < count; i += kLanes<double>) {
      auto sum = splat(0.0);
      for (std::size_t other = 0; other < others.n; ++other) {
        const Splatted<double, decltype(d)> point(others.data + other * d, 1);
        const auto squares = squares_to(d, point, columns + i, stride);
        sum = sum + hn::Max(splat(square_radius) - squares, splat(0.0));
      }
      store(sum, weights + i);
    }
  });
}

}  // namespace

void add_window_kernels(Kernels& table) {
  table.inside_unit_interval = inside_unit_interval;
  table.floored_log_sum = floored_log_sum;
  table.expand_column = expand_column;
  table.block_dot = block_dot;
  table.weigh_by_probes = weigh_by_probes;
  table.weigh_neighbours = weigh_neighbours;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
