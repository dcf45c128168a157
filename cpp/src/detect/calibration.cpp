// Long windows are costly to simulate, and need not be. Every part but the tree's has nearly its
// limiting law at kLongestRanked points, and the tree's are close to normal there. So the ranks
// come from windows of that size, and trees of the full size give only a mean and a deviation.
#include "detect/calibration.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "kernels/kernels.hpp"
#include "support/random.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

constexpr std::size_t kLongestRanked = 384;

/// The share of edges that count as short, and how many edges are drawn to find them.
constexpr std::size_t kEdgesPerShortEdge = 16;
constexpr std::size_t kPilotEdges = 16384;

/// How many windows each stage simulates.
struct Effort {
  std::size_t fitted;    ///< for the parts' tails
  std::size_t ranked;    ///< for the p-values
  std::size_t measured;  ///< at full size, if that is more than the ranked size
};

std::size_t whole(double count) { return static_cast<std::size_t>(std::ceil(count)); }

/// As many windows as hold so many points, within limits.
std::size_t windows_for(std::size_t points, const Design& design, std::size_t fewest,
                        std::size_t most) {
  return std::clamp(points / design.window, fewest, most);
}

// For many windows, each stage leaves an error of about 7% in the rate.
Effort effort_for(const Design& full, const Design& ranked, double rate, Purpose purpose) {
  const bool one_test = purpose == Purpose::kOneTest;
  Effort effort{};
  effort.ranked = one_test ? windows_for(5'000'000, ranked, 199, 9999)
                           : std::max<std::size_t>(whole(200 / rate), 9999);
  effort.fitted = std::clamp<std::size_t>(effort.ranked / 4, 50, 8192);
  if (full.window == ranked.window) return effort;
  if (full.statistic == Statistic::kOmnibus) {
    // The tree carries few of its false alarms.
    effort.measured = windows_for(one_test ? 2'000'000 : 8'000'000, full, 32, 1000);
  } else {
    effort.measured = one_test ? windows_for(5'000'000, full, 200, 4000)
                               : whole(200 * std::max(2.0, std::pow(std::log(rate), 2)));
  }
  return effort;
}

Design design_for_ranks(const Design& full, bool from_sample) {
  // A sample may be far from uniform, and then no limit can be counted on.
  if (from_sample) return full;
  Design ranked = full;
  ranked.window = std::min(full.window, whole(kLongestRanked / (1 - full.trim)));
  return ranked;
}

/// Draws without replacement (Floyd), since a point drawn twice would make an edge of length 0.
void draw_subset(PointView sample, std::size_t count, Random& random, double* points) {
  std::vector<bool> taken(sample.n);
  for (std::size_t last = sample.n - count; last < sample.n; ++last) {
    const std::size_t drawn = random.below(last + 1);
    const std::size_t row = taken[drawn] ? last : drawn;
    taken[row] = true;
    points = std::copy_n(sample.data + row * sample.d, sample.d, points);
  }
}

class Simulation {
 public:
  Simulation(const std::optional<PointView>& sample, const DetectorOptions& options,
             const Execution& execution, std::size_t planned_points)
      : sample_(sample), seed_(options.seed), execution_(execution) {
    if (!options.progress) return;
    execution_.poll = [this, &options, &execution, planned_points] {
      if (execution.poll) execution.poll();
      options.progress(
          std::min(1.0, static_cast<double>(points_done_) / static_cast<double>(planned_points)));
    };
  }

  /// Returns measure(window) for `count` new windows.
  template <class Measure>
  auto draw(const Design& design, std::size_t count, const Measure& measure) {
    std::vector<decltype(measure(std::declval<SpannedWindow>()))> results(count);
    const auto fetch = [&](std::size_t index, double* points) {
      Random random(seed_, windows_drawn_ + index);
      if (sample_) {
        draw_subset(*sample_, design.window, random, points);
      } else {
        std::generate_n(points, design.window * design.d, [&] { return random.uniform(); });
      }
    };
    WindowLoop(design).run(count, execution_, fetch,
                           [&](std::size_t index, const SpannedWindow& window) {
                             results[index] = measure(window);
                             points_done_.fetch_add(design.window, std::memory_order_relaxed);
                           });
    windows_drawn_ += count;
    return results;
  }

 private:
  std::optional<PointView> sample_;
  std::uint64_t seed_;
  Execution execution_;
  std::uint64_t windows_drawn_ = 0;
  std::atomic<std::size_t> points_done_{0};
};

