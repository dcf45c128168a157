#include <doctest/doctest.h>

#include <algorithm>
#include <limits>

#include "brute_force.hpp"
#include "clouds.hpp"
#include "entrospan/entrospan.hpp"

namespace entrospan::testing {
namespace {

constexpr std::size_t kEnumerated = 14;

/// For each k, the shortest tree on any k of the points.
std::vector<double> optima_by_enumeration(PointView points) {
  std::vector<double> optima(points.n + 1, std::numeric_limits<double>::infinity());
  std::vector<Row> rows;
  for (std::size_t subset = 1; subset < std::size_t{1} << points.n; ++subset) {
    rows.clear();
    for (Row row = 0; subset >> row != 0; ++row) {
      if ((subset >> row & 1U) != 0) rows.push_back(row);
    }
    const auto between = [&](Row a, Row b) {
      return distance(points, *(rows.data() + a), *(rows.data() + b));
    };
    double total = 0;
    for (const double length : prim_lengths(rows.size(), between)) total += length;
    optima[rows.size()] = std::min(optima[rows.size()], total);
  }
  return optima;
}

TEST_CASE("the shortest tree averages within 1.5% of the optimum") {
  constexpr std::size_t kTrials = 12;
  const Cloud cloud = uniform_cloud(kTrials * kEnumerated, 2);
  const WindowsView windows{cloud.values.data(), kTrials, kEnumerated, 2};
  std::vector<double> mean_ratios(kEnumerated + 1);
  for (std::size_t trial = 0; trial < kTrials; ++trial) {
    const std::vector<double> optima = optima_by_enumeration(windows[trial]);
    for (std::size_t k = 2; k <= kEnumerated; ++k) {
      const double ratio = kmst(windows[trial], k).total_length() / optima[k];
      CHECK(ratio > 1 - 1e-12);
      mean_ratios[k] += ratio / kTrials;
    }
  }
  CHECK(*std::max_element(mean_ratios.begin(), mean_ratios.end()) < 1.015);
}

TEST_CASE(
    "every pruned tree is a tree on k points, and the shortest is no longer than the path's") {
  for (const Shape& shape : shapes()) {
    for (const std::size_t n : {1U, 2U, 60U, 3000U}) {
      const Cloud cloud = shape.draw(n, 2);
      const double power = n == 60 ? 2 : 1;
      const PruningPath path = pruning_path(cloud.view(), power);
      for (const std::size_t k : {std::size_t{1}, n / 20 + 1, n - n / 4}) {
        INFO(shape.name, ": ", k, " of ", n);
        const SpanningTree nested = path.tree(k);
        const SpanningTree shortest = kmst(cloud.view(), k, {power});
        for (const SpanningTree& tree :
             {nested, shortest, kmst(cloud.view(), k, {1, KmstMethod::kCells})}) {
          CHECK(tree.vertices.size() == k);
          CHECK(is_tree(tree));
          CHECK(has_true_lengths(tree, cloud.view()));
        }
        CHECK(nested.total_length(power) ==
              doctest::Approx(path.total_lengths[k - 1]).epsilon(1e-12).scale(1e-300));
        CHECK(shortest.total_length(power) <= nested.total_length(power) * (1 + 1e-12));
      }
    }
  }
}

TEST_CASE("a large cluster is found though the path starts in a small, denser one") {
  Cloud cloud = uniform_cloud(20000, 2);
  for (std::size_t i = 0; i < 2 * 300; ++i) cloud.values[i] = 50 + cloud.values[i] / 100;
  const SpanningTree tree = kmst(cloud.view(), 5000);
  CHECK(pruning_path(cloud.view()).order[0] < 300);
  CHECK(tree.vertices.front() >= 300);
}

TEST_CASE("short edges are told apart beside one whose weight dwarfs theirs beyond float64") {
  const std::vector<double> values{1e300, 1e100, 0, 5, 6, 7, 20};
  CHECK((kmst({values.data(), 7, 1}, 3, {3}).vertices == std::vector<Row>{3, 4, 5}));
}

TEST_CASE("cells drop far-out points in few dimensions or many") {
  for (const std::size_t d : {1U, 2U, 20U}) {
    Cloud cloud = uniform_cloud(2000, d);
    for (std::size_t i = 0; i < 100 * d; ++i) cloud.values[i] = 3 + std::exp(30 * cloud.values[i]);
    CHECK(kmst(cloud.view(), 1900, {1, KmstMethod::kCells}).vertices.front() == 100);
  }
}

}  // namespace
}  // namespace entrospan::testing
