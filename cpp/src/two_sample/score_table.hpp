// The inner loop of a permutation test whose statistics add up scores over one sample.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "entrospan/execution.hpp"
#include "two_sample/subsets.hpp"

namespace entrospan::detail {

/// Lines of scores, one for each unit. It judges each line's sum over a subset of the units by its
/// deviance: the square of its z-score among all subsets of that size, corrected for skewness.
class ScoreTable {
 public:
  /// A unit is a run of `unit_size` rows. A subset has from 1 to 1,024 of them, and not all.
  ScoreTable(std::size_t units, std::size_t unit_size, std::size_t subset_size);

  /// Appends `count` lines of one score for each row. `Score` is float or bool.
  template <class Score>
  void add(const Score* lines, std::size_t count);

  /// Writes three numbers for each subset: the largest deviance, their total, and their total with
  /// each line weighted by its variance.
  void read(const Subsets& subsets, float* readings, const Execution& execution) const;

  /// Each line's deviance for the first subset, with the sign of its z-score.
  [[nodiscard]] std::vector<float> signed_deviances(const Subsets& subsets) const;

  [[nodiscard]] std::size_t rows() const { return units_ * unit_size_; }

 private:
  static constexpr std::size_t kLanes = 32;
  template <class T>
  using Lanes = std::array<T, kLanes>;

  /// Up to kLanes lines side by side. The scores are whole numbers, so that equal sums tie exactly,
  /// and so small that no subset's sum overflows 16 bits.
  struct Tile {
    std::size_t lines;
    std::vector<Lanes<std::int16_t>> scores;
    Lanes<float> means, scales, skews, variances;

    [[nodiscard]] Lanes<float> signed_deviances(const Subsets& subsets, std::size_t subset) const;
  };

  [[nodiscard]] Tile quantised(const std::vector<Lanes<float>>& scores, std::size_t lines) const;

  std::size_t units_;
  std::size_t unit_size_;
  std::size_t subset_size_;
  std::vector<Tile> tiles_;
};

}  // namespace entrospan::detail
