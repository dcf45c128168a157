#include "emst/dense_source.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kGroupSize = 1024;

// The rounding allowance. Let x and y be two centred, scaled points after rounding to float32, let
// S = |x|^2 + |y|^2 and u = 2^-24. The kernel computes h(x) + h(y) - x.y, which with h = |.|^2 / 2
// would be half their squared distance. It can exceed half the true one by
//   2 u S        from rounding the coordinates: each point moves by at most u of its norm, which
//                changes |x - y|^2 by at most 2 |x - y| u (|x| + |y|) <= 4 u S;
//   u S / 2      from rounding the two values of h;
//   u S / 2      from rounding the products, where they are not fused;
//   (d + 1) u S  from the additions, since no partial sum exceeds S in magnitude.
// That is (d + 4) u S, and the terms in u^2 add under 1% for any d within the limit. So shrinking
// h by the factor below, which takes (1.05 d + 8) u S off the sum, leaves a lower bound.
double relative_allowance(std::size_t d) { return (2.1 * static_cast<double>(d) + 16) * 0x1p-24; }

// Underflow costs at most 2^-126 a step, even if the caller flushes subnormals to zero.
constexpr double kAbsoluteAllowance = 0x1p-100;

// The largest coordinate is scaled to about 2^40: no sum overflows, and a cloud keeps its precision
// beside a far outlier.
constexpr int kLargestExponent = 40;

}  // namespace

void DenseSource::attach(const KdTree& tree) {
  const Columns& points = view_.exact = tree.columns();
  const std::size_t n = view_.n = tree.size();
  const double* box = tree.view().boxes;
  double widest = 0x1p-460;
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    widest = std::max(widest, box[points.d + axis] - box[axis]);
  }
  scale_ = std::ldexp(1.0, kLargestExponent - std::ilogb(widest));
  view_.to_filter_units = scale_ * scale_ / 2;

  // The allowance grows with the distance from the centre, so outliers must not move that.
  centre_.reserve(points.d);
  std::array<double, 31> sample{};
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = points.values[axis * points.stride + (2 * i + 1) * n / (2 * sample.size())];
    }
    double* const middle = sample.data() + sample.size() / 2;
    std::nth_element(sample.data(), middle, sample.data() + sample.size());
    centre_[axis] = *middle;
  }
}

double DenseSource::allowance_near(Index point) const {
  double norm = 0;
  for (std::size_t axis = 0; axis < view_.exact.d; ++axis) {
    const double offset = view_.exact.values[axis * view_.exact.stride + point] - centre_[axis];
    norm += offset * offset;
  }
  return 2 * norm * relative_allowance(view_.exact.d) + kAbsoluteAllowance / view_.to_filter_units;
}

void DenseSource::fill_panels(Team& team) {
  const std::size_t d = view_.exact.d;
  const std::size_t panel_count = divide_rounding_up(view_.n, kPanelWidth);
  const std::size_t centre_places = divide_rounding_up(panel_count, kPanelWidth) * kPanelWidth;
  view_.first_centre = panel_count * kPanelWidth;
  view_.panels = panels_.reserve((view_.first_centre + centre_places) * d);
  view_.half_norms = half_norms_.reserve(view_.first_centre + centre_places);
  view_.ball_radii = ball_radii_.reserve(centre_places);
  scratch_.reserve(team.size() * kLeafSize * d);
  team.run_ranges(panel_count, kPanelWidth, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::fill_n(&panels_[(view_.first_centre + begin) * d], kPanelWidth * d, 0.0F);
    std::fill_n(&ball_radii_[begin], kPanelWidth, 0.0F);
    for (std::size_t panel = begin; panel < end; ++panel) fill_panel(panel);
    fill_norms(view_.first_centre + begin, end - begin);
  });
}

/// Unused places repeat the last point, which keeps them inside the panel's ball.
void DenseSource::fill_panel(std::size_t panel) {
  const Columns& points = view_.exact;
  const std::size_t first = panel * kPanelWidth;
  const std::size_t used = std::min(kPanelWidth, view_.n - first);
  const std::size_t place = panel % kPanelWidth;
  float* const ball_centre = &panels_[(view_.first_centre + panel - place) * points.d + place];
  std::array<double, kPanelWidth> squares{};
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    const double* from = points.values + axis * points.stride + first;
    float* to = &panels_[first * points.d + axis * kPanelWidth];
    const double origin = centre_[axis];
    for (std::size_t i = 0; i < used; ++i) to[i] = static_cast<float>((from[i] - origin) * scale_);
    std::fill(to + used, to + kPanelWidth, to[used - 1]);
    const float mean = std::reduce(to, to + kPanelWidth) / kPanelWidth;
    ball_centre[axis * kPanelWidth] = mean;
    for (std::size_t i = 0; i < kPanelWidth; ++i) {
      const double step = static_cast<double>(to[i]) - static_cast<double>(mean);
      squares[i] += step * step;
    }
  }
  // Rounding has moved each point by up to 2^-24 of its norm.
  const double radius = std::sqrt(*std::max_element(squares.begin(), squares.end()) / 2) +
                        0x1p-23 * std::sqrt(fill_norms(first, used));
  ball_radii_[panel] = static_cast<float>(radius * (1 + 0x1p-22) + std::sqrt(kAbsoluteAllowance));
}

