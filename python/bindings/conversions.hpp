// Between Python's objects and the core's.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "entrospan/points.hpp"

namespace entrospan::bindings {

namespace py = pybind11;

/// The package's validation layer has already made the array C-ordered float64.
template <class T>
const T* data_of(const py::array& array, py::ssize_t axes) {
  if (array.ndim() != axes || !py::isinstance<py::array_t<T, py::array::c_style>>(array)) {
    throw py::type_error("the core was given an array of the wrong type, order or shape");
  }
  return static_cast<const T*>(array.data());
}

inline std::size_t extent(const py::array& array, py::ssize_t axis) {
  return static_cast<std::size_t>(array.shape(axis));
}

inline PointView points_of(const py::array& array) {
  return {data_of<double>(array, 2), extent(array, 0), extent(array, 1)};
}

inline WindowsView windows_of(const py::array& array) {
  return {data_of<double>(array, 3), extent(array, 0), extent(array, 1), extent(array, 2)};
}

/// Below protocol 2, pickle would construct pybind11's base class, which aborts. What protocol 2
/// reduces an object to can be written in any protocol.
template <class T>
py::class_<T> bind_class(py::module_& module, const char* name) {
  py::class_<T> bound(module, name);
  bound.def("__reduce_ex__", [](const py::object& self, int /*protocol*/) {
    return py::module_::import("builtins").attr("object").attr("__reduce_ex__")(self, 2);
  });
  return bound;
}

/// Moves a result to the heap, where it lives as long as the arrays that view it.
template <class Result>
std::pair<const Result*, py::capsule> keep_alive(Result result) {
  auto owned = std::make_unique<Result>(std::move(result));
  py::capsule owner(owned.get(), [](void* held) { delete static_cast<Result*>(held); });
  return {owned.release(), std::move(owner)};
}

/// A C-ordered view of memory that `owner` keeps alive.
template <class T>
py::object view_of(const T* data, std::initializer_list<std::size_t> shape,
                   const py::handle& owner) {
  return py::array_t<T>(std::vector<std::size_t>(shape), data, owner);
}

template <class T>
py::object to_array(std::vector<T> values) {
  const auto [held, owner] = keep_alive(std::move(values));
  return view_of(held->data(), {held->size()}, owner);
}

}  // namespace entrospan::bindings
