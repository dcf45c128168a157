// Logarithms, exponentials and sums that have the same bits on every instruction set. Highway's
// own fuse multiply-adds where they can, so a seeded simulation would differ between machines.
#pragma once

#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {

/// coefficients[0] + coefficients[1] x + ...
template <class T, std::size_t kCount>
HWY_INLINE Vec<T> polynomial(Vec<T> x, const T (&coefficients)[kCount]) {
  Vec<T> sum = splat(coefficients[kCount - 1]);
  for (std::size_t i = kCount - 1; i-- > 0;) sum = sum * x + splat(coefficients[i]);
  return sum;
}

// ln 2 in two parts; the first has few enough bits that its product with an exponent is exact.
inline constexpr double kLn2High = 0x1.62e42fee00000p-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

/// ln x for a positive, normal x, to a few units in the last place.
HWY_INLINE Vec<double> log_of(Vec<double> x) {
  // Split x into 2^exponent * m, with m in [sqrt(1/2), sqrt(2)).
  const auto root_half = hn::BitCast(kTag<std::uint64_t>, splat(0.7071067811865476));
  const auto one = hn::BitCast(kTag<std::uint64_t>, splat(1.0));
  const auto shifted = hn::BitCast(kTag<std::uint64_t>, x) + (one - root_half);
  const auto m = hn::BitCast(kTag<double>, hn::And(shifted, splat(low_bits(52))) + root_half);
  const auto exponent =
      hn::Or(hn::BitCast(kTag<double>, hn::ShiftRight<52>(shifted)), splat(0x1p52)) -
      splat(0x1p52 + 1023);
  // ln m = 2 artanh((m - 1) / (m + 1)).
  constexpr double kSeries[] = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
  const auto ratio = (m - splat(1.0)) / (m + splat(1.0));
  return exponent * splat(kLn2High) +
         (ratio * polynomial(ratio * ratio, kSeries) + exponent * splat(kLn2Low));
}

/// e^x to a few units in the last place, overflowing to infinity and underflowing to 0.
HWY_INLINE Vec<double> exp_of(Vec<double> x) {
  // Adding this rounds to an integer, and leaves that integer + 1023 in the lowest bits.
  const auto rounder = splat(0x1.8p52 + 1023);
  const auto two_to = [&](Vec<double> integer) ENTROSPAN_INLINE_LAMBDA {
    return hn::BitCast(kTag<double>,
                       hn::ShiftLeft<52>(hn::BitCast(kTag<std::uint64_t>, integer + rounder)));
  };
  x = hn::Min(hn::Max(x, splat(-750.0)), splat(750.0));
  const auto exponent = (x * splat(1.4426950408889634) + rounder) - rounder;
  const auto rest = (x - exponent * splat(kLn2High)) - exponent * splat(kLn2Low);
  constexpr double kSeries[] = {1.0,
                                1.0,
                                1.0 / 2,
                                1.0 / 6,
                                1.0 / 24,
                                1.0 / 120,
                                1.0 / 720,
                                1.0 / 5040,
                                1.0 / 40320,
                                1.0 / 362880,
                                1.0 / 3628800,
                                1.0 / 39916800,
                                1.0 / 479001600};
  // Two factors, because 2^exponent alone may lie outside the normal range.
  const auto half = (exponent * splat(0.5) + rounder) - rounder;
  return polynomial(rest, kSeries) * two_to(half) * two_to(exponent - half);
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
  // A rational fit of t - z, from cpp/tools/fit_polynomials.py.
  constexpr float kNumerator[] = {3.05699538F, 6.06774866F, 0.965159787F, 0.00432384536F};
  constexpr float kDenominator[] = {1.00000000F, 4.18698681F, 2.55145913F, 0.208079969F};
  const auto t = hn::Sqrt(splat(-2.0F) * rough_log(tail));
  return t - polynomial(t, kNumerator) / polynomial(t, kDenominator);
}

/// The sum of term(value), added in an order that does not depend on the vector width.
template <class Term>
HWY_INLINE double sum_over(const double* values, std::size_t count, const Term& term) {
  constexpr std::size_t kPartials = 8;
  constexpr std::size_t kWidth = kLanes<double>;
  double partials[kPartials] = {};
  std::size_t i = 0;
  for (; i + kWidth <= count; i += kWidth) {
    double* partial = partials + i % kPartials;
    store(load(partial) + term(load(values + i)), partial);
  }
  if (i < count) {
    double* partial = partials + i % kPartials;
    const auto last = term(load_partial(values + i, count - i, values[i]));
    store(load(partial) + hn::IfThenElseZero(hn::FirstN(kTag<double>, count - i), last), partial);
  }
  return ((partials[0] + partials[1]) + (partials[2] + partials[3])) +
         ((partials[4] + partials[5]) + (partials[6] + partials[7]));
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
