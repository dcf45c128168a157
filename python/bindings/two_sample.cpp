#include "entrospan/two_sample.hpp"

#include <cstdint>

#include "conversions.hpp"
#include "gil.hpp"
#include "two_sample/score_table.hpp"
#include "two_sample/subsets.hpp"

namespace entrospan::bindings {
namespace {

using detail::ScoreTable;

py::tuple edge_count_test(const py::array& x, const py::array& y, std::size_t n_resamples,
                          std::uint64_t seed, std::size_t workers) {
  const PointView first = points_of(x);
  const PointView second = points_of(y);
  const TwoSampleResult result = without_gil([&] {
    return two_sample_test(first, second, {n_resamples, seed}, interruptible(workers));
  });
  return py::make_tuple(result.statistic, result.pvalue);
}

detail::Subsets subsets_of(const py::array& members) {
  return {data_of<std::int64_t>(members, 2), extent(members, 0), extent(members, 1)};
}

py::array draw_subsets(std::size_t units, std::size_t size, std::size_t count, std::uint64_t seed) {
  py::array_t<std::int64_t> members({count, size});
  detail::draw_subsets(units, size, count, seed, members.mutable_data());
  return std::move(members);
}

py::array weigh_edges_within(const py::array& starts, const py::array& ends,
                             const py::array& weights, const py::array& members) {
  const detail::WeightedGraph graph{extent(starts, 0) - 1, data_of<std::int64_t>(starts, 1),
                                    data_of<std::int64_t>(ends, 1),
                                    data_of<std::int64_t>(weights, 1)};
  const detail::Subsets subsets = subsets_of(members);
  py::array_t<std::int64_t> totals(members.shape(0));
  without_gil([&, data = totals.mutable_data()] { weigh_edges_within(graph, subsets, data); });
  return std::move(totals);
}

template <class Score>
void add_lines(ScoreTable& table, const py::array_t<Score, py::array::c_style>& lines) {
  if (extent(lines, 1) != table.rows()) throw py::type_error("a line must score every row");
  without_gil([&, data = lines.data(), count = extent(lines, 0)] { table.add(data, count); });
}

py::array read_table(const ScoreTable& table, const py::array& members, std::size_t workers) {
  const detail::Subsets subsets = subsets_of(members);
  py::array_t<float> readings({subsets.count, std::size_t{3}});
  without_gil(
      [&, data = readings.mutable_data()] { table.read(subsets, data, interruptible(workers)); });
  return std::move(readings);
}

}  // namespace

void bind_two_sample(py::module_& module) {
  module.def("two_sample_test", edge_count_test);
  module.def("draw_subsets", draw_subsets);
  module.def("weigh_edges_within", weigh_edges_within);
  bind_class<ScoreTable>(module, "ScoreTable")
      .def(py::init<std::size_t, std::size_t, std::size_t>())
      .def("add", add_lines<float>)
      .def("add", add_lines<bool>)
      .def("read", read_table)
      .def("signed_deviances", [](const ScoreTable& table, const py::array& members) {
        return to_array(table.signed_deviances(subsets_of(members)));
      });
}

}  // namespace entrospan::bindings
