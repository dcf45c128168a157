#include "support/ieee_arithmetic.hpp"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define ENTROSPAN_X86_64
#include <xmmintrin.h>
#endif

namespace entrospan::detail {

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
