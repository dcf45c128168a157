#include "detect/window_loop.hpp"

#include <utility>

#include "kmst/cells.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kValuesPerTask = 8192;  // some tenths of a millisecond

}  // namespace

void WindowLoop::span(WindowsView windows, Workspace& space, Team& team) const {
  const std::size_t kept = design_.kept();
  if (kept == windows.n) {
    space.solver.squared_lengths(windows, space.squares.data(), team);
    return;
  }
  for (std::size_t i = 0; i < windows.count; ++i) {
    const auto densest = gather_rows(windows[i], densest_rows(windows[i], kept, team));
    space.solver.squared_lengths({densest.data(), 1, kept, windows.d},
                                 space.squares.data() + i * (kept - 1), team);
  }
}

std::size_t WindowLoop::batch_size() const {
  return design_.window * design_.d <= kValuesPerTask ? kPrimBatch : 1;
}

std::size_t WindowLoop::windows_per_task() const {
  const std::size_t batch_values = batch_size() * design_.window * design_.d;
  return batch_size() * divide_rounding_up(kValuesPerTask, batch_values);
}

std::size_t WindowLoop::useful_threads_for(std::size_t count) const {
  if (count == 1) return useful_threads({nullptr, design_.window, design_.d});
  return std::max<std::size_t>(1, count / windows_per_task());
}

std::unique_ptr<WindowLoop::Workspace> WindowLoop::borrow() const {
  const std::scoped_lock lock(idle_mutex_);
  if (idle_.empty()) return std::make_unique<Workspace>();
  std::unique_ptr<Workspace> space = std::move(idle_.back());
  idle_.pop_back();
  return space;
}

void WindowLoop::give_back(std::unique_ptr<Workspace> space) const {
  const std::scoped_lock lock(idle_mutex_);
  idle_.push_back(std::move(space));
}

}  // namespace entrospan::detail
