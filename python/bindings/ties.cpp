#include <algorithm>
#include <cstdint>
#include <vector>

#include "conversions.hpp"
#include "gil.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"
#include "transform/cells.hpp"

namespace entrospan::bindings {
namespace {

/// Each window's cells, with a last axis for the two sides, and which of its values are atoms.
py::tuple local_cells(const py::array& array) {
  const WindowsView windows = windows_of(array);
  const std::size_t count = windows.count;
  const std::size_t n = windows.n;
  const std::size_t d = windows.d;
  py::array_t<double> reaches({count, n, d, std::size_t{2}});
  py::array_t<bool> atoms({count, n, d});
  double* const reach = reaches.mutable_data();
  bool* const is_atom = atoms.mutable_data();
  without_gil([&] {
    const Execution execution = interruptible(1);
    detail::Team team(execution, 1);
    detail::Repeats repeats;
    detail::CellFinder finder;
    std::vector<detail::Cell> cells(n);
    team.run(count * d, [&](std::size_t task, std::size_t /*worker*/) {
      const std::size_t first = task / d * n * d + task % d;
      const bool is_tied = repeats.count(windows.data + first, n, d) > 0;
      if (is_tied) finder.find(repeats, cells.data(), 1);
      for (std::size_t row = 0, at = first; row < n; ++row, at += d) {
        reach[2 * at] = is_tied ? cells[row].below : 0;
        reach[2 * at + 1] = is_tied ? cells[row].above : 0;
        is_atom[at] = is_tied && finder.is_atom(repeats, row);
      }
    });
  });
  return py::make_tuple(reaches, atoms);
}

/// A seed for each window, from `seed` and its values.
py::object window_seeds(const py::array& array, std::uint64_t seed) {
  const WindowsView windows = windows_of(array);
  std::vector<std::uint64_t> seeds(windows.count);
  for (std::size_t i = 0; i < windows.count; ++i) {
    seeds[i] = detail::random_for(windows[i], seed).next();
  }
  return to_array(std::move(seeds));
}

/// A row of d uniform numbers for each seed, new for each `draw`.
py::array seeded_uniforms(const py::array& array, std::uint64_t draw, std::size_t d) {
  const auto* seeds = data_of<std::uint64_t>(array, 1);
  py::array_t<double> uniforms({extent(array, 0), d});
  double* next = uniforms.mutable_data();
  for (std::size_t row = 0; row < extent(array, 0); ++row) {
    detail::Random random(seeds[row], draw);
    next = std::generate_n(next, d, [&] { return random.uniform(); });
  }
  return std::move(uniforms);
}

}  // namespace

void bind_ties(py::module_& module) {
  module.def("local_cells", local_cells);
  module.def("window_seeds", window_seeds);
  module.def("seeded_uniforms", seeded_uniforms);
  module.def("metropolis_sweeps", py::vectorize(detail::metropolis_sweeps));
}

}  // namespace entrospan::bindings
