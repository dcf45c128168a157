#include "neighbours/own_neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/kernels.hpp"
#include "neighbours/index.hpp"
#include "neighbours/kd_tree.hpp"
#include "support/rows.hpp"

namespace entrospan::detail {
namespace {

constexpr double kSquareTolerance = 1.0002;

struct Output {
  std::size_t k;
  double* distances;
  Row* rows;
};

/// Writes one point's list in exact order, and returns whether its radius vouches for it.
bool write_list(const KdTree& tree, Index point, std::size_t q, const LongLeafLists& lists,
                const Output& output) {
  const Columns& columns = tree.columns();
  std::array<Index, kLongListSize> others{};
  for (std::size_t rank = 0; rank < kLongListSize; ++rank) others[rank] = lists.neighbours[rank][q];
  const bool full = others.back() != point;
  std::array<double, kLongListSize> lengths{};
  for (std::size_t axis = 0; axis < columns.d; ++axis) {
    const double* column = columns.values + axis * columns.stride;
    for (std::size_t rank = 0; rank < kLongListSize; ++rank) {
      const double step = column[point] - column[others[rank]];
      lengths[rank] += step * step;
    }
  }
  for (double& length : lengths) length = std::sqrt(length);
  // Float32 has left them very nearly in order.
  for (std::size_t next = 1; next < kLongListSize; ++next) {
    for (std::size_t rank = next; rank > 0 && lengths[rank] < lengths[rank - 1]; --rank) {
      std::swap(lengths[rank], lengths[rank - 1]);
      std::swap(others[rank], others[rank - 1]);
    }
  }
  std::copy_n(lengths.begin(), output.k, output.distances + point * output.k);
  std::copy_n(others.begin(), output.k, output.rows + point * output.k);
  const double farthest = lengths[output.k - 1];
  return full && farthest * farthest <= lists.radii[q] * kSquareTolerance;
}

void list_by_leaves(const KdTree& tree, const Output& output, std::vector<std::uint8_t>& settled,
                    Team& team) {
  WalkScratch scratch;
  scratch.prepare(tree.columns().d, team.size());
  team.run_ranges(
      tree.leaves().size(), 64, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        LongLeafLists lists;
        WorkMeter meter(team, worker);
        for (std::size_t leaf = begin; leaf < end; ++leaf) {
          const Index node = tree.leaves()[leaf];
          const std::size_t scans =
              kernels().list_more_leaf_neighbours(tree.view(), node, scratch.of(worker), lists);
          meter.add(scans * tree.columns().d);
          const Span span = tree.nodes()[node].points;
          for (Index point = span.begin; point < span.end; ++point) {
            settled[point] = write_list(tree, point, point - span.begin, lists, output);
          }
        }
      });
}

void list_by_queries(PointView points, const std::vector<Row>& wanted, const Output& output,
                     Team& team) {
  const std::size_t k = output.k;
  std::vector<double> distances(wanted.size() * (k + 1));
  std::vector<Row> rows(distances.size());
  NeighbourIndex(points).query({gather_rows(points, wanted).data(), wanted.size(), points.d}, k + 1,
                               distances.data(), rows.data(), team);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    std::size_t from = i * (k + 1);
    for (std::size_t rank = 0; rank < k; ++rank, ++from) {
      from += rows[from] == wanted[i];
      output.distances[static_cast<std::size_t>(wanted[i]) * k + rank] = distances[from];
      output.rows[static_cast<std::size_t>(wanted[i]) * k + rank] = rows[from];
    }
  }
}

}  // namespace

std::vector<Row> own_neighbours(PointView points, std::size_t k, double* distances, Row* rows,
                                Team& team) {
  const Output output{k, distances, rows};
  std::vector<std::uint8_t> settled(points.n);
  std::vector<Row> order(points.n);
  std::iota(order.begin(), order.end(), 0);
  const Range magnitudes = kernels().magnitude_range(points.data, points.n * points.d);
  if (k <= kLongListSize && points.n > 2 * kLeafSize && is_ordinary_scale(magnitudes)) {
    KdTree tree;
    tree.build(points, team);
    for (Index point = 0; point < points.n; ++point) order[point] = tree.row_of(point);
    list_by_leaves(tree, output, settled, team);
  }
  std::vector<Row> unsettled;
  for (std::size_t row = 0; row < points.n; ++row) {
    if (settled[row] == 0) unsettled.push_back(static_cast<Row>(row));
  }
  if (!unsettled.empty()) {
    list_by_queries({gather_rows(points, order).data(), points.n, points.d}, unsettled, output,
                    team);
  }
  return order;
}

}  // namespace entrospan::detail
