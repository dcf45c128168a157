#include "support/processor.hpp"

#ifdef ENTROSPAN_HAS_AVX2  // other builds have no choice to make

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#if defined(_MSC_VER) && !defined(__clang__)
#define ENTROSPAN_MSVC
#include <intrin.h>
#else
#include <cpuid.h>
#endif

namespace entrospan::detail {
namespace {

struct Cpuid {
  std::uint32_t eax, ebx, ecx, edx;
};

Cpuid cpuid(int leaf) {
#ifdef ENTROSPAN_MSVC
  std::array<int, 4> words{};
  __cpuidex(words.data(), leaf, 0);
#else
  std::array<std::uint32_t, 4> words{};
  __cpuid_count(leaf, 0, words[0], words[1], words[2], words[3]);
#endif
  return {static_cast<std::uint32_t>(words[0]), static_cast<std::uint32_t>(words[1]),
          static_cast<std::uint32_t>(words[2]), static_cast<std::uint32_t>(words[3])};
}

/// XCR0: the groups of registers that the system saves.
std::uint64_t saved_registers() {
#ifdef ENTROSPAN_MSVC
  return _xgetbv(0);
#else
  std::uint32_t low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
#endif
}

bool has_bits(std::uint64_t word, std::initializer_list<unsigned> bits) {
  return std::all_of(bits.begin(), bits.end(), [=](unsigned bit) { return word >> bit & 1U; });
}

}  // namespace

bool supports_avx2() {
  enum : std::uint8_t { kFma = 12, kPopcnt = 23, kOsXsave = 27, kAvx = 28, kF16c = 29 };
  enum : std::uint8_t { kBmi = 3, kAvx2 = 5, kBmi2 = 8 };
  enum : std::uint8_t { kXmm = 1, kYmm = 2 };
  return cpuid(0).eax >= 7 && has_bits(cpuid(1).ecx, {kFma, kPopcnt, kOsXsave, kAvx, kF16c}) &&
         has_bits(cpuid(7).ebx, {kBmi, kAvx2, kBmi2}) && has_bits(saved_registers(), {kXmm, kYmm});
}

bool supports_avx512() {
  enum : std::uint8_t { kF = 16, kDq = 17, kCd = 28, kBw = 30, kVl = 31 };
  enum : std::uint8_t { kMasks = 5, kZmmUpperHalves = 6, kZmmFrom16 = 7 };
  return supports_avx2() && has_bits(cpuid(7).ebx, {kF, kDq, kCd, kBw, kVl}) &&
         has_bits(saved_registers(), {kMasks, kZmmUpperHalves, kZmmFrom16});
}

}  // namespace entrospan::detail

#endif
