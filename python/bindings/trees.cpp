#include <cstdint>

#include "conversions.hpp"
#include "emst/linkage.hpp"
#include "emst/spanning_tree.hpp"
#include "entrospan/kmst.hpp"
#include "gil.hpp"
#include "support/validation.hpp"

namespace entrospan::bindings {
namespace {

py::tuple arrays_of(const SpanningTree& tree, const py::handle& owner) {
  const Row* ends = tree.edges.empty() ? nullptr : tree.edges[0].data();
  return py::make_tuple(view_of(tree.vertices.data(), {tree.vertices.size()}, owner),
                        view_of(ends, {tree.edges.size(), 2}, owner),
                        view_of(tree.lengths.data(), {tree.lengths.size()}, owner));
}

py::tuple to_arrays(SpanningTree tree) {
  const auto [held, owner] = keep_alive(std::move(tree));
  return arrays_of(*held, owner);
}

KmstOptions options_of(double power, bool by_cells) {
  return {power, by_cells ? KmstMethod::kCells : KmstMethod::kShortest};
}

}  // namespace

// A negative k wraps around here and back again in the core's check, which quotes it.
void bind_trees(py::module_& module) {
  module.def("emst", [](const py::array& x, std::size_t workers) {
    const PointView points = points_of(x);
    return to_arrays(without_gil([&] { return emst(points, interruptible(workers)); }));
  });

  module.def("kmst", [](const py::array& x, std::int64_t k, double power, bool by_cells,
                        std::size_t workers) {
    const PointView points = points_of(x);
    return to_arrays(without_gil([&] {
      return kmst(points, static_cast<std::size_t>(k), options_of(power, by_cells),
                  interruptible(workers));
    }));
  });

  module.def("pruning_path", [](const py::array& x, double power, std::size_t workers) {
    const PointView points = points_of(x);
    const auto [path, owner] = keep_alive(
        without_gil([&] { return pruning_path(points, power, interruptible(workers)); }));
    return py::make_tuple(view_of(path->order.data(), {points.n}, owner),
                          view_of(path->ranks.data(), {points.n}, owner),
                          view_of(path->total_lengths.data(), {points.n}, owner),
                          arrays_of(path->full_tree, owner));
  });

  module.def("tree_lengths", [](const py::array& array, std::int64_t k, double power, bool by_cells,
                                std::size_t workers) {
    const WindowsView windows = windows_of(array);
    return to_array(without_gil([&] {
      return tree_lengths(windows, static_cast<std::size_t>(k), options_of(power, by_cells),
                          interruptible(workers));
    }));
  });

  module.def("total_length",
             [](const py::array_t<double, py::array::c_style>& lengths, double power) {
               return detail::total_length(data_of<double>(lengths, 1), extent(lengths, 0), power);
             });

  module.def("single_linkage", [](const py::array& edges, const py::array& lengths) {
    const std::size_t count = extent(edges, 0);
    if (extent(edges, 1) != 2 || extent(lengths, 0) != count) {
      throw py::value_error("a tree needs two ends and one length for each edge");
    }
    py::array_t<double> merges({count, std::size_t{4}});
    detail::single_linkage(data_of<Row>(edges, 2), data_of<double>(lengths, 1), count,
                           merges.mutable_data());
    return merges;
  });

  module.def("require_kept_count", detail::require_kept_count);
}

}  // namespace entrospan::bindings
