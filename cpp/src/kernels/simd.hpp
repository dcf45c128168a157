// What every kernel source starts from: Highway for one instruction set, and a few helpers.
#pragma once

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "kernels/kernels.hpp"

#if defined(__GNUC__) || defined(__clang__)
#define ENTROSPAN_INLINE_LAMBDA __attribute__((always_inline))
#else
#define ENTROSPAN_INLINE_LAMBDA
#endif

namespace entrospan::detail::ENTROSPAN_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr hn::ScalableTag<T> kTag{};
template <class T>
using Vec = hn::Vec<hn::ScalableTag<T>>;
template <class T>
inline constexpr std::size_t kLanes = hn::MaxLanes(hn::ScalableTag<T>{});
template <class T>
inline constexpr T kInfinity = std::numeric_limits<T>::infinity();

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::LoadU(kTag<T>, from);
}

template <class T>
HWY_INLINE void store(Vec<T> values, T* to) {
  hn::StoreU(values, kTag<T>, to);
}

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(kTag<T>, value);
}

template <class T>
HWY_INLINE T least_lane(Vec<T> values) {
  return hn::GetLane(hn::MinOfLanes(kTag<T>, values));
}

template <class T>
HWY_INLINE T greatest_lane(Vec<T> values) {
  return hn::GetLane(hn::MaxOfLanes(kTag<T>, values));
}

/// The first `count` lanes from memory that may end there, and `filler` in the others.
template <class T>
HWY_INLINE Vec<T> load_partial(const T* from, std::size_t count, T filler) {
  T lanes[kLanes<T>];
  for (std::size_t lane = 0; lane < kLanes<T>; ++lane) {
    lanes[lane] = lane < count ? from[lane] : filler;
  }
  return load(lanes);
}

/// One bit per lane of T, the first lane lowest.
template <class T, class Mask>
HWY_INLINE std::uint64_t bits_of(Mask mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(kTag<T>, mask, bytes);
  std::conditional_t<(kLanes<T> > 8), std::uint16_t, std::uint8_t> bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

/// For 1 <= count <= 64.
HWY_INLINE std::uint64_t low_bits(std::size_t count) { return ~std::uint64_t{0} >> (64 - count); }

HWY_INLINE std::size_t lowest_bit(std::uint64_t bits) {
  return hwy::Num0BitsBelowLS1Bit_Nonzero64(bits);
}

template <class To, class From>
HWY_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
HWY_INLINE T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
HWY_INLINE T larger(T a, T b) {
  return a < b ? b : a;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
