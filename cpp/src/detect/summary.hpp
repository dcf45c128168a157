// One pass over a window: every sum that the omnibus statistic needs, apart from the tree.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "detect/probes.hpp"
#include "entrospan/points.hpp"
#include "support/buffer.hpp"

namespace entrospan::detail {

inline constexpr std::size_t kBands = 64;

/// A column is tested on the waves that its mean and spread do not already cover.
inline constexpr std::size_t kFirstColumnWave = 3;
inline constexpr std::size_t kColumnWaves = kWaves - kFirstColumnWave + 1;
inline constexpr std::size_t kWavesPerSide = 4;
inline constexpr std::size_t kPairWaves = kWavesPerSide * kWavesPerSide;

struct ColumnSums {
  double scores = 0;
  double squares = 0;
  std::array<std::int32_t, kBands> bands{};  ///< a histogram
};

struct PairSum {
  std::size_t first;
  std::size_t second;
  double products;  ///< of the two columns' normal scores
};

/// Waves are orthonormal on the cube, so on uniform points each sum has mean 0 and variance n.
struct Summary {
  std::size_t n = 0;
  std::vector<ColumnSums> columns;
  std::vector<PairSum> pairs;
  std::vector<double> column_waves;  ///< kColumnWaves for each column
  std::vector<double> pair_waves;    ///< kPairWaves for each of the first pairs
  PerProbe probe_counts{};
  double least_tail = 0;  ///< the least distance to a face of the cube
};

class Summariser {
 public:
  /// The points must lie in the cube. The result is valid until the next call.
  const Summary& summarise(PointView points, const Probes& probes);

 private:
  void clear(PointView points);
  void add_column(PointView block, std::size_t column);
  void add_pairs(std::size_t count);

  /// Row 0 holds a column's normal scores, and row k its wave k.
  [[nodiscard]] float* row(std::size_t column, std::size_t k) const {
    return expanded_.data() + column * kExpandedSize + k * kBlockPoints;
  }

  Summary summary_;
  Buffer<float> expanded_;
};

}  // namespace entrospan::detail
