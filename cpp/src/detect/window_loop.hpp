// The loop that calibration and scoring share: fetch some windows, build their trees, visit each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "detect/design.hpp"
#include "detect/summary.hpp"
#include "detect/trimmer.hpp"
#include "emst/solver.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// A window and its tree. A visitor may overwrite the squares.
struct SpannedWindow {
  PointView points;
  double* squares;  ///< of the edge lengths, in no order
  std::size_t edges;
  Summariser* summariser;
};

/// Keeps its working memory between runs. Several threads may run it at once.
class WindowLoop {
 public:
  explicit WindowLoop(const Design& design);

  /// Calls fetch(index, points) to fill each window with points of the cube, and then
  /// visit(index, spanned_window), on any thread and in no set order.
  template <class Fetch, class Visit>
  void run(std::size_t count, const Execution& execution, const Fetch& fetch,
           const Visit& visit) const {
    const auto run_range = [&](std::size_t begin, std::size_t end, Team& builders) {
      std::unique_ptr<Workspace> space = borrow();
      for (std::size_t first = begin; first < end; first += batch_size()) {
        run_batch(first, std::min(batch_size(), end - first), *space, builders, fetch, visit);
      }
      give_back(std::move(space));
    };
    if (count == 0) return;
    if (count == 1 || design_.window >= kSharedWindow) {
      Team team(execution, useful_threads({nullptr, design_.window, design_.d}));
      run_range(0, count, team);
      return;
    }
    Team team(execution, count / windows_per_task());
    team.run_ranges(count, windows_per_task(),
                    [&](std::size_t begin, std::size_t end, std::size_t worker) {
                      Team alone(team, worker);
                      run_range(begin, end, alone);
                    });
  }

 private:
  /// Threads share each tree of so many points, so that memory does not grow with their number.
  static constexpr std::size_t kSharedWindow = std::size_t{1} << 18U;

  struct Workspace {
    Buffer<double> points;
    Buffer<double> squares;
    Buffer<double> densest;
    Trimmer trimmer;
    Solver solver;
    Summariser summariser;
  };

  template <class Fetch, class Visit>
  void run_batch(std::size_t first, std::size_t count, Workspace& space, Team& team,
                 const Fetch& fetch, const Visit& visit) const {
    const std::size_t values = design_.window * design_.d;
    const std::size_t edges = design_.kept() - 1;
    double* points = space.points.reserve(batch_size() * values);
    double* squares = space.squares.reserve(batch_size() * design_.window);
    for (std::size_t i = 0; i < count; ++i) fetch(first + i, points + i * values);
    const WindowsView windows{points, count, design_.window, design_.d};
    span(windows, space, team);
    for (std::size_t i = 0; i < count; ++i) {
      visit(first + i, SpannedWindow{windows[i], squares + i * edges, edges, &space.summariser});
    }
  }

  void span(WindowsView windows, Workspace& space, Team& team) const;
  [[nodiscard]] std::size_t batch_size() const;
  [[nodiscard]] std::size_t windows_per_task() const;
  [[nodiscard]] std::unique_ptr<Workspace> borrow() const;
  void give_back(std::unique_ptr<Workspace> space) const;

  Design design_;
  double neighbourhood_square_;
  mutable std::mutex idle_mutex_;
  mutable std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace entrospan::detail
