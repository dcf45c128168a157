#include "conversions.hpp"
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

}  // namespace

void bind_outliers(py::module_& module) { module.def("subtree_levels", subtree_levels); }

}  // namespace entrospan::bindings
