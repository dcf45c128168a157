#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "clouds.hpp"
#include "engines.hpp"
#include "entrospan/entrospan.hpp"

namespace entrospan::testing {
namespace {

TEST_SUITE_BEGIN("threads");

TEST_CASE("edges are the same on any number of threads, ties included") {
  for (const Shape& shape : shapes()) {
    INFO(shape.name);
    const Cloud cloud = shape.draw(shape.name == "uniform" ? 70000 : 12000, 4);
    CHECK((emst(cloud.view(), {3}).edges == emst(cloud.view(), {1}).edges));
  }
}

TEST_CASE("so are the dense engine's") {
  detail::Solver dense(detail::Engine::kDense);
  for (const Shape& shape : shapes()) {
    if (shape.name != "uniform" && shape.name != "few values") continue;
    const Cloud cloud = shape.draw(4200, 10);
    CHECK((tree_by(dense, cloud.view(), 3).edges == tree_by(dense, cloud.view(), 1).edges));
  }
}

TEST_CASE("so are a batch's lengths and the pruned trees") {
  const Cloud cloud = uniform_cloud(20000, 2);
  const WindowsView windows{cloud.values.data(), 200, 100, 2};
  CHECK((tree_lengths(windows, {}, {}, {3}) == tree_lengths(windows, {}, {}, {1})));
  CHECK((tree_lengths(windows, 50, {}, {3}) == tree_lengths(windows, 50, {}, {1})));
  for (const KmstMethod method : {KmstMethod::kShortest, KmstMethod::kCells}) {
    CHECK((kmst(cloud.view(), 9000, {1, method}, {3}).edges ==
           kmst(cloud.view(), 9000, {1, method}, {1}).edges));
  }
}

TEST_CASE("a helper's exception reaches the caller, and the team can go on") {
  const Execution execution{3};
  detail::Team team(execution, 3);
  const auto fail_once = [](std::size_t task, std::size_t) {
    if (task == 57) throw std::out_of_range("57");
  };
  CHECK_THROWS_AS(team.run(100, fail_once), std::out_of_range);
  std::atomic<std::size_t> sum{0};
  team.run(100, [&](std::size_t task, std::size_t) { sum += task; });
  CHECK(sum == 4950);
}

TEST_CASE("an exception from poll cancels every worker") {
  const Execution execution{3, [] { throw std::out_of_range("cancelled"); }};
  detail::Team team(execution, 3);
  const auto endless = [&](std::size_t, std::size_t worker) {
    for (;; std::this_thread::yield()) team.checkpoint(worker);
  };
  CHECK_THROWS_WITH(team.run(3, endless), "cancelled");
}

TEST_SUITE_END();

}  // namespace
}  // namespace entrospan::testing
