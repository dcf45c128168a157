// Reductions over plain arrays.
#include "kernels/elementary.hpp"
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

Range magnitude_range(const double* values, std::size_t count) {
  const auto zero = splat(0.0);
  auto low = splat(kInfinity<double>);
  auto high = zero;
  auto poison = zero;  // minima and maxima may drop a NaN; these bits keep it
  const auto include = [&](Vec<double> some) ENTROSPAN_INLINE_LAMBDA {
    const auto magnitude = hn::Abs(some);
    low = hn::Min(low, hn::IfThenElse(magnitude == zero, splat(kInfinity<double>), magnitude));
    high = hn::Max(high, magnitude);
    poison = hn::Or(poison, magnitude * zero);
  };
  std::size_t i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>) include(load(values + i));
  if (i < count) include(load_partial(values + i, count - i, 0.0));
  const bool finite = hn::AllTrue(kTag<double>, poison == zero);
  return {least_lane<double>(low), finite ? greatest_lane<double>(high) : kInfinity<double>};
}

double power_sum(const double* values, std::size_t count, double exponent) {
  if (exponent == 0.5) return sum_over(values, count, [](Vec<double> x) { return hn::Sqrt(x); });
  if (exponent == 1) return sum_over(values, count, [](Vec<double> x) { return x; });
  if (exponent == 2) return sum_over(values, count, [](Vec<double> x) { return x * x; });
  if (exponent == 1.5) {
    return sum_over(values, count, [](Vec<double> x) { return x * hn::Sqrt(x); });
  }
  return sum_over(values, count, [exponent](Vec<double> x) ENTROSPAN_INLINE_LAMBDA {
    constexpr double kLiftLog = 64 * (kLn2High + kLn2Low);
    const auto subnormal = x < splat(std::numeric_limits<double>::min());
    const auto log = log_of(x * hn::IfThenElse(subnormal, splat(0x1p64), splat(1.0))) -
                     hn::IfThenElseZero(subnormal, splat(kLiftLog));
    const auto own_power = hn::Or(x == splat(0.0), x == splat(kInfinity<double>));
    return hn::IfThenElse(own_power, x, exp_of(splat(exponent) * log));
  });
}

void rank_distinct(const double* values, std::size_t count, std::uint32_t* ranks) {
  constexpr std::size_t kWidth = kLanes<double>;
  for (std::size_t first = 0; first < count; first += kWidth) {
    const std::size_t lanes = smaller(kWidth, count - first);
    const auto own = load_partial(values + first, lanes, 0.0);
    auto below = splat(std::int64_t{0});
    for (std::size_t i = 0; i < count; ++i) {
      const auto is_below = hn::VecFromMask(kTag<double>, splat(values[i]) < own);
      below = below - hn::BitCast(kTag<std::int64_t>, is_below);  // a true lane holds -1
    }
    std::int64_t counts[kWidth];
    store(below, counts);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      ranks[first + lane] = static_cast<std::uint32_t>(counts[lane]);
    }
  }
}

}  // namespace

void add_value_kernels(Kernels& table) {
  table.magnitude_range = magnitude_range;
  table.power_sum = power_sum;
  table.rank_distinct = rank_distinct;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
