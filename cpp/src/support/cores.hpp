// How many threads this process should run at once.
#pragma once

#include <cstddef>
#include <istream>
#include <limits>
#include <string>

namespace entrospan::detail {

inline constexpr std::size_t kNoQuota = std::numeric_limits<std::size_t>::max();

/// The whole cores, at least 1, that Linux's control groups grant. `membership` lists the
/// process's groups as /proc/self/cgroup does, and the hierarchies are mounted under `root`.
std::size_t cpu_quota(std::istream& membership, const std::string& root);

/// The least of the cores that the process may run on, its quota and OMP_NUM_THREADS.
std::size_t usable_cores();

}  // namespace entrospan::detail
