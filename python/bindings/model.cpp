// The plain data of a model, and what Python calls while it fits one.
#include "detect/model.hpp"

#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "conversions.hpp"
#include "gil.hpp"
#include "support/ieee_arithmetic.hpp"

namespace entrospan::bindings {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)
using Floats = py::array_t<double, py::array::c_style | py::array::forcecast>;

std::vector<double> values_of(const Floats& array) {
  return {array.data(), array.data() + array.size()};
}

/// A design and the options of its calibration, checked before any costly work.
struct Plan {
  std::size_t window;
  std::size_t d;
  DetectorOptions options;
};

// A negative window wraps around here and back again in the core's check, which quotes it.
Plan make_plan(std::int64_t window, std::size_t d, bool by_length, double order, double trim,
               double rate, std::uint64_t seed) {
  const Statistic statistic = by_length ? Statistic::kLength : Statistic::kOmnibus;
  Plan plan{static_cast<std::size_t>(window), d, {rate, 0, statistic, order, trim, seed}};
  checked_design(plan.window, d, plan.options);
  return plan;
}

Calibration run_calibration(Plan plan, Purpose purpose, const std::optional<py::array>& sample,
                            const Transform* transform, std::size_t workers,
                            const py::function& progress) {
  plan.options.progress = [&progress](double share) { on_main_thread([&] { progress(share); }); };
  const PointView points = sample ? points_of(*sample) : PointView{};
  return without_gil([&] {
    const Execution execution = interruptible(workers);
    return transform != nullptr
               ? calibrate(plan.window, points, *transform, plan.options, purpose, execution)
               : calibrate(plan.window, plan.d, plan.options, purpose, execution);
  });
}

/// The omnibus of each stretch, and a table for each kind of chart.
py::tuple measure(const Calibration& calibration, const Transform& transform,
                  const py::array& array, const std::vector<Row>& starts, std::size_t workers) {
  const PointView recording = points_of(array);
  Measurements found = without_gil([&] {
    return measure_stretches(calibration.omnibus, transform, recording, starts,
                             interruptible(workers));
  });
  py::dict charts;
  for (const ChartKind& kind : kChartKinds) {
    py::array_t<double> table({starts.size(), recording.d});
    std::transform(found.columns.begin(), found.columns.end(), table.mutable_data(),
                   [&](const ColumnStatistics& column) { return column.*kind.statistic; });
    charts[kind.name] = table;
  }
  return py::make_tuple(to_array(std::move(found.combined)), charts);
}

/// Transforms all the rows as one window, with nothing known before it.
py::array apply_to_all(Transform transform, const py::array& array) {
  const PointView points = points_of(array);
  transform.prepare(points.d);
  py::array_t<double> result({points.n, points.d});
  double* const values = result.mutable_data();
  without_gil([&] {
    const IeeeArithmetic arithmetic;
    const std::size_t past = transform.past();
    const Row start = 0;
    std::vector<double> rows((past + points.n) * points.d);
    StretchWindows(points, points.n, &start).copy(0, past, rows.data());
    Transformer().apply(transform, {rows.data() + past * points.d, points.n, points.d}, past,
                        values);
  });
  return std::move(result);
}

void bind_stages(py::module_& module) {
  bind_class<Table>(module, "Table").def(py::init([](const Floats& x, const Floats& y) {
    return Table{values_of(x), values_of(y)};
  }));
  bind_class<Dequantise>(module, "Dequantise")
      .def(py::init<std::vector<double>, std::vector<std::size_t>>());
  bind_class<Marginal>(module, "Marginal")
      .def(py::init<Table, std::vector<std::uint8_t>, std::vector<double>>());
  bind_class<Marginals>(module, "Marginals").def(py::init<std::vector<Marginal>>());
  bind_class<NormalScores>(module, "NormalScores").def(py::init<>());
  bind_class<Term>(module, "Term").def(py::init<std::size_t, std::size_t, double>());
  bind_class<Predictor>(module, "Predictor")
      .def(py::init<double, double, double, std::vector<Term>, double, double, double>(),
           py::arg("centre"), py::arg("unit"), py::arg("intercept"), py::arg("terms"),
           py::arg("deviation"), py::arg("marginal_deviation"), py::arg("step"));
  bind_class<Prediction>(module, "Prediction").def(py::init<std::vector<Predictor>>());
  bind_class<Whitening>(module, "Whitening")
      .def(py::init([](const Floats& mean, const Floats& matrix) {
        return Whitening{values_of(mean), values_of(matrix)};
      }));
  bind_class<NormalCdf>(module, "NormalCdf").def(py::init<>());
  bind_class<Transform>(module, "Transform")
      .def(py::init<std::vector<Stage>, std::uint64_t>())
      .def("apply", apply_to_all);
}

}  // namespace

void bind_model(py::module_& module) {
  bind_stages(module);
  py::enum_<Purpose>(module, "Purpose")
      .value("MANY_WINDOWS", Purpose::kManyWindows)
      .value("ONE_TEST", Purpose::kOneTest)
      .value("TAILS_ONLY", Purpose::kTailsOnly);
  bind_class<Plan>(module, "Plan").def(py::init(&make_plan)).def("calibrate", run_calibration);
  bind_class<Calibration>(module, "Calibration")
      .def("measure", measure)
      .def("with_tail", [](const Calibration& calibration, Table tail) {
        return Calibration{calibration.omnibus, std::move(tail)};
      });
  bind_class<Chart>(module, "Chart")
      .def(py::init([](const std::string& name, std::vector<Table> tails) {
        const ChartKind& kind = chart_kind(name);
        return Chart{&kind, kind.weight, std::move(tails)};
      }));
  bind_class<Hypothesis>(module, "Hypothesis")
      .def(py::init<Transform, Calibration, std::vector<Chart>>());
  bind_class<Model>(module, "Model")
      .def(py::init<std::vector<Hypothesis>, double, std::size_t, bool, std::vector<std::size_t>>(),
           py::arg("hypotheses"), py::arg("false_alarm_rate"), py::arg("step"),
           py::arg("allows_missing"), py::arg("wandering"));
  module.attr("MAX_DETECTOR_COLUMNS") = kMaxDetectorDimension;
  module.attr("MIN_WINDOW") = kMinWindow;
  module.attr("MIN_FALSE_ALARM_RATE") = kMinFalseAlarmRate;
  module.def("least_sample_size", least_sample_size);
}

}  // namespace entrospan::bindings
