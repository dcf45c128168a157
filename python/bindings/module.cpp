#include <pybind11/pybind11.h>

#include "conversions.hpp"
#include "entrospan/version.hpp"
#include "gil.hpp"
#include "support/validation.hpp"

namespace entrospan::bindings {

void bind_trees(py::module_& module);
void bind_neighbours(py::module_& module);
void bind_ties(py::module_& module);
void bind_model(py::module_& module);
void bind_detector(py::module_& module);
void bind_two_sample(py::module_& module);
void bind_outliers(py::module_& module);

}  // namespace entrospan::bindings

PYBIND11_MODULE(_core, module) {
  using namespace entrospan::bindings;  // NOLINT(google-build-using-namespace)
  module.doc() = "The C++ core. Private: call it through the package.";
  module.attr("__version__") = ENTROSPAN_VERSION;
  module.attr("MAX_POINTS") = entrospan::kMaxPoints;
  track_main_thread();
  module.def("instruction_set", entrospan::instruction_set,
             "Name the vector instructions in use: avx512, avx2 or baseline.");
  module.def("require_within_limits", entrospan::detail::require_within_limits);
  module.def(
      "require_finite",
      [](const py::array& points, const std::string& name, bool allow_missing) {
        entrospan::detail::require_within_limits(extent(points, 0), extent(points, 1));
        entrospan::detail::require_finite(points_of(points), name, allow_missing);
      },
      pybind11::arg(), pybind11::arg(), pybind11::arg("allow_missing") = false);
  bind_trees(module);
  bind_neighbours(module);
  bind_ties(module);
  bind_model(module);
  bind_detector(module);
  bind_two_sample(module);
  bind_outliers(module);
}
