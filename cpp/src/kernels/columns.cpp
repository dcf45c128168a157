// Passes over the columns of a raw window, with the same bits on every instruction set.
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<double>;

/// For |x| < 2^51.
HWY_INLINE Vec<double> nearest_integer(Vec<double> x) {
  return (x + splat(0x1.8p52)) - splat(0x1.8p52);
}

/// Calls body(vector) over the values, with `filler` after the last.
template <class Body>
HWY_INLINE void for_each_vector(const double* values, std::size_t first, std::size_t count,
                                std::size_t stride, double filler, const Body& body) {
  for (; first + kWidth <= count; first += stride) body(load(values + first));
  if (first < count) body(load_partial(values + first, count - first, filler));
}

// Eight rows are a whole number of vectors, so each lane keeps to one column.
void sum_columns(PointView points, Moments* columns) {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  const std::size_t period = 8 * points.d;
  for (std::size_t j = 0; j < points.d; ++j) {
    columns[j] = {0, 0, 0, kInfinity<double>, -kInfinity<double>};
  }
  for (std::size_t offset = 0, j = 0; offset < period; offset += kWidth) {
    Vec<double> sums[5] = {splat(0.0), splat(0.0), splat(0.0), splat(kInfinity<double>),
                           splat(-kInfinity<double>)};
    for_each_vector(points.data, offset, points.n * points.d, period, kMissing,
                    [&](Vec<double> x) ENTROSPAN_INLINE_LAMBDA {
                      const auto is_present = x == x;  // NOLINT(misc-redundant-expression)
                      const auto known = hn::IfThenElseZero(is_present, x);
                      sums[0] = sums[0] + hn::IfThenElseZero(is_present, splat(1.0));
                      sums[1] = sums[1] + known;
                      sums[2] = sums[2] + known * known;
                      sums[3] = hn::IfThenElse(x < sums[3], x, sums[3]);
                      sums[4] = hn::IfThenElse(x > sums[4], x, sums[4]);
                    });
    double lanes[5][kWidth];
    for (std::size_t k = 0; k < 5; ++k) store(sums[k], lanes[k]);
    for (std::size_t lane = 0; lane < kWidth; ++lane, j = j + 1 < points.d ? j + 1 : 0) {
      Moments& column = columns[j];
      column = {column.count + lanes[0][lane], column.sum + lanes[1][lane],
                column.squares + lanes[2][lane], smaller(column.lowest, lanes[3][lane]),
                larger(column.highest, lanes[4][lane])};
    }
  }
}

// The bucket of a value t from the centre is in proportion to 1 + t / (width + |t|). Written so, it
// never falls as t rises, even after rounding.
void find_buckets(const Buckets& buckets, double* values, std::size_t count, std::int32_t* found) {
  const Buckets own = buckets;
  for (std::size_t first = 0; first < count; first += kWidth) {
    const std::size_t lanes = smaller(kWidth, count - first);
    auto x = lanes == kWidth ? load(values + first) : load_partial(values + first, lanes, 0.0);
    x = hn::IfThenElse(x < splat(own.low), splat(own.low), x);
    x = hn::IfThenElse(x > splat(own.high), splat(own.high), x);
    const auto t = x - splat(own.centre);
    const auto half = splat(own.half_count);
    auto from_end = half * (splat(own.width) / (splat(own.width) + hn::Abs(t)));
    from_end = hn::IfThenElseZero(from_end <= half, from_end);  // for a NaN
    const auto place = hn::IfThenElse(t < splat(0.0), from_end, half + half - from_end);
    const hn::Rebind<std::int32_t, hn::ScalableTag<double>> integers;
    if (lanes == kWidth) {
      store(x, values + first);
      hn::StoreU(hn::DemoteTo(integers, place), integers, found + first);
      continue;
    }
    double last_values[kWidth];
    std::int32_t last_buckets[kWidth];
    store(x, last_values);
    hn::StoreU(hn::DemoteTo(integers, place), integers, last_buckets);
    std::memcpy(values + first, last_values, lanes * sizeof(double));
    std::memcpy(found + first, last_buckets, lanes * sizeof(std::int32_t));
  }
}

double least_offset(const double* values, std::size_t count, double origin, double step) {
  const auto per_step = splat(1 / step);
  auto least = splat(kInfinity<double>);
  for_each_vector(values, 0, count, kWidth, origin, [&](Vec<double> x) ENTROSPAN_INLINE_LAMBDA {
    auto offset = hn::Abs(x - splat(origin));
    if (step > 0) offset = hn::Abs(offset - nearest_integer(offset * per_step) * splat(step));
    least = hn::IfThenElse(hn::And(offset > splat(step / 100), offset < least), offset, least);
  });
  return least_lane<double>(least);
}

}  // namespace

void add_column_kernels(Kernels& table) {
  table.sum_columns = sum_columns;
  table.find_buckets = find_buckets;
  table.least_offset = least_offset;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