/// For the panel that starts at `first`. Returns its greatest squared norm.
double DenseSource::fill_norms(std::size_t first, std::size_t used) {
  const std::size_t d = view_.exact.d;
  std::array<double, kPanelWidth> norms{};
  for (std::size_t axis = 0; axis < d; ++axis) {
    const float* values = &panels_[first * d + axis * kPanelWidth];
    for (std::size_t i = 0; i < kPanelWidth; ++i) {
      norms[i] += static_cast<double>(values[i]) * static_cast<double>(values[i]);
    }
  }
  const double shrink = 1 - relative_allowance(d);
  for (std::size_t i = 0; i < kPanelWidth; ++i) {
    half_norms_[first + i] = i < used
                                 ? static_cast<float>(norms[i] / 2 * shrink - kAbsoluteAllowance)
                                 : std::numeric_limits<float>::infinity();
  }
  return *std::max_element(norms.begin(), norms.end());
}

/// Each pair of blocks is compared once, for the lists of both. In round r, block b meets block
/// b XOR r: no two tasks share a block, the schedule does not depend on the threads, and blocks
/// that are close in tree order meet first, which tightens the lists early.
void DenseSource::compare_all_pairs(Team& team) {
  const std::size_t cached_points = std::clamp<std::size_t>((1U << 17U) / view_.exact.d, 64, 1024);
  std::size_t blocks = view_.n >= 1024 ? 8 : 1;
  while (blocks * cached_points < view_.n) blocks *= 2;
  const std::size_t panel_count = divide_rounding_up(view_.n, kPanelWidth);
  const auto block = [&](std::size_t number) {
    return Span{static_cast<Index>(number * panel_count / blocks * kPanelWidth),
                static_cast<Index>((number + 1) * panel_count / blocks * kPanelWidth)};
  };
  for (std::size_t round = 0; round < blocks; ++round) {
    team.run(blocks, [&](std::size_t first, std::size_t) {
      if (first > (first ^ round)) return;
      kernels().list_dense_neighbours(view_, block(first), block(first ^ round), keys_.data(),
                                      limits_.data());
    });
  }
}

void DenseSource::start_listing(Team& team) {
  fill_panels(team);
  const std::size_t padded = divide_rounding_up(view_.n, kPanelWidth) * kPanelWidth;
  std::fill_n(limits_.reserve(padded), padded, std::numeric_limits<float>::max());
  constexpr ListKey kEmpty = (ListKey{0x7F7FFFFF} << 32U) + kKeyBias;  // the greatest float32
  std::fill_n(keys_.reserve(view_.n * kListSize), view_.n * kListSize, kEmpty);
  compare_all_pairs(team);
}

std::size_t DenseSource::list(std::size_t /*group*/, Span span, LeafLists& lists,
                              std::size_t /*worker*/) {
  for (std::size_t q = 0; q < kLeafSize; ++q) {
    const ListKey* keys = &keys_[std::min<std::size_t>(span.begin + q, span.end - 1) * kListSize];
    for (std::size_t rank = 0; rank < kListSize; ++rank) {
      lists.neighbours[rank][q] = static_cast<Index>(keys[rank]);
    }
  }
  for (Index point = span.begin; point < span.end; ++point) {
    lists.radii[point - span.begin] = static_cast<double>(limits_[point]) / view_.to_filter_units;
  }
  return size_of(span);
}

std::size_t DenseSource::group_count() const { return divide_rounding_up(view_.n, kGroupSize); }

Span DenseSource::group(std::size_t number) const {
  return {static_cast<Index>(number * kGroupSize),
          static_cast<Index>(std::min(view_.n, (number + 1) * kGroupSize))};
}

void DenseSource::start_round(const Index* components, Team& /*team*/) { components_ = components; }

void DenseSource::search(std::size_t /*group*/, Queries& queries, std::size_t worker) {
  kernels().search_dense(view_, components_, &scratch_[worker * kLeafSize * view_.exact.d],
                         queries);
}

}  // namespace entrospan::detail
