#include <doctest/doctest.h>

#include <array>
#include <limits>
#include <stdexcept>

#include "brute_force.hpp"
#include "clouds.hpp"
#include "engines.hpp"
#include "entrospan/entrospan.hpp"

namespace entrospan::testing {
namespace {

using detail::Engine;
using detail::Solver;

void check_tree(const SpanningTree& tree, PointView points, const std::vector<double>& expected) {
  CHECK(is_tree(tree));
  CHECK(has_true_lengths(tree, points));
  CHECK((tree.lengths == expected));
}

TEST_CASE("every engine finds brute force's lengths, bit for bit") {
  // Shared between inputs, so that stale memory would show.
  std::array<Solver, 3> solvers{Solver(Engine::kPrim), Solver(Engine::kTree),
                                Solver(Engine::kDense)};
  const std::vector<std::array<std::size_t, 2>> sizes{
      {1, 2},   {2, 1},   {3, 3},   {7, 2},   {8, 9},   {33, 4},  {65, 2},   {130, 1},
      {900, 2}, {500, 3}, {300, 5}, {257, 6}, {200, 7}, {400, 8}, {321, 13}, {150, 100}};
  for (const Shape& shape : shapes()) {
    for (const auto& size : sizes) {
      INFO(shape.name, ": ", size[0], " x ", size[1]);
      const Cloud cloud = shape.draw(size[0], size[1]);
      const std::vector<double> expected = prim_lengths(cloud.view());
      check_tree(emst(cloud.view()), cloud.view(), expected);
      for (Solver& solver : solvers)
        check_tree(tree_by(solver, cloud.view()), cloud.view(), expected);
    }
  }
}

TEST_CASE("the engines agree on inputs of several chunks") {
  Solver prim(Engine::kPrim);
  Solver dense(Engine::kDense);
  for (const Shape& shape : shapes()) {
    INFO(shape.name);
    const Cloud cloud = shape.draw(4500, 3);
    const std::vector<double> expected = tree_by(prim, cloud.view()).lengths;
    check_tree(emst(cloud.view()), cloud.view(), expected);
    if (shape.name == "uniform" || shape.name == "lattice") {
      check_tree(tree_by(dense, cloud.view()), cloud.view(), expected);
    }
  }
}

TEST_CASE("clusters in many dimensions, where the tree's searches give way to dense ones") {
  Cloud cloud = uniform_cloud(3000, 24);
  for (std::size_t i = 0; i < cloud.values.size(); ++i) {
    cloud.values[i] = 0.05 * cloud.values[i] + detail::Random(i / 24 % 30, i % 24).uniform();
  }
  Solver prim(Engine::kPrim);
  check_tree(emst(cloud.view()), cloud.view(), tree_by(prim, cloud.view()).lengths);
}

TEST_CASE("a power of two scales the lengths exactly, however large or small") {
  for (const std::size_t n : {50U, 2000U}) {
    const Cloud cloud = uniform_cloud(n, 3);
    const SpanningTree plain = emst(cloud.view());
    for (const int exponent : {-900, -664, -30, 664, 1020}) {
      Cloud scaled = cloud;
      std::vector<double> expected = plain.lengths;
      for (double& value : scaled.values) value = std::ldexp(value, exponent);
      for (double& length : expected) length = std::ldexp(length, exponent);
      CHECK((emst(scaled.view()).lengths == expected));
    }
  }
}

TEST_CASE("scales too far apart for any one rescaling are all exact") {
  detail::Random random(1, 2);
  Cloud cloud{{}, 3};
  for (std::size_t row = 0; row < 900; ++row) {
    const double scale = std::array{1e-300, 1e-150, 1.0, 1e300}[row % 4];
    cloud.values.insert(cloud.values.end(),
                        {scale * random.uniform(), scale * random.uniform(), 1e250});
  }
  const auto between = [&](Row a, Row b) {
    const double* first = cloud.values.data() + 3 * a;
    const double* second = cloud.values.data() + 3 * b;
    return std::hypot(first[0] - second[0], first[1] - second[1]);
  };
  const SpanningTree tree = emst(cloud.view());
  const std::vector<double> expected = prim_lengths(900, between);
  REQUIRE(is_tree(tree));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    REQUIRE(std::abs(tree.lengths[i] / expected[i] - 1) < 1e-15);
  }
}

TEST_CASE("a batch gives each window's own length") {
  for (const std::size_t n : {1U, 2U, 40U, 1100U}) {
    const Cloud cloud = uniform_cloud(7 * n, 2);
    const WindowsView windows{cloud.values.data(), 7, n, 2};
    const std::vector<double> lengths = tree_lengths(windows, std::nullopt, {1.3});
    for (std::size_t i = 0; i < windows.count; ++i) {
      double expected = 0;
      for (const double length : prim_lengths(windows[i])) expected += std::pow(length, 1.3);
      CHECK(lengths[i] == doctest::Approx(expected).epsilon(1e-13));
    }
  }
}

TEST_CASE("bad values are refused by name") {
  using doctest::Contains;
  Cloud cloud = uniform_cloud(20, 3);
  const double* data = cloud.values.data();
  CHECK_THROWS_WITH_AS(emst({data, 0, 3}), Contains("empty"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(emst({nullptr, 5, 3}), Contains("null"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(emst({data, kMaxPoints + 1, 3}), Contains("2147483647"),
                       std::invalid_argument);
  CHECK_THROWS_WITH_AS(emst({data, 2, kMaxDimension + 1}), Contains("65536"),
                       std::invalid_argument);
  CHECK_THROWS_WITH_AS(kmst(cloud.view(), 21), Contains("[1, 20]"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(pruning_path(cloud.view(), -1.23456789),
                       "power must be in (0, inf), got -1.23456789", std::invalid_argument);
  cloud.values[3 * 17 + 2] = std::numeric_limits<double>::quiet_NaN();
  CHECK_THROWS_WITH_AS(emst(cloud.view()), Contains("row 17, column 2"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(tree_lengths({data, 2, 10, 3}), Contains("window 1"), std::invalid_argument);
}

}  // namespace
}  // namespace entrospan::testing
