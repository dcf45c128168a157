#include "emst/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace entrospan::detail {
namespace {

constexpr std::size_t kInsertionLimit = 24;
constexpr unsigned kCachedBits = 12;    // buckets for items that fit in the cache
constexpr unsigned kStreamedBits = 10;  // and for items that do not
constexpr std::size_t kCachedLimit = std::size_t{1} << 15U;

double number_of(const SquaredEdge& edge) { return edge.square; }
double number_of(const KeyedRow& row) { return row.key; }

/// An integer with the same order as the number.
template <class Item>
std::uint64_t key_of(const Item& item) {
  const double number = number_of(item);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return bits ^ ((0 - (bits >> 63U)) | std::uint64_t{1} << 63U);
}

struct KeyRange {
  std::uint64_t low = ~std::uint64_t{0};
  std::uint64_t high = 0;

  void include(std::uint64_t key) {
    low = std::min(low, key);
    high = std::max(high, key);
  }
};

template <class Item>
KeyRange range_of(const Item* items, std::size_t count, std::size_t step = 1) {
  KeyRange range;
  for (std::size_t i = 0; i < count; i += step) range.include(key_of(items[i]));
  return range;
}

unsigned bit_width(std::uint64_t value) {
  for (unsigned shift = 1; shift < 64; shift *= 2) value |= value >> shift;
  return static_cast<unsigned>(std::bitset<64>(value).count());
}

/// Up to 2^bits equal buckets over a range of keys. Keys outside it go to the end buckets.
class Buckets {
 public:
  Buckets(KeyRange range, unsigned bits)
      : range_(range), shift_(std::max(bit_width(range.high - range.low), bits) - bits) {}

  [[nodiscard]] std::size_t count() const { return ((range_.high - range_.low) >> shift_) + 1; }
  template <class Item>
  [[nodiscard]] std::size_t of(const Item& item) const {
    return (std::min(std::max(key_of(item), range_.low), range_.high) - range_.low) >> shift_;
  }

  template <class Item>
  void tally(const Item* items, std::size_t size, Index* counts) const {
    std::fill_n(counts, count(), 0);
    for (std::size_t i = 0; i < size; ++i) ++counts[of(items[i])];
  }

  /// Moves each bucket's cursor from its start to its end.
  template <class Item>
  void scatter(const Item* items, std::size_t size, Index* cursors, Item* to) const {
    for (std::size_t i = 0; i < size; ++i) to[cursors[of(items[i])]++] = items[i];
  }

 private:
  KeyRange range_;
  unsigned shift_;
};

/// `from` and `to` may be the same array.
template <class Item>
void insertion_sort(const Item* from, Item* to, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const Item item = from[i];
    std::size_t place = i;
    for (; place > 0 && number_of(item) < number_of(to[place - 1]); --place)
      to[place] = to[place - 1];
    to[place] = item;
  }
}

/// With more buckets than items, most items land alone, and one insertion pass mends the rest.
template <class Item>
void sort_in_place(Item* items, Item* spare, std::size_t count) {
  if (count <= kInsertionLimit) return insertion_sort(items, items, count);
  const KeyRange range = range_of(items, count);
  if (range.low == range.high) return;
  const Buckets buckets(range, std::min(bit_width(count) + 2, kCachedBits));
  std::array<Index, 1U << kCachedBits> cursors;
  buckets.tally(items, count, cursors.data());
  Index start = 0;
  Index fullest = 0;
  for (std::size_t bucket = 0; bucket < buckets.count(); ++bucket) {
    fullest = std::max(fullest, cursors[bucket]);
    start += std::exchange(cursors[bucket], start);
  }
  buckets.scatter(items, count, cursors.data(), spare);
  start = 0;
  for (std::size_t bucket = 0; fullest > kInsertionLimit && bucket < buckets.count(); ++bucket) {
    const Index size = cursors[bucket] - start;
    if (size > kInsertionLimit) sort_in_place(spare + start, items + start, size);
    start += size;
  }
  insertion_sort(spare, items, count);
}

}  // namespace

template <class Item>
Item* radix_sort(Item* items, Item* spare, std::size_t count, Team& team) {
  if (count <= kCachedLimit) {
    sort_in_place(items, spare, count);
    return items;
  }
  // One shared pass makes buckets that fit in the cache. A sample's range will do for them.
  const Buckets buckets(range_of(items, count, count / 128),
                        std::min(bit_width(count) - 9, kStreamedBits));
  const std::size_t grain = std::min(divide_rounding_up(count, team.size()), std::size_t{1} << 22U);
  std::vector<std::array<Index, 1U << kStreamedBits>> cursors(divide_rounding_up(count, grain));
  team.run_ranges(count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    buckets.tally(items + begin, end - begin, cursors[begin / grain].data());
  });
  Index start = 0;
  for (std::size_t bucket = 0; bucket < buckets.count(); ++bucket) {
    for (auto& part : cursors) start += std::exchange(part[bucket], start);
  }
  team.run_ranges(count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    buckets.scatter(items + begin, end - begin, cursors[begin / grain].data(), spare);
  });
  team.run(buckets.count(), [&](std::size_t bucket, std::size_t) {
    const Index begin = bucket == 0 ? 0 : cursors.back()[bucket - 1];
    sort_in_place(spare + begin, items + begin, cursors.back()[bucket] - begin);
  });
  return spare;
}

template SquaredEdge* radix_sort(SquaredEdge*, SquaredEdge*, std::size_t, Team&);
template KeyedRow* radix_sort(KeyedRow*, KeyedRow*, std::size_t, Team&);

}  // namespace entrospan::detail
