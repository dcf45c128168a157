// libFuzzer's target: every engine and every pruning, against brute force.
#include <cstdint>
#include <stdexcept>

#include "brute_force.hpp"
#include "engines.hpp"
#include "entrospan/entrospan.hpp"
#include "fuzz_input.hpp"

namespace entrospan::testing {
namespace {

/// Squares neither overflow nor underflow in long double's exponent range.
double wide_distance(PointView points, Row a, Row b) {
  long double sum = 0;
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    const long double step =
        static_cast<long double>(points.data[static_cast<std::size_t>(a) * points.d + axis]) -
        points.data[static_cast<std::size_t>(b) * points.d + axis];
    sum += step * step;
  }
  return static_cast<double>(std::sqrt(sum));
}

bool close(double a, double b) { return a == b || std::abs(a - b) <= 1e-13 * b + 0x1p-1073; }

void check_full_trees(PointView points) {
  const SpanningTree tree = emst(points, {1});
  const std::vector<double> lengths =
      prim_lengths(points.n, [&](Row a, Row b) { return wide_distance(points, a, b); });
  require(is_tree(tree) && tree.vertices.size() == points.n);
  for (std::size_t i = 0; i + 1 < points.n; ++i) {
    require(close(tree.lengths[i], lengths[i]));
    require(close(wide_distance(points, tree.edges[i][0], tree.edges[i][1]), lengths[i]));
  }
  const auto is_moderate = [](double value) { return std::abs(value) < 0x1p400; };
  if (!std::all_of(points.data, points.data + points.n * points.d, is_moderate)) return;
  const std::vector<double> exact = prim_lengths(points);
  for (const auto engine : {detail::Engine::kPrim, detail::Engine::kTree, detail::Engine::kDense}) {
    detail::Solver solver(engine);
    const SpanningTree forced = tree_by(solver, points);
    require(is_tree(forced) && forced.lengths == exact && has_true_lengths(forced, points));
  }
}

void check_pruned_trees(PointView points, std::size_t k, double power) {
  const SpanningTree nested = pruning_path(points, power).tree(k);
  const SpanningTree shortest = kmst(points, k, {power});
  for (const auto& tree : {nested, shortest, kmst(points, k, {power, KmstMethod::kCells})}) {
    require(is_tree(tree) && tree.vertices.size() == k);
  }
  const double length = shortest.total_length(power);
  require(length <= nested.total_length(power) * (1 + 1e-9) + 1e-300);
  const double batched = tree_lengths({points.data, 1, points.n, points.d}, k, {power})[0];
  require(batched == length || std::abs(batched - length) <= 1e-9 * length + 1e-300);
}

}  // namespace
}  // namespace entrospan::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace entrospan::testing;
  FuzzedDataProvider input(data, size);
  const double share = input.ConsumeProbability<double>();
  const double power = input.PickValueInArray({1.0, 0.5, 2.0, 3.0});
  const Cloud cloud = consume_cloud(input);
  const entrospan::PointView points = cloud.view();
  const bool valid = points.n > 0 && is_finite(cloud);
  try {
    check_full_trees(points);
    check_pruned_trees(points, 1 + static_cast<std::size_t>(share * double(points.n - 1)), power);
    require(valid);
  } catch (const std::invalid_argument&) {
    require(!valid);
  }
  return 0;
}
