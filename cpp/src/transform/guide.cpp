#include "transform/guide.hpp"

#include <limits>

#include "kernels/kernels.hpp"
#include "support/ieee_arithmetic.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kBucketsPerKnot = 4;  // so that a bucket seldom holds two

}  // namespace

Guide::Guide(const Table& table) {
  const IeeeArithmetic arithmetic;
  using Limits = std::numeric_limits<double>;
  const std::vector<double>& x = table.x;
  const std::vector<double>& y = table.y;
  // Buckets are narrowest where the table climbs most, since most values fall there.
  const auto quantile = [&](double share) {
    const double height = y.front() + share * (y.back() - y.front());
    const auto* found = std::find_if(y.data(), &y.back(), [=](double v) { return v >= height; });
    return x[static_cast<std::size_t>(found - y.data())];
  };
  const double width = quantile(0.9) / 2 - quantile(0.1) / 2;
  const std::size_t count = std::min<std::size_t>(kBucketsPerKnot * x.size(), 1U << 16U);
  buckets_ = {x.front(), x.back(), quantile(0.5), std::max(width, Limits::min()),
              static_cast<double>(count) / 2};

  for (std::size_t i = 0; i + 1 < x.size(); ++i) {
    const double slope = (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
    segments_.push_back({x[i], y[i], std::min(slope, Limits::max())});
  }
  segments_.push_back({Limits::infinity(), y.back(), 0});

  std::vector<double> knots = x;
  std::vector<std::int32_t> homes(x.size());
  find_buckets(knots.data(), knots.size(), homes.data());
  firsts_.resize(count + 1);
  for (std::size_t bucket = 0, at = 0; bucket <= count; ++bucket) {
    while (at + 2 < x.size() && static_cast<std::size_t>(homes[at + 1]) < bucket) ++at;
    firsts_[bucket] = static_cast<std::uint32_t>(at);
  }
}

void Guide::find_buckets(double* values, std::size_t count, std::int32_t* buckets) const {
  kernels().find_buckets(buckets_, values, count, buckets);
}

std::size_t Guide::search(double value, std::size_t from) const {
  const auto* above =
      std::upper_bound(&segments_[from + 1], &segments_.back(), value,
                       [](double v, const Segment& each) { return v < each.start; });
  return static_cast<std::size_t>(above - segments_.data()) - 1;
}

}  // namespace entrospan::detail
