// Cuts a stream that arrives in chunks of any size into windows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "entrospan/points.hpp"

namespace entrospan {

/// Look at the windows that a chunk would finish, and then `advance` past it. Until then nothing
/// has changed, so a chunk that proves bad loses nothing.
class SlidingWindows {
 public:
  /// A step of 0 gives disjoint windows. It also keeps `history` points from before each window.
  SlidingWindows(std::size_t window, std::size_t d, std::size_t step, std::size_t history = 0);

  /// Resumes a stream, given its `seen()` and `held()`.
  SlidingWindows(std::size_t window, std::size_t d, std::size_t step, std::uint64_t seen,
                 const std::vector<double>& held, std::size_t history = 0);

  [[nodiscard]] std::size_t window() const { return window_; }
  [[nodiscard]] std::size_t d() const { return d_; }
  [[nodiscard]] std::size_t step() const { return step_; }
  [[nodiscard]] std::size_t history() const { return history_; }
  [[nodiscard]] std::uint64_t seen() const { return seen_; }
  /// The points that the next window and its history have so far.
  [[nodiscard]] const std::vector<double>& held() const { return held_; }

  /// Throws unless `chunk`, which may be empty, has d columns of finite values, or else NaN.
  void require_valid(PointView chunk, bool allow_missing = false) const;

  /// How many windows so many more points would finish.
  [[nodiscard]] std::size_t finished_by(std::size_t points) const;

  /// The points seen at the end of an unfinished window; `index` 0 is the next.
  [[nodiscard]] std::uint64_t stop(std::size_t index) const {
    return next_start_ + index * step_ + window_;
  }

  /// Writes one of the windows that `chunk` would finish, after so many points of its history.
  /// Those from before the stream began are NaN.
  void copy_window(PointView chunk, std::size_t index, double* window,
                   std::size_t before = 0) const;

  void advance(PointView chunk);

  /// Takes back the last `points`, which must have finished no window.
  void retreat(std::size_t points);

  void reset();

 private:
  /// How many points are held.
  [[nodiscard]] std::size_t kept() const;

  std::size_t window_;
  std::size_t d_;
  std::size_t step_;
  std::size_t history_;
  std::uint64_t seen_ = 0;
  std::uint64_t next_start_ = 0;
  std::vector<double> held_;
};

}  // namespace entrospan
