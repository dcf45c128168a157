#include "entrospan/sliding_windows.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "support/validation.hpp"

namespace entrospan {

SlidingWindows::SlidingWindows(std::size_t window, std::size_t d, std::size_t step,
                               std::size_t history)
    : window_(window), d_(d), step_(step == 0 ? window : step), history_(history) {
  detail::require_within_limits(window, d);
  detail::require_count("step", step_, 1, kMaxPoints);
}

SlidingWindows::SlidingWindows(std::size_t window, std::size_t d, std::size_t step,
                               std::uint64_t seen, const std::vector<double>& held,
                               std::size_t history)
    : SlidingWindows(window, d, step, history) {
  next_start_ = finished_by(seen) * step_;
  seen_ = seen;
  if (held.size() != kept() * d_) {
    throw std::invalid_argument("the held points do not match the stream's position");
  }
  held_ = held;
}

void SlidingWindows::require_valid(PointView chunk, bool allow_missing) const {
  if (chunk.n == 0) return;
  detail::require_shape(chunk);
  if (chunk.d != d_) {
    throw std::invalid_argument("the stream has " + std::to_string(d_) +
                                " column(s), but the chunk has " + std::to_string(chunk.d));
  }
  detail::require_finite(chunk, "the chunk", allow_missing);
}

std::size_t SlidingWindows::finished_by(std::size_t points) const {
  const std::uint64_t end = seen_ + points;
  return end < stop(0) ? 0 : (end - stop(0)) / step_ + 1;
}

std::size_t SlidingWindows::kept() const {
  return seen_ - std::min(seen_, next_start_ - std::min<std::uint64_t>(next_start_, history_));
}

void SlidingWindows::copy_window(PointView chunk, std::size_t index, double* window,
                                 std::size_t before) const {
  const std::uint64_t end = stop(index);
  const std::size_t known = std::min<std::uint64_t>(window_ + before, end);
  const std::size_t in_chunk = std::min<std::uint64_t>(known, end - seen_);
  window = std::fill_n(window, (window_ + before - known) * d_,
                       std::numeric_limits<double>::quiet_NaN());
  window = std::copy(held_.end() - static_cast<std::ptrdiff_t>((known - in_chunk) * d_),
                     held_.end(), window);
  std::copy_n(chunk.data + (end - seen_ - in_chunk) * d_, in_chunk * d_, window);
}

void SlidingWindows::advance(PointView chunk) {
  held_.reserve((window_ + history_) * d_);  // the one step that can fail
  next_start_ += finished_by(chunk.n) * step_;
  seen_ += chunk.n;
  const std::size_t added = std::min(kept(), chunk.n);
  held_.erase(held_.begin(), held_.end() - static_cast<std::ptrdiff_t>((kept() - added) * d_));
  held_.insert(held_.end(), chunk.data + (chunk.n - added) * d_, chunk.data + chunk.n * d_);
}

void SlidingWindows::retreat(std::size_t points) {
  seen_ -= points;
  held_.resize(kept() * d_);
}

void SlidingWindows::reset() {
  seen_ = 0;
  next_start_ = 0;
  held_.clear();
}

}  // namespace entrospan
