#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "brute_force.hpp"
#include "clouds.hpp"
#include "entrospan/entrospan.hpp"

namespace entrospan::testing {
namespace {

constexpr std::size_t kWindow = 24;

DetectorOptions options_for(Statistic statistic, std::size_t step = 0) {
  return {0.05, step, statistic};
}

bool same_rows(const std::vector<Detection>& some, const std::vector<Detection>& others) {
  return std::equal(some.begin(), some.end(), others.begin(), others.end(), [](auto a, auto b) {
    return a.statistic == b.statistic && a.pvalue == b.pvalue && a.stop == b.stop;
  });
}

TEST_CASE("the false-alarm rate is the one asked for") {
  const Cloud cloud = uniform_cloud(4000 * kWindow, 2);
  for (const Statistic statistic : {Statistic::kOmnibus, Statistic::kLength}) {
    const auto rows = Detector(kWindow, 2, options_for(statistic)).update(cloud.view());
    const auto alarms = std::count_if(rows.begin(), rows.end(), [](auto row) { return row.alarm; });
    CHECK(std::abs(alarms - 200) < 55);
  }
}

TEST_CASE("the length statistic is brute force's length") {
  const Cloud cloud = uniform_cloud(kWindow, 2);
  double expected = 0;
  for (const double length : prim_lengths(cloud.view())) expected += length;
  const Detector detector(kWindow, 2, options_for(Statistic::kLength));
  CHECK(detector.score(cloud.view()).statistic == doctest::Approx(expected).epsilon(1e-12));
}

TEST_CASE("a stream in any chunks gives the rows of single windows, and survives a bad one") {
  constexpr std::size_t kStep = 5;
  Cloud cloud = uniform_cloud(200, 3);
  Detector detector(kWindow, 3, options_for(Statistic::kOmnibus, kStep));
  std::vector<Detection> expected;
  for (std::size_t start = 0; start + kWindow <= 200; start += kStep) {
    expected.push_back(detector.score({&cloud.values[3 * start], kWindow, 3}));
    expected.back().stop += start;
  }
  const std::vector<double> bad(90, std::numeric_limits<double>::quiet_NaN());
  for (const std::size_t chunk : {1U, 8U, 50U}) {
    detector.reset();
    std::vector<Detection> found;
    for (std::size_t start = 0; start < 200; start += chunk) {
      CHECK_THROWS_AS(detector.update({bad.data(), 30, 3}), std::invalid_argument);
      const auto& rows = detector.update({&cloud.values[3 * start], chunk, 3});
      found.insert(found.end(), rows.begin(), rows.end());
    }
    CHECK(same_rows(found, expected));
  }

  cloud.values[4] = 1.5;
  const Detection outside = detector.score({cloud.values.data(), kWindow, 3});
  CHECK((outside.pvalue == 0 && outside.cause == Cause::kSupport));
  std::fill(cloud.values.begin(), cloud.values.end(), 0.3);
  const Detection stuck = detector.score({cloud.values.data(), kWindow, 3});
  CHECK((stuck.alarm && stuck.pvalue > 0));
}

TEST_CASE("a sample that is not uniform sets the rate for its own kind") {
  Cloud cloud = uniform_cloud(3000 * kWindow, 2);
  for (double& value : cloud.values) value *= value;
  const PointView sample{cloud.values.data(), 1000 * kWindow, 2};
  Detector detector(kWindow, sample, options_for(Statistic::kOmnibus));
  const auto& rows = detector.update({sample.data + 2 * sample.n, 2000 * kWindow, 2});
  const auto alarms = std::count_if(rows.begin(), rows.end(), [](auto row) { return row.alarm; });
  CHECK(std::abs(alarms - 100) < 40);
  CHECK_THROWS_WITH(Detector(kWindow, PointView{sample.data, 100, 2}), doctest::Contains("need"));
}

TEST_CASE("two samples on a line that do not overlap meet in one edge") {
  Cloud cloud = uniform_cloud(40, 1);
  std::sort(cloud.values.begin(), cloud.values.end());
  const auto result = two_sample_test({&cloud.values[0], 15, 1}, {&cloud.values[15], 25, 1}, {99});
  CHECK(result.edges_within_x == 14);
  CHECK(result.edges_within_y == 24);
  CHECK(result.pvalue == 0.01);
}

TEST_CASE("p-values are the same on any number of threads" * doctest::test_suite("threads")) {
  const Cloud cloud = uniform_cloud(2000 * kWindow, 2);
  const auto rows_on = [&](std::size_t workers) {
    Detector detector(kWindow, 2, options_for(Statistic::kOmnibus), {workers});
    return detector.update(cloud.view(), {workers});
  };
  CHECK(same_rows(rows_on(3), rows_on(1)));
  const PointView x{&cloud.values[0], 900, 2};
  const PointView y{&cloud.values[1800], 700, 2};
  CHECK(two_sample_test(x, y, {}, {3}).pvalue == two_sample_test(x, y, {}, {1}).pvalue);
}

}  // namespace
}  // namespace entrospan::testing
