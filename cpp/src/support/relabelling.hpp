// Random relabellings of a tree's points, 64 at a time: one in each bit of a word.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/random.hpp"

namespace entrospan::detail {

inline constexpr std::size_t kLabellings = 64;

/// For each point, the labellings that mark it.
using Marks = std::vector<std::uint64_t>;
using CountPerLabelling = std::array<std::size_t, kLabellings>;

/// For each bit position, how many of word(0) ... word(count - 1) have it set.
template <class Word>
CountPerLabelling count_bits(std::size_t count, const Word& word) {
  constexpr std::uint64_t kLowBitOfEachByte = 0x0101010101010101;
  constexpr std::size_t kFullByte = 255;
  CountPerLabelling totals{};
  for (std::size_t i = 0; i < count;) {
    // Byte b of tallies[k] counts bit 8 b + k.
    std::array<std::uint64_t, 8> tallies{};
    for (std::size_t added = 0; added < kFullByte && i < count; ++added, ++i) {
      const std::uint64_t bits = word(i);
      for (std::size_t k = 0; k < 8; ++k) tallies[k] += bits >> k & kLowBitOfEachByte;
    }
    for (std::size_t bit = 0; bit < kLabellings; ++bit) {
      totals[bit] += tallies[bit % 8] >> (bit / 8 * 8) & kFullByte;
    }
  }
  return totals;
}

/// In each labelling, marks a uniformly random subset of `marked` points: half of them at most.
void draw_marks(std::size_t marked, Random& random, Marks& marks);

}  // namespace entrospan::detail
