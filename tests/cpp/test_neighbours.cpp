#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <stdexcept>
#include <vector>

#include "brute_force.hpp"
#include "clouds.hpp"
#include "neighbours/index.hpp"

namespace entrospan::testing {
namespace {

using detail::NeighbourIndex;

struct Found {
  std::vector<double> distances;
  std::vector<Row> rows;
};

Found query(const NeighbourIndex& index, PointView queries, std::size_t k) {
  const Execution execution{2};
  detail::Team team(execution, 2);
  Found found{std::vector<double>(queries.n * k), std::vector<Row>(queries.n * k)};
  index.query(queries, k, found.distances.data(), found.rows.data(), team);
  return found;
}

/// Indexes the first n points, and asks for the neighbours of all, so new points and old.
bool agrees_with_brute_force(PointView points, std::size_t n, std::size_t k) {
  const Found found = query(NeighbourIndex({points.data, n, points.d}), points, k);
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-14 * b; };
  for (std::size_t i = 0; i < points.n; ++i) {
    const auto distance_to = [&](Row row) { return distance(points, static_cast<Row>(i), row); };
    std::vector<double> expected;
    for (std::size_t j = 0; j < n; ++j) expected.push_back(distance_to(static_cast<Row>(j)));
    std::sort(expected.begin(), expected.end());
    std::set<Row> rows;
    for (std::size_t rank = 0; rank < k; ++rank) {
      const Row row = found.rows[i * k + rank];
      if (static_cast<std::size_t>(row) >= n || !rows.insert(row).second ||
          !close(found.distances[i * k + rank], expected[rank]) ||
          !close(distance_to(row), expected[rank])) {
        return false;
      }
    }
  }
  return true;
}

TEST_CASE("an index finds brute force's neighbours") {
  for (const Shape& shape : shapes()) {
    for (const std::size_t d : {1U, 3U, 12U}) {
      INFO(shape.name, " in ", d, " columns");
      const Cloud cloud = shape.draw(300, d);
      CHECK(agrees_with_brute_force(cloud.view(), 200, 7));
      CHECK(agrees_with_brute_force(cloud.view(), 20, 20));
      CHECK(agrees_with_brute_force(cloud.view(), 1, 1));
    }
  }
}

TEST_CASE("an index keeps its points, at scales whose squares are out of range") {
  for (const double unit : {0x1p-700, 0x1p700}) {
    const std::vector<double> values{0, 0, 3 * unit, 4 * unit, -5 * unit, 12 * unit};
    const NeighbourIndex index({values.data(), 3, 2});
    const Found found = query(index, {values.data(), 1, 2}, 3);
    CHECK((found.rows == std::vector<Row>{0, 1, 2}));
    CHECK((found.distances == std::vector{0.0, 5 * unit, 13 * unit}));
    std::vector<double> copy(values.size());
    index.copy_points(copy.data());
    CHECK((copy == values));
  }
}

TEST_CASE("an index refuses bad queries") {
  using doctest::Contains;
  Cloud cloud = uniform_cloud(10, 2);
  const NeighbourIndex index(cloud.view());
  CHECK_THROWS_WITH(query(index, {cloud.values.data(), 5, 3}, 1), Contains("2 columns, got 3"));
  CHECK_THROWS_WITH(query(index, cloud.view(), 11), Contains("got 11"));
  cloud.values[7] = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(query(index, cloud.view(), 1), Contains("row 3, column 1"));
}

}  // namespace
}  // namespace entrospan::testing
