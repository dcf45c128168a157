#include "detect/window_loop.hpp"

#include <utility>

namespace entrospan::detail {
namespace {

constexpr std::size_t kValuesPerTask = 8192;  // some tenths of a millisecond

}  // namespace

WindowLoop::WindowLoop(const Design& design)
    : design_(design), neighbourhood_square_(design.trim > 0 ? neighbourhood_square(design) : 0) {}

void WindowLoop::span(WindowsView windows, Workspace& space, Team& team) const {
  const std::size_t kept = design_.kept();
  if (kept < windows.n) {
    double* densest = space.densest.reserve(batch_size() * kept * windows.d);
    for (std::size_t i = 0; i < windows.count; ++i) {
      space.trimmer.keep_densest(windows[i], neighbourhood_square_, kept,
                                 densest + i * kept * windows.d, team);
    }
    windows = {densest, windows.count, kept, windows.d};
  }
  space.solver.squared_lengths(windows, space.squares.data(), team);
}

std::size_t WindowLoop::batch_size() const {
  return design_.window * design_.d <= kValuesPerTask ? kPrimBatch : 1;
}

std::size_t WindowLoop::windows_per_task() const {
  const std::size_t batch_values = batch_size() * design_.window * design_.d;
  return batch_size() * divide_rounding_up(kValuesPerTask, batch_values);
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
