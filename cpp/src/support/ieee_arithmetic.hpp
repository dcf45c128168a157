// The floating-point mode that the core runs in.
#pragma once

#include <cstdint>

namespace entrospan::detail {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. The rounding
/// proofs assume so, but a program may have set otherwise: one library linked with -ffast-math
/// makes the whole process flush subnormals to zero.
class IeeeArithmetic {
 public:
  IeeeArithmetic();
  IeeeArithmetic(const IeeeArithmetic&) = delete;
  IeeeArithmetic& operator=(const IeeeArithmetic&) = delete;
  ~IeeeArithmetic();

 private:
  std::uint64_t callers_mode_;
};

}  // namespace entrospan::detail
