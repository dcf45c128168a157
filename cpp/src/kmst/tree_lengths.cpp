// The lengths of many trees at once.
#include <vector>

#include "emst/extreme_scales.hpp"
#include "emst/solver.hpp"
#include "entrospan/kmst.hpp"
#include "kernels/kernels.hpp"
#include "kmst/pruning.hpp"
#include "support/batches.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

/// One thread's means of measuring windows.
class LengthMeter {
 public:
  void measure(WindowsView windows, std::size_t k, const KmstOptions& options, double* lengths,
               Team& team) {
    const std::size_t n = windows.n;
    const Range magnitudes = kernels().magnitude_range(windows.data, windows.count * n * windows.d);
    if (k < n || n >= kSharedWindow || !is_ordinary_scale(magnitudes)) {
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
  require_finite(windows);

  std::vector<double> lengths(windows.count);
  const Pool<LengthMeter> meters;
  for_each_range(windows.count, windows.n, windows.d, useful_threads(windows[0]), execution,
                 [&](std::size_t begin, std::size_t end, Team& team) {
                   const WindowsView some{windows[begin].data, end - begin, windows.n, windows.d};
                   meters.lend([&](LengthMeter& meter) {
                     meter.measure(some, kept, options, &lengths[begin], team);
                   });
                 });
  return lengths;
}

}  // namespace entrospan
