#include "emst/spanning_tree.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "emst/extreme_scales.hpp"
#include "emst/radix_sort.hpp"
#include "emst/solver.hpp"
#include "kernels/kernels.hpp"
#include "support/buffer.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

// Each thread keeps the memory of inputs up to this many values, a few megabytes at most.
constexpr std::size_t kRetainedValues = std::size_t{1} << 15U;
constexpr std::size_t kGrain = std::size_t{1} << 16U;

struct Workspace {
  Solver solver;
  Buffer<SquaredEdge> edges;
};

template <class T>
void allocate(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
  values.resize(count);
}

template <class LengthOf>
SpanningTree sorted_tree(SquaredEdge* edges, SquaredEdge* spare, std::size_t n,
                         const LengthOf& length_of, Team& team) {
  const SquaredEdge* sorted = radix_sort(edges, spare, n - 1, team);
  SpanningTree tree;
  const auto allocate_edges = [&] { allocate(tree.edges, n - 1); };
  const auto allocate_the_rest = [&] {
    allocate(tree.lengths, n - 1);
    allocate(tree.vertices, n);
    std::iota(tree.vertices.begin(), tree.vertices.end(), 0);
  };
  if (n > kGrain) {
    team.run(2, [&](std::size_t task, std::size_t) {
      task == 0 ? allocate_edges() : allocate_the_rest();
    });
  } else {
    allocate_edges();
    allocate_the_rest();
  }
  team.run_ranges(n - 1, kGrain, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) {
      const SquaredEdge edge = sorted[i];
      tree.edges[i] = {std::min(edge.from, edge.to), std::max(edge.from, edge.to)};
      tree.lengths[i] = length_of(edge.square);
    }
  });
  return tree;
}

}  // namespace

SpanningTree spanning_tree(PointView points, Team& team) {
  const std::size_t n = points.n;
  const auto root = [](double square) { return std::sqrt(square); };
  if (!is_ordinary_scale(kernels().magnitude_range(points.data, n * points.d))) {
    require_finite(points);
    const Buffer<SquaredEdge> edges(2 * n);
    span_at_extreme_scales(points, edges.data(), team);
    return sorted_tree(
        edges.data(), &edges[n], n, [](double length) { return length; }, team);
  }

  thread_local std::unique_ptr<Workspace> retained;
  if (n * points.d <= kRetainedValues) {
    // Taken out while in use, because a poll callback may itself build a tree.
    auto workspace = retained ? std::move(retained) : std::make_unique<Workspace>();
    SquaredEdge* const edges = workspace->edges.reserve(2 * n);
    workspace->solver.span(points, edges, team);
    SpanningTree tree = sorted_tree(edges, edges + n, n, root, team);
    retained = std::move(workspace);
    return tree;
  }

  const Buffer<SquaredEdge> edges(n);
  Solver().span(points, edges.data(), team);  // gone before the result is allocated
  return sorted_tree(edges.data(), Buffer<SquaredEdge>(n).data(), n, root, team);
}

double total_length(const double* lengths, std::size_t count, double power) {
  const IeeeArithmetic arithmetic;
  require_power(power);
  return kernels().power_sum(lengths, count, power);
}

}  // namespace detail

double SpanningTree::total_length(double power) const {
  return detail::total_length(lengths.data(), lengths.size(), power);
}

SpanningTree emst(PointView points, const Execution& execution) {
  detail::require_shape(points);
  detail::Team team(execution, detail::useful_threads(points));
  return detail::spanning_tree(points, team);
}

}  // namespace entrospan
