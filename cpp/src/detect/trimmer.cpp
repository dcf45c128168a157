#include "detect/trimmer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/kernels.hpp"
#include "support/random.hpp"

namespace entrospan::detail {
namespace {

/// In a longer window only an even selection of the points is counted, so the cost stays linear.
constexpr std::size_t kMostCounted = 1024;
constexpr std::size_t kPointsPerTask = 1024;
constexpr std::size_t kWidestVector = 8;

std::size_t counted_of(std::size_t n) { return std::min(n, kMostCounted); }

}  // namespace

// A ball holds about 2 sqrt(m) of the m counted points: with weights that fall to 0 at its rim,
// they are worth about sqrt(m).
double neighbourhood_square(const Design& design) {
  constexpr std::size_t kPairs = 4096;
  Random random(0, design.d);
  std::vector<double> squares(kPairs);
  for (double& square : squares) {
    for (std::size_t j = 0; j < design.d; ++j) {
      const double start = random.uniform();
      const double gap = start - random.uniform();
      square += gap * gap;
    }
  }
  const double share = 2 / (2 + std::sqrt(static_cast<double>(counted_of(design.window))));
  const auto nth = squares.begin() + static_cast<std::ptrdiff_t>(share * kPairs);
  std::nth_element(squares.begin(), nth, squares.end());
  return *nth;
}

void Trimmer::keep_densest(PointView window, double square_radius, std::size_t kept,
                           double* densest, Team& team) {
  const std::size_t n = window.n;
  const std::size_t d = window.d;
  const std::size_t stride = divide_rounding_up(n, kWidestVector) * kWidestVector;
  columns_.resize(d * stride);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < d; ++j) columns_[j * stride + i] = window.data[i * d + j];
  }
  const std::size_t counted = counted_of(n);
  counted_.resize(counted * d);
  for (std::size_t i = 0; i < counted; ++i) {
    std::copy_n(window.data + i * n / counted * d, d, &counted_[i * d]);
  }
  crowding_.resize(stride);
  team.run_ranges(n, kPointsPerTask, [&](std::size_t begin, std::size_t end, std::size_t) {
    kernels().weigh_neighbours(&columns_[begin], stride, end - begin, {counted_.data(), counted, d},
                               square_radius, &crowding_[begin]);
  });

  ranked_.assign(crowding_.data(), crowding_.data() + n);
  const auto last_kept = ranked_.begin() + static_cast<std::ptrdiff_t>(kept - 1);
  std::nth_element(ranked_.begin(), last_kept, ranked_.end(), std::greater<>());
  std::ptrdiff_t ties_kept = std::count(ranked_.begin(), last_kept + 1, *last_kept);
  for (std::size_t i = 0; i < n; ++i) {
    if (crowding_[i] > *last_kept || (crowding_[i] == *last_kept && ties_kept-- > 0)) {
      densest = std::copy_n(window.data + i * d, d, densest);
    }
  }
}

}  // namespace entrospan::detail
