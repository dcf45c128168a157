#include "emst/extreme_scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "emst/solver.hpp"
#include "support/disjoint_sets.hpp"

namespace entrospan::detail {
namespace {

constexpr int kWidestExponent = 480;  // leaves room to add kMaxDimension squares
constexpr double kLeastTrustedSquare = 0x1p-900;

struct Rescaled {
  std::vector<double> values;
  int shift;  // multiplied by 2^shift, which is exact
};

Rescaled rescale(PointView points, const std::vector<Index>& rows) {
  const std::size_t d = points.d;
  const double* const first = points.data + rows[0] * d;
  std::vector<double> reach(d);
  for (const Index row : rows) {
    for (std::size_t axis = 0; axis < d; ++axis) {
      reach[axis] = std::max(reach[axis], std::abs(points.data[row * d + axis] - first[axis]));
    }
  }
  const double widest =
      std::clamp(*std::max_element(reach.begin(), reach.end()),
                 std::numeric_limits<double>::denorm_min(), std::numeric_limits<double>::max());
  Rescaled rescaled{{}, kWidestExponent - 1 - std::ilogb(widest)};
  rescaled.values.reserve(rows.size() * d);
  for (const Index row : rows) {
    for (std::size_t axis = 0; axis < d; ++axis) {
      // Only a constant column can be so much larger than the spread that it would overflow.
      const double value = reach[axis] > 0 ? points.data[row * d + axis] : 0;
      rescaled.values.push_back(std::ldexp(value, rescaled.shift));
    }
  }
  return rescaled;
}

/// No one scale suits lengths that span more than 900 binades. Points joined by edges too short to
/// trust are spanned again, at their own scale. Returns the end of the edges written.
SquaredEdge* span_rows(PointView points, const std::vector<Index>& rows, SquaredEdge* out,
                       Solver& solver, Team& team) {
  team.checkpoint(0);
  const Rescaled rescaled = rescale(points, rows);
  std::vector<SquaredEdge> edges(rows.size());
  solver.span({rescaled.values.data(), rows.size(), points.d}, edges.data(), team);
  edges.pop_back();

  const auto are_copies = [&](Index a, Index b) {
    const double* first = points.data + a * points.d;
    return std::equal(first, first + points.d, points.data + b * points.d);
  };
  const auto is_exact = [&](const SquaredEdge& edge) {
    return edge.square >= kLeastTrustedSquare || are_copies(rows[edge.from], rows[edge.to]);
  };
  const bool all_exact = std::all_of(edges.begin(), edges.end(), is_exact);
  DisjointSets clumps(all_exact ? 0 : rows.size());
  for (const SquaredEdge& edge : edges) {
    if (all_exact || edge.square >= kLeastTrustedSquare) {
      *out++ = {std::ldexp(std::sqrt(edge.square), -rescaled.shift), rows[edge.from],
                rows[edge.to]};
    } else {
      clumps.unite(edge.from, edge.to);
    }
  }
  if (all_exact) return out;

  std::vector<std::vector<Index>> members(rows.size());
  for (Index i = 0; i < rows.size(); ++i) {
    if (clumps.size_of(i) > 1) members[clumps.find(i)].push_back(rows[i]);
  }
  for (const std::vector<Index>& clump : members) {
    if (!clump.empty()) out = span_rows(points, clump, out, solver, team);
  }
  return out;
}

}  // namespace

void span_at_extreme_scales(PointView points, SquaredEdge* edges, Team& team) {
  std::vector<Index> rows(points.n);
  std::iota(rows.begin(), rows.end(), 0);
  Solver solver;
  span_rows(points, rows, edges, solver, team);
}

}  // namespace entrospan::detail
