#include "entrospan/detector.hpp"

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "conversions.hpp"
#include "detect/internals.hpp"
#include "detect/model_file.hpp"
#include "gil.hpp"

namespace entrospan::bindings {
namespace {

using Internals = detail::DetectorInternals;

constexpr std::size_t kLongestCause = 11;  // "correlation"

/// Python allocates for each call in any case, so threads may share a large window's tree.
constexpr bool kAllocatesOnce = false;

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
      column_of<std::int64_t>(rows, &Detection::stop),
      column_of<std::int64_t>(rows, &Detection::column),
      column_of<std::int64_t>(rows, &Detection::onset));
}

/// A detector whose last update can be taken back. Ctrl-C may strike after the core has finished,
/// when Python has yet to hand over the result.
class UndoableDetector {
 public:
  explicit UndoableDetector(Detector detector) : detector_(std::move(detector)) {}

  Detector& get() { return detector_; }

  /// Returns None if no window was finished. `call` is any object that stands for this call.
  py::object update(const py::array& array, const std::optional<py::array>& transformed,
                    std::size_t workers, py::object call) {
    const PointView chunk = points_of(array);
    detail::Stream& stream = Internals::stream(detector_);
    call_ = {};
    if (stream.windows.finished_by(chunk.n) == 0) {
      detector_.update(chunk);
      points_held_ = chunk.n;
      call_ = std::move(call);
      return py::none();
    }
    before_ = stream;
    const auto windows = transformed ? std::optional(windows_of(*transformed)) : std::nullopt;
    const std::vector<Detection>* rows = without_gil([&] {
      const Execution execution = interruptible(workers);
      return windows ? &Internals::update(detector_, chunk, *windows, execution)
                     : &detector_.update(chunk, execution);
    });
    points_held_.reset();
    call_ = std::move(call);
    return to_columns(*rows);
  }

  /// Moves to the place of a copy that has been fed meanwhile.
  void adopt(UndoableDetector& copy, py::object call) {
    before_ = std::exchange(Internals::stream(detector_), Internals::stream(copy.detector_));
    points_held_.reset();
    call_ = std::move(call);
  }

  /// Does nothing unless `call` was the last to move the stream.
  void undo(const py::object& call) {
    if (!call.is(call_)) return;
    call_ = {};
    detail::Stream& stream = Internals::stream(detector_);
    if (points_held_) {
      stream.windows.retreat(*points_held_);
    } else if (before_) {
      std::swap(stream, *before_);
    }
  }

  void reset() {
    call_ = {};
    detector_.reset();
  }

 private:
  Detector detector_;
  py::object call_;
  std::optional<std::size_t> points_held_;  ///< if that is all that the call did
  std::optional<detail::Stream> before_;
};

py::tuple score(UndoableDetector& self, const py::array& array, std::size_t workers) {
  const WindowsView windows = windows_of(array);
  return to_columns(without_gil([&] { return self.get().score(windows, interruptible(workers)); }));
}

/// The raw windows that a chunk would finish.
py::array windows_finished_by(UndoableDetector& self, const py::array& array) {
  const SlidingWindows& stream = Internals::stream(self.get()).windows;
  const PointView chunk = points_of(array);
  stream.require_valid(chunk);
  const std::size_t count = stream.finished_by(chunk.n);
  py::array_t<double> windows({count, stream.window(), stream.d()});
  for (std::size_t index = 0; index < count; ++index) {
    stream.copy_window(chunk, index, windows.mutable_data(index));
  }
  return std::move(windows);
}

void raise_os_errors(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    const py::object name = py::str(py::cast(error.path1()));
    errno = error.code().default_error_condition().value();
    PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, name.ptr());
  }
}

void bind_files(py::class_<UndoableDetector>& bound) {
  using Self = UndoableDetector;
  py::register_local_exception_translator(raise_os_errors);
  bound
      .def_static("load",
                  [](const std::filesystem::path& path) {
                    return Self(without_gil([&] {
                      return detail::from_json(detail::read_detector_file(path), kAllocatesOnce);
                    }));
                  })
      .def("save",
           [](Self& self, const std::filesystem::path& path) {
             without_gil([&] { self.get().save(path); });
           })
      .def(py::pickle([](Self& self) { return py::bytes(detail::to_json(self.get())); },
                      [](const py::bytes& text) {
                        return Self(detail::from_json(std::string_view(text), kAllocatesOnce));
                      }))
      .def_property(
          "names",
          [](Self& self) {
            return std::pair(self.get().columns(), Internals::names(self.get()).python);
          },
          [](Self& self, const std::pair<std::vector<std::string>, std::string>& names) {
            Internals::names(self.get()) = {names.first, names.second};
          });
}

}  // namespace

void bind_detector(py::module_& module) {
  using Self = UndoableDetector;
  // Now, because pybind11 lets go of the GIL to make this and to load NumPy's functions, and a
  // daemon thread might not get it back.
  word_type();
  const auto model = [](Self& self) -> const detail::Model& {
    return Internals::model(self.get());
  };
  auto bound = bind_class<Self>(module, "Detector");
  bound
      .def(py::init([](detail::Model made) {
        return Self(Internals::make(std::move(made), kAllocatesOnce));
      }))
      .def("copy", [](Self& self) { return Self(self.get()); })
      .def_property_readonly("window", [](Self& self) { return self.get().window(); })
      .def_property_readonly("dim", [](Self& self) { return self.get().d(); })
      .def_property_readonly("step", [](Self& self) { return self.get().step(); })
      .def_property_readonly("rate", [](Self& self) { return self.get().false_alarm_rate(); })
      .def_property_readonly("wandering", [](Self& self) { return self.get().wandering(); })
      .def_property_readonly(
          "by_length",
          [model](Self& self) { return model(self).design().statistic == Statistic::kLength; })
      .def_property_readonly(
          "seen", [](Self& self) { return Internals::stream(self.get()).windows.seen(); })
      .def("require_valid",
           [](Self& self, const py::array& windows) {
             Internals::require_valid(self.get(), windows_of(windows));
           })
      .def("require_valid_chunk",
           [](Self& self, const py::array& chunk) {
             Internals::stream(self.get()).windows.require_valid(points_of(chunk));
           })
      .def("windows_finished_by", windows_finished_by)
      .def("score", score)
      .def("update", &Self::update)
      .def("adopt", &Self::adopt)
      .def("undo", &Self::undo)
      .def("reset", &Self::reset);
  bind_files(bound);
}

}  // namespace entrospan::bindings
