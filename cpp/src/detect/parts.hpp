// The parts of the omnibus statistic. Each grows with one kind of change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "detect/summary.hpp"
#include "entrospan/detector.hpp"

namespace entrospan::detail {

enum Part : std::uint8_t {
  kJointShift,
  kColumnShift,
  kJointSpread,
  kColumnSpread,
  kFarPoint,
  kJointCorrelation,
  kPairCorrelation,
  kFullBand,
  kEmptyBand,
  kFullProbe,
  kEmptyProbe,
  kUnevenProbes,
  kColumnShape,
  kPairShape,
  kShortTree,
  kShortEdges,
  kPartCount,
};

using Parts = std::array<double, kPartCount>;

struct PartRole {
  double weight;  ///< its share of the false alarms, in per cent
  Cause cause;    ///< parts with a cause other than kStructure are on the scale of a deviance
};

/// A shift gets half of the weight because it is the one change that the usual tests are nearly
/// optimal for. Elsewhere a part can afford a small share and still see more than they do.
inline constexpr std::array<PartRole, kPartCount> kRoles{{
    {33, Cause::kShift},
    {19, Cause::kShift},
    {4, Cause::kSpread},
    {3, Cause::kSpread},
    {0.5, Cause::kSpread},
    {2, Cause::kCorrelation},
    {1, Cause::kCorrelation},
    {1, Cause::kClump},
    {3, Cause::kHole},
    {3, Cause::kClump},
    {1, Cause::kHole},
    {7, Cause::kStructure},
    {9, Cause::kStructure},
    {8, Cause::kStructure},
    {2.5, Cause::kStructure},
    {3, Cause::kStructure},
}};

/// What one point of the reference adds on average to the sums of a Summary.
struct Baseline {
  std::vector<double> column_waves;  ///< both empty for uniform points, whose waves average 0
  std::vector<double> pair_waves;
  PerProbe probe_counts;

  static Baseline of_sample(const Summary& sample);
};

/// Fills every part but the tree's two.
void measure_parts(const Summary& window, const Baseline& baseline, Parts& parts);

}  // namespace entrospan::detail
