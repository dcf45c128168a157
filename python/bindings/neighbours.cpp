#include <pybind11/stl.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "conversions.hpp"
#include "emst/solver.hpp"
#include "estimators/gaps.hpp"
#include "estimators/neighbour_counts.hpp"
#include "gil.hpp"
#include "kmst/cells.hpp"
#include "neighbours/index.hpp"
#include "neighbours/own_neighbours.hpp"
#include "support/cores.hpp"
#include "support/validation.hpp"

namespace entrospan::bindings {
namespace {

using detail::Margin;
using detail::NeighbourIndex;

NeighbourIndex make_index(const py::array& x) {
  const PointView points = points_of(x);
  return without_gil([&] { return NeighbourIndex(points); });
}

py::array indexed_points(const NeighbourIndex& index) {
  py::array_t<double> points({index.size(), index.dimension()});
  index.copy_points(points.mutable_data());
  return std::move(points);
}

/// Calls find(distances, rows, team) to fill k columns for each of the points.
template <class Find>
py::tuple neighbour_table(PointView points, std::size_t k, std::size_t workers, const Find& find) {
  py::array_t<double> distances({points.n, k});
  py::array_t<Row> rows({points.n, k});
  without_gil([&, distance_data = distances.mutable_data(), row_data = rows.mutable_data()] {
    const Execution execution = interruptible(workers);
    detail::Team team(execution, points.n / 1024 + 1);
    find(distance_data, row_data, team);
  });
  return py::make_tuple(distances, rows);
}

py::tuple query(const NeighbourIndex& index, const py::array& x, std::size_t k,
                std::size_t workers) {
  const PointView queries = points_of(x);
  return neighbour_table(queries, k, workers,
                         [&](double* distances, Row* rows, detail::Team& team) {
                           index.query(queries, k, distances, rows, team);
                         });
}

py::tuple nearest_neighbours(const py::array& x, std::size_t k, std::size_t workers) {
  const PointView points = points_of(x);
  detail::require_shape(points);
  detail::require_kept_count(static_cast<std::int64_t>(k), points.n - 1);
  std::vector<Row> order;
  const py::tuple table =
      neighbour_table(points, k, workers, [&](double* distances, Row* rows, detail::Team& team) {
        order = detail::own_neighbours(points, k, distances, rows, team);
      });
  return py::make_tuple(to_array(std::move(order)), table[0], table[1]);
}

py::object densest_rows(const py::array& x, std::int64_t k, std::size_t workers) {
  const PointView points = points_of(x);
  return to_array(without_gil([&] {
    detail::require_shape(points);
    detail::require_finite(points);
    detail::require_kept_count(k, points.n);
    const Execution execution = interruptible(workers);
    detail::Team team(execution, detail::useful_threads(points));
    return detail::densest_rows(points, static_cast<std::size_t>(k), team);
  }));
}

std::unique_ptr<Margin> make_margin(const py::array& x) {
  const PointView points = points_of(x);
  return without_gil([&] {
    detail::Team team;
    return std::make_unique<Margin>(points, team);
  });
}

py::object marginal_counts(const Margin& x, const Margin& y, const std::vector<std::size_t>& ranks,
                           std::size_t stride, std::size_t workers) {
  return to_array(without_gil([&] {
    const Execution execution = interruptible(workers);
    detail::Team team(execution, x.points().n / 1024 + 1);
    const detail::Balls balls = detail::joint_balls(x, y, ranks, stride, team);
    std::vector<Row> counts(2 * balls.squared_radii.size());
    x.count(balls, counts.data(), team);
    y.count(balls, counts.data() + balls.squared_radii.size(), team);
    return counts;
  }));
}

py::object gap_labels(const py::array& edges, const py::array& lengths, std::size_t least_size,
                      double ratio) {
  const Row* ends = data_of<Row>(edges, 2);
  const double* values = data_of<double>(lengths, 1);
  if (edges.size() != 2 * lengths.size()) throw py::value_error("expected a length for each edge");
  return to_array(detail::gap_labels(ends, values, extent(lengths, 0), least_size, ratio));
}

}  // namespace

void bind_neighbours(py::module_& module) {
  bind_class<NeighbourIndex>(module, "NeighbourIndex")
      .def(py::init(&make_index))
      .def("query", query)
      .def(py::pickle(
          [](const NeighbourIndex& index) { return py::make_tuple(indexed_points(index)); },
          [](const py::tuple& state) { return make_index(state[0].cast<py::array>()); }));
  module.def("nearest_neighbours", nearest_neighbours);
  module.def("densest_rows", densest_rows);
  bind_class<Margin>(module, "Margin").def(py::init(&make_margin));
  module.def("marginal_counts", marginal_counts);
  module.def("gap_labels", gap_labels);
  module.def("usable_cores", detail::usable_cores);
}

}  // namespace entrospan::bindings
