#include "entrospan/two_sample.hpp"

#include <cstdint>

#include "conversions.hpp"
#include "gil.hpp"

namespace entrospan::bindings {

void bind_two_sample(py::module_& module) {
  module.def("two_sample_test", [](const py::array& x, const py::array& y, std::size_t n_resamples,
                                   std::uint64_t seed, std::size_t workers) {
    const PointView first = points_of(x);
    const PointView second = points_of(y);
    const TwoSampleResult result = without_gil([&] {
      return two_sample_test(first, second, {n_resamples, seed}, interruptible(workers));
    });
    return py::make_tuple(result.statistic, result.pvalue);
  });
}

}  // namespace entrospan::bindings
