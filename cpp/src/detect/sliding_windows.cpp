#include "entrospan/sliding_windows.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "support/validation.hpp"

namespace entrospan {

SlidingWindows::SlidingWindows(std::size_t window, std::size_t d, std::size_t step)
    : window_(window), d_(d), step_(step == 0 ? window : step) {
  detail::require_within_limits(window, d);
  detail::require_count("step", step_, 1, kMaxPoints);
}

SlidingWindows::SlidingWindows(std::size_t window, std::size_t d, std::size_t step,
                               std::uint64_t seen, const std::vector<double>& held)
    : SlidingWindows(window, d, step) {
  next_start_ = finished_by(seen) * step_;
  seen_ = seen;
  if (held.size() != (seen_ - std::min(seen_, next_start_)) * d_) {
    throw std::invalid_argument("the held points do not match the stream's position");
  }
  held_ = held;
}

void SlidingWindows::require_valid(PointView chunk) const {
  if (chunk.n == 0) return;
  detail::require_shape(chunk);
  if (chunk.d != d_) {
    throw std::invalid_argument("the stream has " + std::to_string(d_) +
                                " column(s), but the chunk has " + std::to_string(chunk.d));
  }
  detail::require_finite(chunk, "the chunk");
}

std::size_t SlidingWindows::finished_by(std::size_t points) const {
  const std::uint64_t end = seen_ + points;
  return end < stop(0) ? 0 : (end - stop(0)) / step_ + 1;
}

void SlidingWindows::copy_window(PointView chunk, std::size_t index, double* window) const {
  const std::uint64_t end = stop(index);
  const std::uint64_t first_in_chunk = std::max<std::uint64_t>(end - window_, seen_);
  const std::size_t held_values = (window_ - (end - first_in_chunk)) * d_;
  std::copy_n(held_.data() + (held_.size() - held_values), held_values, window);
  std::copy(chunk.data + (first_in_chunk - seen_) * d_, chunk.data + (end - seen_) * d_,
            window + held_values);
}

void SlidingWindows::advance(PointView chunk) {
  held_.reserve(window_ * d_);  // the one step that can fail
  const std::uint64_t end = seen_ + chunk.n;
  const std::size_t passed = finished_by(chunk.n) * step_;
  const auto dropped = static_cast<std::ptrdiff_t>(std::min(held_.size(), passed * d_));
  held_.erase(held_.begin(), held_.begin() + dropped);
  next_start_ += passed;
  const std::uint64_t first_kept = std::clamp(next_start_, seen_, end);
  held_.insert(held_.end(), chunk.data + (first_kept - seen_) * d_, chunk.data + chunk.n * d_);
  seen_ = end;
}

void SlidingWindows::reset() {
  seen_ = 0;
  next_start_ = 0;
  held_.clear();
}

}  // namespace entrospan
