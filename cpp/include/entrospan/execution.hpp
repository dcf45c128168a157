// How a call runs. Results never depend on it.
#pragma once

#include <cstddef>
#include <functional>

namespace entrospan {

struct Execution {
  /// The most threads to use. 0 means the cores that the process may use, within its CPU quota on
  /// Linux and OMP_NUM_THREADS. Threads start only when there is work to share, and are joined
  /// before the call returns.
  std::size_t workers = 0;

  /// Called on the calling thread about 20 times a second in a long call. Throw from it to cancel.
  std::function<void()> poll = nullptr;
};

/// The vector instructions in use: "avx512", "avx2" or "baseline". It is the best that the
/// processor has, unless the environment variable ENTROSPAN_ISA names a lower one.
const char* instruction_set();

}  // namespace entrospan
