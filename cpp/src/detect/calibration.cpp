// Long windows are costly to simulate, and need not be. Every component but the tree's has nearly
// its limiting law at kLongestRanked points, and the tree's are close to normal there. So the ranks
// come from windows of that size, and trees of the full size give only a mean and a deviation.
#include "detect/calibration.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "detect/null.hpp"
#include "kernels/kernels.hpp"
#include "support/random.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

constexpr std::size_t kLongestRanked = 384;  // see the `rates` table of bench/detection.py

/// The share of edges that count as short, and how many edges are drawn to find them.
constexpr std::size_t kEdgesPerShortEdge = 16;
constexpr std::size_t kPilotEdges = 16384;

/// How many windows each stage simulates.
struct Effort {
  std::size_t fitted;    ///< for the components' tails
  std::size_t ranked;    ///< for the p-values
  bool ranks_fitted;     ///< the fitted windows count among the ranked ones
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
  const bool one_test = purpose != Purpose::kManyWindows;
  Effort effort{};
  effort.ranked = one_test ? windows_for(5'000'000, ranked, 199, 9999)
                           : std::max<std::size_t>(whole(200 / rate), 9999);
  // Among thousands of windows, one that helped to fit a tail ranks as a new one would.
  effort.ranks_fitted = !one_test;
  effort.fitted = one_test ? std::max<std::size_t>(effort.ranked / 4, 50)
                           : std::min<std::size_t>(effort.ranked, 20'000);
  if (purpose == Purpose::kTailsOnly) effort.ranked = 2;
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

/// Draws new windows from one null, and reports its progress.
class Simulation {
 public:
  /// Without a sample the windows are uniform.
  Simulation(const std::optional<PointView>& sample, const Transform& transform,
             const DetectorOptions& options, const Execution& execution, std::size_t planned_points)
      : sample_(sample), transform_(transform), seeds_(options.seed, 0), execution_(execution) {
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
    const auto run = [&](const WindowSource& source) {
      WindowLoop(design, false)
          .run(source, count, transform_, false, execution_, [&](const SpannedWindow& window) {
            results[window.index] = measure(window);
            points_done_.fetch_add(design.window, std::memory_order_relaxed);
          });
    };
    if (sample_) {
      run(SubsetWindows(*sample_, design.window, seeds_.next()));
    } else {
      run(UniformWindows(design.window * design.d, seeds_.next()));
    }
    return results;
  }

 private:
  std::optional<PointView> sample_;
  const Transform& transform_;
  Random seeds_;
  Execution execution_;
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

std::vector<Findings> measure_new(const Omnibus& omnibus, std::size_t count, bool tree_only,
                                  Simulation& simulation) {
  return simulation.draw(omnibus.design, count, [&](const SpannedWindow& window) {
    return omnibus.measure(window, tree_only);
  });
}

PerComponent<PearsonTail> fit_tails(const std::vector<Findings>& windows) {
  PerComponent<PearsonTail> tails;
  std::vector<double> values(windows.size());
  for (std::size_t k = 0; k < kComponentCount; ++k) {
    std::transform(windows.begin(), windows.end(), values.begin(),
                   [k](const Findings& findings) { return findings[k].value; });
    tails[k] = PearsonTail::fit(values);
  }
  return tails;
}

void extend_to(const Design& full, Omnibus& omnibus, std::size_t count, Simulation& simulation) {
  // The skewness of a sum falls with the root of its length, and is too noisy to measure anew.
  const double shrinkage =
      std::sqrt(static_cast<double>(omnibus.design.window) / static_cast<double>(full.window));
  omnibus.design = full;
  omnibus.short_square = find_short_square(full, simulation);
  const PerComponent<PearsonTail> measured =
      fit_tails(measure_new(omnibus, count, true, simulation));
  // Few trees may by chance look too alike. Among many components, caution costs little.
  const double caution =
      full.statistic == Statistic::kOmnibus ? 1 + 1 / std::sqrt(static_cast<double>(count)) : 1;
  for (std::size_t k = 0; k < kComponentCount; ++k) {
    if (!kComponents[k].uses_tree) continue;
    PearsonTail& tail = omnibus.tails[k];
    tail = {measured[k].mean, caution * measured[k].deviation, shrinkage * tail.skewness};
  }
}

/// Takes an omnibus of the ranked size to a calibration of the full size.
Calibration simulate(Omnibus omnibus, const Design& full, const std::optional<PointView>& sample,
                     const Transform& transform, const DetectorOptions& options, Purpose purpose,
                     const Execution& execution) {
  const Design ranked = omnibus.design;
  const Effort effort = effort_for(full, ranked, options.false_alarm_rate, purpose);
  const std::size_t reused = effort.ranks_fitted ? effort.fitted : 0;
  const std::size_t points =
      (effort.fitted + effort.ranked - reused) * ranked.window + effort.measured * full.window;
  Simulation simulation(sample, transform, options, execution, points);
  omnibus.short_square = find_short_square(ranked, simulation);
  const std::vector<Findings> fitted = measure_new(omnibus, effort.fitted, false, simulation);
  omnibus.tails = fit_tails(fitted);
  std::vector<double> combined = simulation.draw(
      ranked, effort.ranked - reused,
      [&](const SpannedWindow& window) { return omnibus.combine(omnibus.measure(window)); });
  for (std::size_t i = 0; i < reused; ++i) combined.push_back(omnibus.combine(fitted[i]));
  Table tail = monte_carlo_tail(std::move(combined));
  if (effort.measured > 0) extend_to(full, omnibus, effort.measured, simulation);
  return {std::move(omnibus), std::move(tail)};
}

}  // namespace

Calibration calibrate(std::size_t window, std::size_t d, const DetectorOptions& options,
                      Purpose purpose, const Execution& execution) {
  const Design full = checked_design(window, d, options);
  Design ranked = full;
  ranked.window = std::min(full.window, whole(kLongestRanked / (1 - full.trim)));
  return simulate(Omnibus(ranked), full, std::nullopt, {}, options, purpose, execution);
}

// A sample may be far from uniform, and then no limiting law can be counted on.
Calibration calibrate(std::size_t window, PointView sample, Transform transform,
                      const DetectorOptions& options, Purpose purpose, const Execution& execution) {
  const Design design = checked_design(window, sample.d, options);
  const std::size_t least =
      purpose == Purpose::kOneTest ? window : least_sample_size(window, options.false_alarm_rate);
  if (sample.n < least) {
    throw std::invalid_argument("the sample has " + std::to_string(sample.n) +
                                " points, but this window and false-alarm rate need " +
                                std::to_string(least));
  }
  transform.prepare(sample.d);
  require(transform.past() == 0, "subsets of a sample have no past");
  Omnibus omnibus(design);
  {
    const IeeeArithmetic arithmetic;
    std::vector<double> cube(sample.n * sample.d);
    Transformer().apply(transform, sample, 0, cube.data());
    require(kernels().inside_unit_interval(cube.data(), cube.size()),
            "the transform does not take the sample to the unit cube");
    omnibus.baseline = Baseline::of_sample(
        Summariser().summarise({cube.data(), sample.n, sample.d}, omnibus.scan));
  }
  return simulate(std::move(omnibus), design, sample, transform, options, purpose, execution);
}

Measurements measure_stretches(const Omnibus& omnibus, Transform transform, PointView recording,
                               const std::vector<Row>& starts, const Execution& execution) {
  const Design& design = omnibus.design;
  require(recording.d == design.d && recording.n >= design.window, "the recording does not fit");
  for (const Row start : starts) {
    require_count("a start", static_cast<std::size_t>(start), 0, recording.n - design.window);
  }
  transform.prepare(design.d);
  Measurements found{std::vector<double>(starts.size()),
                     std::vector<ColumnStatistics>(starts.size() * design.d)};
  WindowLoop(design, false)
      .run(StretchWindows(recording, design.window, starts.data()), starts.size(), transform, true,
           execution, [&](const SpannedWindow& window) {
             found.combined[window.index] = omnibus.combine(omnibus.measure(window));
             std::copy_n(window.columns, design.d, &found.columns[window.index * design.d]);
           });
  return found;
}

}  // namespace detail

// A sample of m windows' worth misplaces each component's mean by 1 / sqrt(m) deviations, which
// moves the rate by a factor that grows with the root of ln(1 / rate) / m.
std::size_t least_sample_size(std::size_t window, double false_alarm_rate) {
  detail::require_rate(false_alarm_rate);
  return window * detail::whole(16 * std::max(1.0, -std::log(false_alarm_rate)));
}

}  // namespace entrospan
