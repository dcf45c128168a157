// The component statistics of a window on the cube. Each grows with one kind of change.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "detect/summary.hpp"
#include "entrospan/detector.hpp"

namespace entrospan::detail {

/// What one point of the reference adds on average to the sums of a Summary.
struct Baseline {
  std::vector<double> column_terms;
  std::vector<double> pair_terms;
  PerKernel root_shares;

  static Baseline of_uniform(std::size_t d, const ScanKernels& scan);
  static Baseline of_sample(const Summary& sample);
};

/// Both grow as the tree gets shorter.
struct TreeSums {
  double shortness;    ///< minus the log of the length, or minus the sum of d ln(edge)
  double short_edges;  ///< how much of that comes from the shortest edges
};

/// All that a component may look at.
struct WindowSums {
  const Summary& summary;
  const Baseline& baseline;
  TreeSums tree;
};

struct Finding {
  double value;
  std::optional<std::size_t> column = std::nullopt;  ///< the one most behind it, if there is one
};

struct Component {
  const char* name;
  double weight;  ///< its share of the false alarms
  Cause cause;    ///< unless it is kStructure, the value is on the scale of a deviance
  bool uses_tree;
  Finding (*measure)(const WindowSums& window);
};

inline constexpr std::size_t kComponentCount = 16;
/// The place of the one component that the length statistic uses.
inline constexpr std::size_t kTreeLength = 0;

extern const std::array<Component, kComponentCount> kComponents;

}  // namespace entrospan::detail
