// A Gaussian's transform to the unit cube.
#include "kernels/elementary.hpp"
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

/// A kColumns of 0 stands for any `d`; the others let the compiler unroll and vectorise.
template <std::size_t kColumns>
void whiten_rows(double* HWY_RESTRICT points, std::size_t n, std::size_t d,
                 const double* HWY_RESTRICT mean, const double* HWY_RESTRICT whitening) {
  if constexpr (kColumns > 0) d = kColumns;
  for (std::size_t i = 0; i < n; ++i) {
    double* point = points + i * d;
    for (std::size_t j = 0; j < d; ++j) point[j] -= mean[j];
    // From the last column down, so that each reads only values not yet replaced.
    for (std::size_t j = d; j-- > 0;) {
      double score = whitening[j * d] * point[0];
      for (std::size_t k = 1; k <= j; ++k) score += whitening[j * d + k] * point[k];
      point[j] = score;
    }
  }
}

void whiten(double* points, std::size_t n, std::size_t d, const double* mean,
            const double* whitening) {
  constexpr decltype(&whiten) kByColumns[] = {whiten_rows<0>, whiten_rows<1>, whiten_rows<2>,
                                              whiten_rows<3>, whiten_rows<4>, whiten_rows<5>};
  kByColumns[d < 6 ? d : 0](points, n, d, mean, whitening);
}

/// The standard normal CDF, to 2e-13 of the nearer tail. Tails beyond 9 count as that at 9.
HWY_INLINE Vec<double> normal_cdf_of(Vec<double> z) {
  // A minimax fit of tail * exp(z^2 / 2).
  constexpr double kNumerator[] = {0.5000000000000874,   0.5515804960592527,   0.3008868103067693,
                                   0.09862217505228299,  0.020243236584382485, 0.002466230878727844,
                                   0.0001410628397302143};
  constexpr double kDenominator[] = {1.0,
                                     1.9010455529452157,
                                     1.6185885161646205,
                                     0.8041298857953041,
                                     0.2533999803935379,
                                     0.05109538216921434,
                                     0.0061819401000855565,
                                     0.00035359185128370666};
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

}  // namespace

void add_gaussian_kernels(Kernels& table) {
  table.whiten = whiten;
  table.normal_cdf = normal_cdf;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
