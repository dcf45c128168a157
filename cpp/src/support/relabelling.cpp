#include "support/relabelling.hpp"

namespace entrospan::detail {
namespace {

constexpr unsigned kChanceDigits = 7;

/// Bits that are set with chance numerator / 2^kChanceDigits, built from its lowest digit up.
std::uint64_t biased_bits(std::size_t numerator, Random& random) {
  std::uint64_t bits = 0;
  for (unsigned digit = 0; digit < kChanceDigits; ++digit) {
    if ((numerator >> digit & 1U) != 0) {
      bits |= random.next();
    } else if (bits != 0) {
      bits &= random.next();
    }
  }
  return bits;
}

}  // namespace

// Independent marks come close to the count, and flips at random points make it exact. Neither
// step favours any point, so every subset is equally likely.
void draw_marks(std::size_t marked, Random& random, Marks& marks) {
  const std::size_t numerator = (marked << kChanceDigits) / marks.size();
  for (std::uint64_t& bits : marks) bits = biased_bits(numerator, random);
  const auto counts = count_bits(marks.size(), [&](std::size_t point) { return marks[point]; });
  for (std::size_t labelling = 0; labelling < kLabellings; ++labelling) {
    const std::uint64_t bit = std::uint64_t{1} << labelling;
    const bool too_many = counts[labelling] > marked;
    std::size_t flips = too_many ? counts[labelling] - marked : marked - counts[labelling];
    while (flips > 0) {
      std::uint64_t& bits = marks[random.below(marks.size())];
      const auto flipped = static_cast<std::uint64_t>(((bits & bit) != 0) == too_many);
      bits ^= flipped << labelling;
      flips -= flipped;
    }
  }
}

}  // namespace entrospan::detail
