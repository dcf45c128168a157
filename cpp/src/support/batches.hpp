// Shares many windows between threads.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "entrospan/execution.hpp"
#include "kernels/layout.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Threads share each tree of so many points, so that memory does not grow with their number.
inline constexpr std::size_t kSharedWindow = std::size_t{1} << 17U;
inline constexpr std::size_t kValuesPerTask = 8192;  // some tenths of a millisecond

/// How many windows of so many values are best spanned together.
constexpr std::size_t batch_size(std::size_t values) {
  return values <= kValuesPerTask ? kPrimBatch : 1;
}

/// Calls body(begin, end, team) on ranges of `count` windows of n by d, in no set order. Either the
/// threads take ranges of their own, or up to `tree_threads` form the team that builds each tree.
template <class Body>
void for_each_range(std::size_t count, std::size_t n, std::size_t d, std::size_t tree_threads,
                    const Execution& execution, const Body& body) {
  if (count == 0) return;
  if (count == 1 || (n >= kSharedWindow && tree_threads > 1)) {
    Team team(execution, tree_threads);
    body(std::size_t{0}, count, team);
    return;
  }
  const std::size_t batch = batch_size(n * d);
  const std::size_t grain = batch * divide_rounding_up(kValuesPerTask, batch * n * d);
  Team team(execution, count / grain);
  team.run_ranges(count, grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
    Team alone(team, worker);
    body(begin, end, alone);
  });
}

/// Working memory that outlives its user, for any number of threads at once.
template <class Workspace>
class Pool {
 public:
  /// Calls use(workspace) on an idle one, or else on a new one.
  template <class Use>
  void lend(const Use& use) const {
    std::unique_ptr<Workspace> space = take();
    use(*space);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(space));
  }

 private:
  std::unique_ptr<Workspace> take() const {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<Workspace>();
    std::unique_ptr<Workspace> space = std::move(idle_.back());
    idle_.pop_back();
    return space;
  }

  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace entrospan::detail
