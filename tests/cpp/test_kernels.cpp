#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "clouds.hpp"
#include "emst/radix_sort.hpp"
#include "kernels/kernels.hpp"

namespace entrospan::testing {
namespace {

using detail::kernels;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

TEST_CASE("powers match the standard library's over the whole range") {
  detail::Random random(3, 4);
  for (int trial = 0; trial < 2000; ++trial) {
    const double value = std::exp2(2000 * random.uniform() - 1060);
    const double exponent = trial % 2 == 0 ? 0.9 * random.uniform() : 1 + random.uniform() / 20;
    const double expected = std::pow(value, exponent);
    REQUIRE(std::abs(kernels().power_sum(&value, 1, exponent) - expected) <=
            3e-13 * expected + 1e-322);
  }
  const std::vector<double> ends{0, 1e300, kInfinity};
  CHECK(kernels().power_sum(ends.data(), 1, 0.3) == 0);
  CHECK(kernels().power_sum(&ends[1], 1, 3.3) == kInfinity);
  CHECK(kernels().power_sum(&ends[2], 1, 0.3) == kInfinity);
}

TEST_CASE("a value that is not finite is noticed in any position") {
  for (const double bad : {kInfinity, -kInfinity, std::nan("")}) {
    for (std::size_t position = 0; position < 19; ++position) {
      std::vector<double> values(19, -2.0);
      values[position] = bad;
      REQUIRE(!std::isfinite(kernels().magnitude_range(values.data(), values.size()).high));
    }
  }
}

TEST_CASE("the edge sort is stable") {
  using detail::SquaredEdge;
  for (const Shape& shape : shapes()) {
    for (const std::size_t count : {0U, 30U, 3000U, 40000U}) {
      INFO(shape.name, ": ", count);
      std::vector<SquaredEdge> edges;
      for (const double value : shape.draw(count, 1).values) {
        edges.push_back({value, static_cast<detail::Index>(edges.size()), 0});
      }
      std::vector<SquaredEdge> expected = edges;
      std::vector<SquaredEdge> spare(count);
      std::stable_sort(expected.begin(), expected.end(),
                       [](const auto& a, const auto& b) { return a.square < b.square; });
      detail::Team team;
      const SquaredEdge* sorted = detail::radix_sort(edges.data(), spare.data(), count, team);
      CHECK(std::equal(expected.begin(), expected.end(), sorted,
                       [](const auto& a, const auto& b) { return a.from == b.from; }));
    }
  }
}

}  // namespace
}  // namespace entrospan::testing
