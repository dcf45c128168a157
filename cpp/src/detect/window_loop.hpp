// The loop that calibration and scoring share: fetch some windows, transform them, build their
// trees together, and visit each.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "detect/charts.hpp"
#include "detect/design.hpp"
#include "detect/summary.hpp"
#include "emst/solver.hpp"
#include "kmst/cells.hpp"
#include "support/batches.hpp"
#include "transform/transformer.hpp"

namespace entrospan::detail {

/// Numbered windows of raw values, which any thread may ask for.
class WindowSource {
 public:
  /// Writes so many rows `before` the window, NaN where they are not known, and then the window.
  virtual void copy(std::size_t index, std::size_t before, double* rows) const = 0;
  /// Whether to visit a window at all.
  [[nodiscard]] virtual bool is_wanted(std::size_t /*index*/) const { return true; }

 protected:
  ~WindowSource() = default;
};

/// One thread's memory.
struct Workspace {
  /// Transforms a window and `before` earlier rows into `cube`.
  void fetch(const WindowSource& source, std::size_t index, std::size_t before,
             const Design& design, const Transform& transform, double* cube);

  PointView fetched_raw{};
  const double* fetched_cube = nullptr;
  Transformer transformer;
  Buffer<double> raw;
  Buffer<double> cubes;
  Buffer<ColumnStatistics> columns;
  Trimmer trimmer;
  Buffer<double> densest;
  Solver solver;
  Buffer<double> squares;
  Summariser summariser;
  Buffer<double> refetched;  ///< for a diagnosis: a window, and up to as many rows before it
  Buffer<double> residuals;
};

struct SpannedWindow {
  std::size_t index;
  bool is_inside;  ///< the cube; if not, the points and the tree mean nothing
  PointView points;
  double* squares;  ///< of the edge lengths, in no order; a visitor may overwrite them
  std::size_t edges;
  const ColumnStatistics* columns;  ///< if they were asked for
  Workspace& space;
};

/// Keeps its working memory between runs. Several threads may run it at once.
class WindowLoop {
 public:
  /// Allocating once is the detector's promise, but costs large windows some speed: threads share
  /// no tree, and trimming compares all pairs.
  WindowLoop(const Design& design, bool allocates_once)
      : design_(design), allocates_once_(allocates_once) {}

  /// Calls visit(spanned_window) for each wanted window, on any thread and in no set order.
  template <class Visit>
  void run(const WindowSource& source, std::size_t count, const Transform& transform,
           bool with_columns, const Execution& execution, const Visit& visit) const {
    run({source, transform, with_columns, std::cref(visit)}, count, execution);
  }

  /// Lends a workspace that has served this loop.
  template <class Use>
  void lend(const Use& use) const {
    workspaces_.lend(use);
  }

 private:
  struct Job {
    const WindowSource& source;
    const Transform& transform;
    bool with_columns;
    std::function<void(const SpannedWindow&)> visit;
  };

  void run(const Job& job, std::size_t count, const Execution& execution) const;
  void run_batch(const Job& job, const std::size_t* indices, std::size_t count, Workspace& space,
                 Team& team) const;
  void span(WindowsView windows, Workspace& space, Team& team) const;

  Design design_;
  bool allocates_once_;
  Pool<Workspace> workspaces_;
};

}  // namespace entrospan::detail