double find_short_square(const Design& design, Simulation& simulation) {
  const auto trees = simulation.draw(
      design, divide_rounding_up(kPilotEdges, design.window), [](const SpannedWindow& window) {
        return std::vector<double>(window.squares, window.squares + window.edges);
      });
  std::vector<double> squares;
  for (const auto& tree : trees) squares.insert(squares.end(), tree.begin(), tree.end());
  const auto nth =
      squares.begin() + static_cast<std::ptrdiff_t>(squares.size() / kEdgesPerShortEdge);
  std::nth_element(squares.begin(), nth, squares.end());
  return std::max(*nth, 1e-100);  // a sample may be full of copies
}

FittedTail fit_tail(const std::vector<Parts>& windows, std::size_t part) {
  std::vector<double> values(windows.size());
  std::transform(windows.begin(), windows.end(), values.begin(),
                 [part](const Parts& parts) { return parts[part]; });
  return FittedTail::fit(values);
}

void fit_tails(WindowStatistic& statistic, std::size_t count, Simulation& simulation) {
  statistic.short_square = find_short_square(statistic.design, simulation);
  const auto windows = simulation.draw(statistic.design, count, [&](const SpannedWindow& window) {
    return statistic.all_parts(window);
  });
  for (std::size_t part = 0; part < kPartCount; ++part) {
    statistic.tails[part] = fit_tail(windows, part);
  }
}

void extend_to(const Design& full, WindowStatistic& statistic, std::size_t count,
               Simulation& simulation) {
  // The skewness of a sum falls with the root of its length, and is too noisy to measure anew.
  const double shrinkage =
      std::sqrt(static_cast<double>(statistic.design.window) / static_cast<double>(full.window));
  statistic.design = full;
  statistic.short_square = find_short_square(full, simulation);
  const auto windows = simulation.draw(
      full, count, [&](const SpannedWindow& window) { return statistic.tree_parts(window); });
  // Few trees may by chance look too alike. Among the omnibus's parts, caution costs little.
  const double caution =
      full.statistic == Statistic::kOmnibus ? 1 + 1 / std::sqrt(static_cast<double>(count)) : 1;
  for (const Part part : {kShortTree, kShortEdges}) {
    const FittedTail measured = fit_tail(windows, part);
    FittedTail& tail = statistic.tails[part];
    tail = {measured.mean, caution * measured.deviation, shrinkage * tail.skewness};
  }
}

void require_sample(PointView sample, std::size_t least) {
  if (sample.n < least) {
    throw std::invalid_argument("the sample has " + std::to_string(sample.n) +
                                " points, but this window and false-alarm rate need " +
                                std::to_string(least));
  }
  require_shape(sample);
  require_finite(sample, "the sample");
  if (!kernels().inside_unit_interval(sample.data, sample.n * sample.d)) {
    throw std::invalid_argument("the sample has a point outside the unit cube");
  }
}

}  // namespace

Calibration calibrate(std::size_t window, std::size_t d, const std::optional<PointView>& sample,
                      const DetectorOptions& options, Purpose purpose, const Execution& execution) {
  const Design full = checked_design(window, d, options);
  const Design ranked = design_for_ranks(full, sample.has_value());
  const double rate = options.false_alarm_rate;
  WindowStatistic statistic(ranked);
  if (sample) {
    require_sample(*sample,
                   purpose == Purpose::kOneTest ? window : least_sample_size(window, rate));
    statistic.baseline = Baseline::of_sample(Summariser().summarise(*sample, statistic.probes));
  }

  const Effort effort = effort_for(full, ranked, rate, purpose);
  Simulation simulation(sample, options, execution,
                        (effort.fitted + effort.ranked) * ranked.window + effort.measured * window);
  fit_tails(statistic, effort.fitted, simulation);
  RankTable ranks = RankTable::from_simulation(simulation.draw(
      ranked, effort.ranked,
      [&](const SpannedWindow& drawn) { return statistic.evidence(statistic.all_parts(drawn)); }));
  if (effort.measured > 0) extend_to(full, statistic, effort.measured, simulation);
  return {std::move(statistic), std::move(ranks), rate};
}

}  // namespace detail

// A sample of m windows' worth misplaces each part's mean by 1 / sqrt(m) deviations, which moves
// the rate by a factor that grows with the root of ln(1 / rate) / m.
std::size_t least_sample_size(std::size_t window, double false_alarm_rate) {
  detail::require_rate(false_alarm_rate);
  return window * detail::whole(16 * std::max(1.0, -std::log(false_alarm_rate)));
}

}  // namespace entrospan
