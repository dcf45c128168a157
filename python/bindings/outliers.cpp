#include "conversions.hpp"
#include "gil.hpp"
#include "outliers/shapes.hpp"
#include "outliers/subtree_levels.hpp"

namespace entrospan::bindings {
namespace {

py::object subtree_levels(const py::array& costs, const py::array& order, const py::array& lists,
                          std::size_t links, std::size_t size) {
  const detail::NeighbourGraph graph{data_of<Row>(lists, 2), extent(lists, 0), extent(lists, 1),
                                     links};
  const auto* cost_data = data_of<double>(costs, 1);
  const auto* order_data = data_of<Row>(order, 1);
  return to_array(
      without_gil([&] { return detail::subtree_levels(graph, cost_data, order_data, size); }));
}

py::object join_levels(const py::array& edges, const py::array& lengths, const py::array& counts,
                       double bulk) {
  const Row* ends = data_of<Row>(edges, 2);
  const auto* length_data = data_of<double>(lengths, 1);
  const auto* weights = data_of<double>(counts, 1);
  return to_array(without_gil([&, n = extent(counts, 0)] {
    return detail::join_levels(ends, length_data, {weights, weights + n}, bulk);
  }));
}

/// One row for each centre, with the fields of Shape as its columns.
py::object neighbourhood_shapes(const py::array& x, const py::array& centre_array,
                                const py::array& lists, std::size_t workers) {
  const PointView points = points_of(x);
  const PointView centres = points_of(centre_array);
  const Row* rows = data_of<Row>(lists, 2);
  const auto [shapes, owner] = keep_alive(without_gil([&, k = extent(lists, 1)] {
    const Execution execution = interruptible(workers);
    detail::Team team(execution, centres.n / 4096 + 1);
    return detail::neighbourhood_shapes(points, centres, rows, k, team);
  }));
  return view_of(reinterpret_cast<const double*>(shapes->data()),
                 {centres.n, sizeof(detail::Shape) / sizeof(double)}, owner);
}

}  // namespace

void bind_outliers(py::module_& module) {
  module.def("subtree_levels", subtree_levels);
  module.def("join_levels", join_levels);
  module.def("neighbourhood_shapes", neighbourhood_shapes);
}

}  // namespace entrospan::bindings
