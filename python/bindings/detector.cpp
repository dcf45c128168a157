#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "conversions.hpp"
#include "detect/gaussian.hpp"
#include "detect/scorer.hpp"
#include "gil.hpp"

namespace entrospan::bindings {
namespace {

using detail::GaussianTransform;
using detail::Scorer;

constexpr std::size_t kLongestCause = 11;  // "correlation"

/// A new array with one item of `type` for each row. A type made once saves time on every call.
template <class Item, class Write>
py::array column_of(const std::vector<Detection>& rows, const py::dtype& type, const Write& write) {
  py::array column(type, static_cast<py::ssize_t>(rows.size()));
  std::transform(rows.begin(), rows.end(), static_cast<Item*>(column.mutable_data()), write);
  return column;
}

template <class Item, class Field>
py::array column_of(const std::vector<Detection>& rows, Field Detection::*field) {
  return column_of<Item>(rows, py::dtype::of<Item>(),
                         [field](const Detection& row) { return static_cast<Item>(row.*field); });
}

const py::dtype& word_type() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::dtype> type;
  return type
      .call_once_and_store_result([] { return py::dtype("U" + std::to_string(kLongestCause)); })
      .get_stored();
}

py::tuple to_columns(const std::vector<Detection>& rows) {
  using Word = std::array<char32_t, kLongestCause>;
  const auto cause_of = [](const Detection& row) {
    const char* text = to_string(row.cause);
    Word word{};
    std::copy_n(text, std::strlen(text), word.begin());
    return word;
  };
  return py::make_tuple(
      column_of<double>(rows, &Detection::statistic), column_of<double>(rows, &Detection::pvalue),
      column_of<bool>(rows, &Detection::alarm), column_of<Word>(rows, word_type(), cause_of),
      column_of<std::int64_t>(rows, &Detection::stop));
}

/// Without a Gaussian, the points are already on the cube.
detail::Flatten flatten_by(const GaussianTransform* gaussian, const Scorer& scorer) {
  if (gaussian == nullptr) return nullptr;
  return [gaussian, n = scorer.design().window](double* window) { gaussian->apply(window, n); };
}

py::tuple score(const Scorer& scorer, const py::array& array, std::size_t step,
                const GaussianTransform* gaussian, std::size_t workers) {
  const WindowsView windows = windows_of(array);
  std::vector<Detection> rows(windows.count);
  without_gil([&] {
    scorer.score(windows, step, flatten_by(gaussian, scorer), rows.data(), interruptible(workers));
  });
  return to_columns(rows);
}

py::tuple update(const Scorer& scorer, SlidingWindows& stream, const py::array& array,
                 const GaussianTransform* gaussian, std::size_t workers) {
  const PointView chunk = points_of(array);
  stream.require_valid(chunk);
  std::vector<Detection> rows(stream.finished_by(chunk.n));
  without_gil([&] {
    scorer.update(stream, chunk, flatten_by(gaussian, scorer), rows.data(), interruptible(workers));
  });
  return to_columns(rows);
}

/// Some of the windows that a valid chunk would finish.
py::array cut(const SlidingWindows& stream, const py::array& array, std::size_t begin,
              std::size_t end) {
  const PointView chunk = points_of(array);
  end = std::max(begin, std::min(end, stream.finished_by(chunk.n)));
  py::array_t<double> windows({end - begin, stream.window(), stream.d()});
  for (std::size_t index = begin; index < end; ++index) {
    stream.copy_window(chunk, index, windows.mutable_data(index - begin));
  }
  return std::move(windows);
}

py::array spreading_offsets(const py::array& array, std::uint64_t seed) {
  const WindowsView windows = windows_of(array);
  py::array_t<double> offsets({windows.count, windows.n, windows.d});
  for (std::size_t index = 0; index < windows.count; ++index) {
    std::generate_n(offsets.mutable_data(index), windows.n * windows.d,
                    [random = detail::offsets_for(windows[index], seed)]() mutable {
                      return random.uniform();
                    });
  }
  return std::move(offsets);
}

void bind_stream(py::module_& module) {
  bind_class<SlidingWindows>(module, "SlidingWindows")
      .def(py::init<std::size_t, std::size_t, std::size_t, std::uint64_t, std::vector<double>>())
      .def_property_readonly("seen", &SlidingWindows::seen)
      .def_property_readonly("held", &SlidingWindows::held)
      .def("require_valid", [](const SlidingWindows& stream,
                               const py::array& chunk) { stream.require_valid(points_of(chunk)); })
      .def("finished_by", &SlidingWindows::finished_by)
      .def("stop", &SlidingWindows::stop)
      .def("cut", cut)
      .def("advance", [](SlidingWindows& stream, const py::array& chunk) {
        stream.advance(points_of(chunk));
      });
}

}  // namespace

void bind_detector(py::module_& module) {
  // Now, because pybind11 lets go of the GIL to make this and to load NumPy's functions, and a
  // daemon thread might not get it back.
  word_type();
  bind_stream(module);
  bind_class<GaussianTransform>(module, "GaussianTransform")
      .def(py::init<std::vector<double>, std::vector<double>, std::vector<double>, std::size_t,
                    std::uint64_t>());
  bind_class<Scorer>(module, "Scorer")
      .def(py::init<detail::Calibration>())
      .def("require_valid",
           [](const Scorer& scorer, const py::array& windows) {
             scorer.require_valid(windows_of(windows));
           })
      .def("score", score)
      .def("update", update);
  module.def("spreading_offsets", spreading_offsets);
}

}  // namespace entrospan::bindings
