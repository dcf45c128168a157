// Chooses, once, which compiled copy of the kernels to run.
#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "entrospan/execution.hpp"
#include "kernels/kernels.hpp"
#include "support/processor.hpp"

namespace entrospan::detail {

namespace baseline {
Kernels make_kernels();
}
namespace avx2 {
Kernels make_kernels();
}
namespace avx512 {
Kernels make_kernels();
}

namespace {

struct Target {
  const char* name;
  Kernels (*make_kernels)();  // null where the processor or the build lacks the instructions
};

/// From the least capable to the most.
std::array<Target, 3> targets() {
  std::array<Target, 3> all{
      {{"baseline", baseline::make_kernels}, {"avx2", nullptr}, {"avx512", nullptr}}};
#ifdef ENTROSPAN_HAS_AVX2
  if (supports_avx2()) all[1].make_kernels = avx2::make_kernels;
#endif
#ifdef ENTROSPAN_HAS_AVX512
  if (supports_avx512()) all[2].make_kernels = avx512::make_kernels;
#endif
  return all;
}

Target choose_target() {
  const char* setting = std::getenv("ENTROSPAN_ISA");
  const std::string ceiling = setting != nullptr && *setting != '\0' ? setting : "avx512";
  Target best = targets().front();
  for (const Target& target : targets()) {
    if (target.make_kernels != nullptr) best = target;
    if (ceiling == target.name) return best;
  }
  throw std::invalid_argument("ENTROSPAN_ISA must be baseline, avx2 or avx512, got " + ceiling);
}

const Target& chosen_target() {
  static const Target target = choose_target();
  return target;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels table = chosen_target().make_kernels();
  return table;
}

}  // namespace entrospan::detail

const char* entrospan::instruction_set() { return detail::chosen_target().name; }
