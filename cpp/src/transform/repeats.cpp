// Every row writes its number to a slot of a hash table, and then looks at who wrote there last. If
// that row has another value, it tries again under a new hash. So the table needs no clearing and
// no probing, and no branch depends on the data.
#include "transform/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace entrospan::detail {
namespace {

unsigned hash_bits(std::size_t n) {
  const std::size_t slots = std::max(n, std::min<std::size_t>(16 * n, 65536));
  unsigned bits = 4;
  while (std::size_t{1} << bits < slots) ++bits;
  return bits;
}

std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

}  // namespace

void Repeats::reserve(std::size_t n) {
  slots_.reserve(std::size_t{1} << hash_bits(n));
  values.reserve(n);
  owners.reserve(n);
  pending_.reserve(n);
}

std::size_t Repeats::count(const double* column, std::size_t n, std::size_t stride) {
  const unsigned shift = 64 - hash_bits(n);
  slots_.resize(std::max(slots_.size(), std::size_t{1} << hash_bits(n)));
  values.resize(n);
  owners.resize(n);
  pending_.resize(n);
  std::uint32_t* const slots = slots_.data();
  std::uint32_t* const pending = pending_.data();
  std::uint32_t* const owner_of = owners.data();
  double* const own = values.data();
  std::uint64_t multiplier = 0x9E3779B97F4A7C15;
  const auto claim = [&](std::uint32_t row) {
    const std::uint64_t key = bits_of(own[row]);
    slots[owner_of[row] = static_cast<std::uint32_t>((key ^ key >> 32U) * multiplier >> shift)] =
        row;
  };
  for (std::uint32_t row = 0; row < n; ++row) {
    own[row] = column[row * stride] + 0.0;  // -0 becomes 0
    claim(row);
  }
  std::size_t left = 0;
  std::size_t distinct = 0;
  const auto settle = [&](std::uint32_t row) {
    const std::uint32_t owner = owner_of[row] = slots[owner_of[row]];
    pending[left] = row;
    left += own[owner] != own[row];
    distinct += owner == row;
  };
  for (std::uint32_t row = 0; row < n; ++row) settle(row);

  // NaN equals nothing, so every gap is still pending.
  std::size_t gaps = 0;
  const auto is_gap = [&](std::uint32_t row) {
    if (!std::isnan(own[row])) return false;
    distinct -= owner_of[row] == row;
    owner_of[row] = kMissing;
    return ++gaps > 0;
  };
  left = static_cast<std::size_t>(std::remove_if(pending, pending + left, is_gap) - pending);
  while (left > 0) {
    multiplier *= 0xD1342543DE82EF95;
    std::for_each(pending, pending + left, claim);
    std::for_each(pending, pending + std::exchange(left, 0), settle);
  }
  return n - gaps - distinct;
}

}  // namespace entrospan::detail
