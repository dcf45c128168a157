#include "processor.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define ENTROSPAN_X86_64
#include <xmmintrin.h>
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define ENTROSPAN_MSVC
#include <intrin.h>
#elif defined(ENTROSPAN_X86_64)
#include <cpuid.h>
#endif

namespace entrospan::detail {

#ifdef ENTROSPAN_X86_64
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
#else
bool supports_avx2() { return false; }
bool supports_avx512() { return false; }
#endif

// <cfenv> knows nothing of flushing, so the control register is read directly.
namespace {

#if defined(ENTROSPAN_X86_64)
constexpr std::uint64_t kDefaultMxcsr = 0x1F80;  // every exception masked
constexpr std::uint64_t kStatusFlags = 0x3F;
#ifdef __MINGW32__
// MinGW's exp and log use the x87 unit, whose precision differs between threads on Windows.
constexpr std::uint64_t kIeeeMode = std::uint64_t{0x37F} << 32U | kDefaultMxcsr;
std::uint64_t read_x87() {
  std::uint16_t word = 0;
  __asm__ volatile("fnstcw %0" : "=m"(word));
  return word;
}
void write_x87(std::uint16_t word) { __asm__ volatile("fldcw %0" : : "m"(word)); }
#else
constexpr std::uint64_t kIeeeMode = kDefaultMxcsr;
std::uint64_t read_x87() { return 0; }
void write_x87(std::uint16_t /*word*/) {}
#endif
std::uint64_t read_mode() { return read_x87() << 32U | (_mm_getcsr() & ~kStatusFlags); }
void write_mode(std::uint64_t mode) {
  write_x87(static_cast<std::uint16_t>(mode >> 32U));
  _mm_setcsr(static_cast<unsigned>(mode));
}
#elif defined(__aarch64__)
constexpr std::uint64_t kIeeeMode = 0;
std::uint64_t read_mode() {
  std::uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void write_mode(std::uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr std::uint64_t kIeeeMode = 0;
std::uint64_t read_mode() { return kIeeeMode; }
void write_mode(std::uint64_t /*mode*/) {}
#endif

}  // namespace

IeeeArithmetic::IeeeArithmetic() : callers_mode_(read_mode()) {
  if (callers_mode_ != kIeeeMode) write_mode(kIeeeMode);
}

IeeeArithmetic::~IeeeArithmetic() {
  if (callers_mode_ != kIeeeMode) write_mode(callers_mode_);
}

}  // namespace entrospan::detail
