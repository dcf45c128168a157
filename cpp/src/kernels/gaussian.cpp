// Between Gaussian points and the unit cube.
#include "kernels/elementary.hpp"
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

/// A kColumns of 0 stands for any number; the others let the compiler unroll and vectorise.
template <std::size_t kColumns>
void whiten_rows(PointView points, const double* HWY_RESTRICT mean,
                 const double* HWY_RESTRICT matrix, double* HWY_RESTRICT whitened) {
  const std::size_t d = kColumns > 0 ? kColumns : points.d;
  for (std::size_t i = 0; i < points.n; ++i) {
    const double* HWY_RESTRICT point = points.data + i * d;
    double* HWY_RESTRICT scores = whitened + i * d;
    for (std::size_t k = 0; k < d; ++k) scores[k] = (point[0] - mean[0]) * matrix[k];
    for (std::size_t j = 1; j < d; ++j) {
      for (std::size_t k = 0; k < d; ++k) scores[k] += (point[j] - mean[j]) * matrix[j * d + k];
    }
  }
}

void whiten(PointView points, const double* mean, const double* matrix, double* whitened) {
  constexpr decltype(&whiten) kByColumns[] = {whiten_rows<0>, whiten_rows<1>, whiten_rows<2>,
                                              whiten_rows<3>, whiten_rows<4>, whiten_rows<5>,
                                              whiten_rows<6>, whiten_rows<7>, whiten_rows<8>};
  kByColumns[points.d <= 8 ? points.d : 0](points, mean, matrix, whitened);
}

/// The standard normal CDF, to 2e-13 of the nearer tail. Tails beyond 9 count as that at 9.
HWY_INLINE Vec<double> normal_cdf_of(Vec<double> z) {
  // A rational fit of tail * exp(z^2 / 2), from cpp/tools/fit_polynomials.py.
  constexpr double kNumerator[] = {
      0.50000000000008726,  0.55157881342287451,   0.30088516046592989,   0.098621382679539238,
      0.020243017885646055, 0.0024661964214284702, 0.00014106032881068241};
  constexpr double kDenominator[] = {
      1.0000000000000000,  1.9010421876724588,   1.6185825313837057,    0.80412520852219627,
      0.25339790842912652, 0.051094827639500948, 0.0061818537300517579, 0.00035358555731159147};
  const auto size = hn::IfThenElse(hn::Abs(z) < splat(9.0), hn::Abs(z), splat(9.0));  // or a NaN
  const auto tail = polynomial(size, kNumerator) / polynomial(size, kDenominator) *
                    exp_of(splat(-0.5) * size * size);
  return hn::IfThenElse(z < splat(0.0), tail, splat(1.0) - tail);
}

void normal_cdf(double* values, std::size_t count) {
  std::size_t i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>) {
    store(normal_cdf_of(load(values + i)), values + i);
  }
  if (i < count) {
    double last[kLanes<double>];
    store(normal_cdf_of(load_partial(values + i, count - i, 0.0)), last);
    std::memcpy(values + i, last, (count - i) * sizeof(double));
  }
}

void normal_scores(double* values, std::size_t count) {
  constexpr std::size_t kBlock = 16 * kLanes<float>;
  for (std::size_t first = 0; first < count; first += kBlock) {
    double* HWY_RESTRICT block = values + first;
    const std::size_t size = smaller(kBlock, count - first);
    float depths[kBlock] = {};
    for (std::size_t i = 0; i < size; ++i) {
      depths[i] = static_cast<float>(smaller(block[i], 1 - block[i]));
    }
    for (std::size_t i = 0; i < size; i += kLanes<float>) {
      store(normal_quantile(hn::Max(load(depths + i), splat(0x1p-53F))), depths + i);
    }
    for (std::size_t i = 0; i < size; ++i) {
      const double depth = depths[i];
      block[i] = (block[i] < 0.5 ? -depth : depth) + 0 * block[i];  // keeps a NaN
    }
  }
}

}  // namespace

void add_gaussian_kernels(Kernels& table) {
  table.whiten = whiten;
  table.normal_cdf = normal_cdf;
  table.normal_scores = normal_scores;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
