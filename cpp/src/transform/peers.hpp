// The spacing of heaps: values that are common because many others were rounded to them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace entrospan::detail {

// Chosen on the `rounding` table of bench/detection.py.
inline constexpr double kSameGap = 1.5;       // gaps within this factor are one step
inline constexpr std::size_t kMostPeers = 6;  // on each side
inline constexpr double kGridShare = 0.7;     // of the peers' rows, on a grid that counts

/// A gap that is about one step is shared out whole, so that neighbouring cells touch.
inline double reach_into(double gap, double step) {
  return (gap < kSameGap * step ? gap : step) / 2;
}

/// A heap and its nearest peers, in order.
struct Peers {
  std::array<double, 2 * kMostPeers + 1> values{};
  std::array<double, 2 * kMostPeers + 1> counts{};
  std::size_t first = kMostPeers;  ///< the heap itself is at kMostPeers
  std::size_t last = kMostPeers;

  [[nodiscard]] double gap(std::size_t at) const { return values[at + 1] - values[at]; }

  /// The step at a gap, where any gap may span empty cells but one of `run` in a row does not. This
  /// is a morphological opening, so it follows a step that changes, as at a power of ten. It is 0
  /// unless two gaps agree with it.
  [[nodiscard]] double local_step(std::size_t at, std::size_t run) const {
    run = std::min(run, last - first);
    double step = 0;
    for (std::size_t end = std::max(at + 1, first + run); end <= std::min(at + run, last); ++end) {
      double least = gap(at);
      for (std::size_t i = end - run; i < end; ++i) least = std::min(least, gap(i));
      step = std::max(step, least);
    }
    std::size_t alike = 0;
    for (std::size_t i = first; i < last; ++i) {
      alike += gap(i) < kSameGap * step && step < kSameGap * gap(i);
    }
    return alike >= 2 ? step : 0;
  }

  /// The widest step from the heap to a peer whose grid holds most of the peers' rows, or 0. It
  /// is not misled by a peer that is missing, or there by chance.
  [[nodiscard]] double even_step() const {
    const double own = values[kMostPeers];
    double total = 0;
    for (std::size_t i = first; i <= last; ++i) total += i == kMostPeers ? 0 : counts[i];
    double widest = 0;
    for (std::size_t peer = first; peer <= last; ++peer) {
      const double step = std::abs(values[peer] - own);
      if (step <= widest) continue;
      double rows = 0;
      std::size_t on_grid = 0;
      for (std::size_t i = first; i <= last; ++i) {
        const double steps = std::abs(values[i] - own) / step + 1e-3;
        const bool fits = steps >= 1 && steps < 100 && steps - static_cast<int>(steps) < 2e-3;
        rows += fits ? counts[i] : 0;
        on_grid += fits;
      }
      if (on_grid >= 2 && rows >= kGridShare * total) widest = step;
    }
    return widest;
  }
};

}  // namespace entrospan::detail
