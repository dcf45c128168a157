#include "detect/calibration.hpp"

#include <pybind11/stl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "conversions.hpp"
#include "gil.hpp"

namespace entrospan::bindings {
namespace {

using detail::Calibration;

/// Every value that a calibration learns, in the order in which it is pickled.
auto learned_values(Calibration& calibration) {
  detail::WindowStatistic& statistic = calibration.statistic;
  return std::tie(statistic.baseline.column_waves, statistic.baseline.pair_waves,
                  statistic.baseline.probe_counts, statistic.short_square,
                  calibration.ranks.evidence, calibration.ranks.pvalues,
                  calibration.false_alarm_rate);
}

template <class... Values>
void assign(const std::tuple<Values&...>& values, const py::handle& pickled) {
  std::tuple<Values&...>{values} = pickled.cast<std::tuple<Values...>>();
}

py::tuple pickle(Calibration calibration) {
  const detail::Design& design = calibration.statistic.design;
  py::list tails;
  for (const auto& [mean, deviation, skewness] : calibration.statistic.tails) {
    tails.append(py::make_tuple(mean, deviation, skewness));
  }
  return py::make_tuple(
      py::make_tuple(design.window, design.d, design.statistic == Statistic::kLength, design.order,
                     design.trim),
      learned_values(calibration), tails);
}

Statistic statistic_of(bool by_length) {
  return by_length ? Statistic::kLength : Statistic::kOmnibus;
}

Calibration unpickle(const py::tuple& state) {
  const auto [window, d, by_length, order, trim] =
      state[0].cast<std::tuple<std::size_t, std::size_t, bool, double, double>>();
  Calibration calibration{
      detail::WindowStatistic({window, d, statistic_of(by_length), order, trim}), {}, 0};
  assign(learned_values(calibration), state[1]);
  const auto tails = state[2].cast<std::array<std::array<double, 3>, detail::kPartCount>>();
  for (std::size_t part = 0; part < tails.size(); ++part) {
    calibration.statistic.tails[part] = {tails[part][0], tails[part][1], tails[part][2]};
  }
  return calibration;
}

// A negative window wraps around here and back again in the core's check, which quotes it.
void require_design(std::int64_t window, std::size_t d, bool by_length, double order, double trim,
                    double rate) {
  detail::checked_design(static_cast<std::size_t>(window), d,
                         {rate, 0, statistic_of(by_length), order, trim});
}

Calibration calibrate(std::size_t window, std::size_t d, const std::optional<py::array>& sample,
                      bool by_length, double order, double trim, double rate, bool one_test,
                      std::uint64_t seed, std::size_t workers, const py::function& progress) {
  const auto report = [&progress](double share) { on_main_thread([&] { progress(share); }); };
  const DetectorOptions options{rate, 0, statistic_of(by_length), order, trim, seed, report};
  const auto points = sample ? std::optional(points_of(*sample)) : std::nullopt;
  return without_gil([&] {
    return detail::calibrate(window, points ? points->d : d, points, options,
                             one_test ? detail::Purpose::kOneTest : detail::Purpose::kManyWindows,
                             interruptible(workers));
  });
}

}  // namespace

void bind_calibration(py::module_& module) {
  bind_class<Calibration>(module, "Calibration").def(py::pickle(&pickle, &unpickle));
  module.attr("MAX_DETECTOR_COLUMNS") = kMaxDetectorDimension;
  module.def("require_design", require_design);
  module.def("calibrate", calibrate);
  module.def("least_sample_size", least_sample_size);
}

}  // namespace entrospan::bindings
