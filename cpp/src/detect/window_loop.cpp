#include "detect/window_loop.hpp"

#include <algorithm>
#include <array>

#include "kernels/kernels.hpp"
#include "support/rows.hpp"

namespace entrospan::detail {

void Workspace::fetch(const WindowSource& source, std::size_t index, std::size_t before,
                      const Design& design, const Transform& transform, double* cube) {
  // An alarm may look back by a window, and must find its memory ready.
  const std::size_t past = transform.past();
  transformer.reserve(2 * design.window, past, design.d);
  refetched.reserve(2 * design.window * design.d);
  residuals.reserve(2 * design.window);
  source.copy(index, past + before, raw.reserve((past + 2 * design.window) * design.d));
  fetched_cube = cube;
  fetched_raw = {raw.data() + past * design.d, before + design.window, design.d};
  transformer.apply(transform, fetched_raw, past, cube);
}

void WindowLoop::run(const Job& job, std::size_t count, const Execution& execution) const {
  const std::size_t n = design_.window;
  const std::size_t tree_threads = allocates_once_ ? 1 : useful_threads({nullptr, n, design_.d});
  const auto run_range = [&](std::size_t index, std::size_t end, Team& team) {
    workspaces_.lend([&](Workspace& space) {
      while (index < end) {
        std::array<std::size_t, kPrimBatch> indices{};
        std::size_t size = 0;
        for (; index < end && size < batch_size(n * design_.d); ++index) {
          if (job.source.is_wanted(index)) indices[size++] = index;
        }
        if (size > 0) run_batch(job, indices.data(), size, space, team);
      }
    });
  };
  for_each_range(count, n, design_.d, tree_threads, execution, run_range);
}

void WindowLoop::run_batch(const Job& job, const std::size_t* indices, std::size_t count,
                           Workspace& space, Team& team) const {
  const std::size_t d = design_.d;
  const std::size_t values = design_.window * d;
  const std::size_t most = batch_size(values);
  double* const cubes = space.cubes.reserve(most * values);
  double* const squares = space.squares.reserve(most * design_.window);
  ColumnStatistics* const columns = space.columns.reserve(most * d);
  std::array<bool, kPrimBatch> is_inside{};
  for (std::size_t i = 0; i < count; ++i) {
    double* const cube = cubes + i * values;
    space.fetch(job.source, indices[i], 0, design_, job.transform, cube);
    if (job.with_columns)
      measure_columns(space.fetched_raw, space.transformer.whitened(), columns + i * d);
    is_inside[i] = kernels().inside_unit_interval(cube, values);
    if (!is_inside[i]) std::fill_n(cube, values, 0.0);  // its tree is built with the others
  }
  const WindowsView windows{cubes, count, design_.window, d};
  span(windows, space, team);
  const std::size_t edges = design_.kept() - 1;
  for (std::size_t i = 0; i < count; ++i) {
    job.visit(
        {indices[i], is_inside[i], windows[i], squares + i * edges, edges, columns + i * d, space});
  }
}

void WindowLoop::span(WindowsView windows, Workspace& space, Team& team) const {
  const std::size_t kept = design_.kept();
  if (kept < windows.n) {
    const Search search = allocates_once_ ? Search::kAllPairs : Search::kFastest;
    double* densest = space.densest.reserve(batch_size(windows.n * windows.d) * kept * windows.d);
    for (std::size_t i = 0; i < windows.count; ++i) {
      gather_rows(windows[i], space.trimmer.densest_rows(windows[i], kept, search, team),
                  densest + i * kept * windows.d);
    }
    windows = {densest, windows.count, kept, windows.d};
  }
  space.solver.squared_lengths(windows, space.squares.data(), team);
}

}  // namespace entrospan::detail
