// One pass over a window on the cube: every sum that the components need, apart from the tree's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "detect/scan_kernels.hpp"
#include "entrospan/points.hpp"
#include "support/buffer.hpp"

namespace entrospan::detail {

inline constexpr std::size_t kBands = 64;

/// Neyman's smooth test sums the cosine basis over a column, or its products over two. A column is
/// tested on the terms that its mean and variance do not already cover.
inline constexpr std::size_t kFirstColumnTerm = 3;
inline constexpr std::size_t kColumnTerms = kCosines - kFirstColumnTerm + 1;
inline constexpr std::size_t kTermsPerSide = 4;
inline constexpr std::size_t kPairTerms = kTermsPerSide * kTermsPerSide;

struct ColumnSums {
  double scores = 0;
  double squares = 0;
  double least_tail = 0.5;                   ///< the least distance to a face of the cube
  std::array<std::int32_t, kBands> bands{};  ///< a histogram
};

/// The cosines are orthonormal on the cube, so on uniform points each of their sums has mean 0 and
/// variance n. Pairs of columns are in the order of for_each_pair.
struct Summary {
  std::size_t n = 0;
  std::vector<ColumnSums> columns;
  std::vector<double> products;      ///< of the normal scores of every pair
  std::vector<double> column_terms;  ///< kColumnTerms for each column
  std::vector<double> pair_terms;    ///< kPairTerms for each of the first pairs
  PerKernel root_counts{};           ///< the square root of each scan kernel's count
};

/// Calls visit(pair, first, second) for the first `count` pairs of d columns, neighbours first.
template <class Visit>
void for_each_pair(std::size_t d, std::size_t count, const Visit& visit) {
  for (std::size_t gap = 1, pair = 0; pair < count; ++gap) {
    for (std::size_t j = gap; j < d; ++j) visit(pair++, j - gap, j);
  }
}

/// How many pairs of d columns have smooth-test terms.
std::size_t smooth_pairs(std::size_t d);

class Summariser {
 public:
  /// The points must lie in the cube. The result is valid until the next call.
  const Summary& summarise(PointView points, const ScanKernels& scan);

 private:
  void clear(PointView points);
  void add_column(PointView block, std::size_t column);
  void add_pairs(PointView block);

  /// Row 0 holds a column's normal scores, and row k its cosine k.
  [[nodiscard]] float* row(std::size_t column, std::size_t k) const {
    return expanded_.data() + column * kExpandedSize + k * kBlockPoints;
  }

  Summary summary_;
  Buffer<float> expanded_;
};

}  // namespace entrospan::detail
