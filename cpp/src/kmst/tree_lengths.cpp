// The lengths of many trees at once.
#include <algorithm>
#include <cmath>
#include <string>

#include "emst/extreme_scales.hpp"
#include "emst/solver.hpp"
#include "entrospan/kmst.hpp"
#include "kernels/kernels.hpp"
#include "kmst/pruning.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

constexpr std::size_t kValuesPerTask = 8192;
constexpr std::size_t kSharedWindowSize = std::size_t{1} << 16U;  // threads share a larger window

/// One thread's means of measuring windows.
class alignas(64) LengthMeter {
 public:
  void measure(WindowsView windows, std::size_t k, const KmstOptions& options, double* lengths,
               Team& team) {
    const std::size_t n = windows.n;
    const Range magnitudes = kernels().magnitude_range(windows.data, windows.count * n * windows.d);
    if (k < n || n >= kSharedWindowSize || !is_ordinary_scale(magnitudes)) {
      for (std::size_t i = 0; i < windows.count; ++i) {
        lengths[i] = pruned_tree(windows[i], k, options, team).total_length(options.power);
      }
      return;
    }
    double* const squares = squares_.reserve(windows.count * n);
    solver_.squared_lengths(windows, squares, team);
    for (std::size_t i = 0; i < windows.count; ++i) {
      lengths[i] = kernels().power_sum(squares + i * (n - 1), n - 1, options.power / 2);
    }
  }

 private:
  Solver solver_;
  Buffer<double> squares_;
};

void require_finite_windows(WindowsView windows) {
  const std::size_t count = windows.count * windows.n * windows.d;
  if (std::isfinite(kernels().magnitude_range(windows.data, count).high)) return;
  for (std::size_t i = 0; i < windows.count; ++i) {
    require_finite(windows[i], "window " + std::to_string(i));
  }
}

}  // namespace
}  // namespace detail

std::vector<double> tree_lengths(WindowsView windows, std::optional<std::size_t> k,
                                 const KmstOptions& options, const Execution& execution) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  require_power(options.power);
  if (windows.count == 0) return {};
  require_shape(windows[0]);
  const std::size_t kept = k.value_or(windows.n);
  require_kept_count(static_cast<std::int64_t>(kept), windows.n);
  require_finite_windows(windows);

  std::vector<double> lengths(windows.count);
  if (windows.count == 1 || windows.n >= kSharedWindowSize) {
    Team team(execution, useful_threads(windows[0]));
    LengthMeter().measure(windows, kept, options, lengths.data(), team);
    return lengths;
  }
  const std::size_t fitting = std::max<std::size_t>(kValuesPerTask / (windows.n * windows.d), 1);
  const std::size_t grain = fitting > kPrimBatch ? fitting / kPrimBatch * kPrimBatch : fitting;
  Team team(execution, divide_rounding_up(windows.count, grain));
  std::vector<LengthMeter> meters(team.size());
  team.run_ranges(windows.count, grain,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    Team alone(team, worker);
                    const WindowsView some{windows[begin].data, end - begin, windows.n, windows.d};
                    meters[worker].measure(some, kept, options, &lengths[begin], alone);
                  });
  return lengths;
}

}  // namespace entrospan
