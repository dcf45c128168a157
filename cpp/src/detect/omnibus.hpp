// From a window on the cube to one statistic: the weighted harmonic mean of its components'
// p-values. The length statistic is the case in which one component has all the weight.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "detect/components.hpp"
#include "detect/design.hpp"
#include "detect/null.hpp"
#include "detect/window_loop.hpp"

namespace entrospan::detail {

template <class T>
using PerComponent = std::array<T, kComponentCount>;
using Findings = PerComponent<Finding>;

struct Omnibus {
  /// Has the weights of the component table, and the baseline of uniform points.
  explicit Omnibus(const Design& measured);

  Design design;
  ScanKernels scan;
  Baseline baseline;
  /// The square of the length below which an edge counts as short.
  double short_square = 1;
  PerComponent<double> weights{};
  PerComponent<PearsonTail> tails{};

  /// Components with no weight, or that `tree_only` leaves out, find 0.
  [[nodiscard]] Findings measure(const SpannedWindow& window, bool tree_only = false) const;

  /// Minus the log of the harmonic-mean p-value.
  [[nodiscard]] double combine(const Findings& findings) const;

  /// The tree's length, as the length statistic reports it.
  [[nodiscard]] double length(const Findings& findings) const;

  /// The simplest account of the change, and the column behind it if a component names one.
  [[nodiscard]] std::pair<Cause, std::optional<std::size_t>> explain(
      const Findings& findings) const;

 private:
  [[nodiscard]] TreeSums tree_sums(const SpannedWindow& window) const;
};

}  // namespace entrospan::detail
