// Threads that live for one call, so that a forked child inherits none.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include "entrospan/execution.hpp"
#include "support/ieee_arithmetic.hpp"

namespace entrospan::detail {

constexpr std::size_t divide_rounding_up(std::size_t count, std::size_t divisor) {
  return (count + divisor - 1) / divisor;
}

/// The calling thread (worker 0) and its helpers, all in IEEE arithmetic. Until there is work to
/// share, it starts no thread and allocates nothing.
class Team {
 public:
  /// One thread that cannot be cancelled.
  Team();
  /// At most `useful_threads`, the number that the job can keep busy. Borrows `execution`.
  Team(const Execution& execution, std::size_t useful_threads);
  /// One thread, for work inside a task of `outer`, and cancelled with it.
  Team(Team& outer, std::size_t outer_worker);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// The most workers that will run. Only the calling thread may ask.
  [[nodiscard]] std::size_t size() const;

  /// Calls body(task, worker) for every task, in no set order, and rethrows the first exception.
  template <class Body>
  void run(std::size_t tasks, const Body& body) {
    if (tasks > 1 && size() > 1) {
      share(tasks, std::cref(body));
      return;
    }
    for (std::size_t task = 0; task < tasks; ++task) {
      if (tasks > 1) checkpoint(0);
      body(task, std::size_t{0});
    }
  }

  /// Calls body(begin, end, worker) on consecutive ranges of `grain` items.
  template <class Body>
  void run_ranges(std::size_t count, std::size_t grain, const Body& body) {
    run(divide_rounding_up(count, grain), [&](std::size_t task, std::size_t worker) {
      body(task * grain, std::min(count, (task + 1) * grain), worker);
    });
  }

  /// Throws if the call has been cancelled. Runs between tasks; a long task calls it too.
  void checkpoint(std::size_t worker);

 private:
  using Task = std::function<void(std::size_t, std::size_t)>;
  class Helpers;

  void share(std::size_t tasks, const Task& body);

  IeeeArithmetic arithmetic_;
  const Execution* execution_ = nullptr;
  Team* outer_ = nullptr;
  std::size_t outer_worker_ = 0;
  std::size_t useful_threads_ = 1;
  mutable std::size_t size_ = 0;  // until it is asked for
  std::chrono::steady_clock::time_point next_poll_{};
  std::unique_ptr<Helpers> helpers_;
};

/// Calls checkpoint() every few milliseconds' worth of work, for steps too short to read a clock
/// in.
class WorkMeter {
 public:
  WorkMeter(Team& team, std::size_t worker) : team_(team), worker_(worker) {}

  /// A unit is about ten nanoseconds.
  void add(std::size_t units) {
    if ((unchecked_ += units) < std::size_t{1} << 20U) return;
    unchecked_ = 0;
    team_.checkpoint(worker_);
  }

 private:
  Team& team_;
  std::size_t worker_;
  std::size_t unchecked_ = 0;
};

}  // namespace entrospan::detail
