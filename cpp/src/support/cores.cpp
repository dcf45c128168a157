#include "support/cores.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace entrospan::detail {
namespace {

/// A group may run for `quota` microseconds in each `period`. No limit is "max", or -1.
std::size_t quota_of_group(const std::string& folder, bool is_version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (is_version_2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kNoQuota;
  return static_cast<std::size_t>(std::max<std::int64_t>(quota / period, 1));
}

/// Read again each second, because a container can be resized while it runs. There is no lock,
/// which a forked child could inherit while it is held.
std::size_t current_quota() {
  using std::chrono::steady_clock;
  static std::atomic<std::size_t> quota{kNoQuota};
  static std::atomic<steady_clock::rep> expiry{0};
  const auto now = steady_clock::now().time_since_epoch();
  if (now.count() >= expiry) {
    std::ifstream membership("/proc/self/cgroup");
    quota = cpu_quota(membership, "/sys/fs/cgroup");
    expiry = (now + std::chrono::seconds(1)).count();
  }
  return quota;
}

std::size_t allowed_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
  }
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace

std::size_t cpu_quota(std::istream& membership, const std::string& root) {
  std::size_t least = kNoQuota;
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(membership, number, ':') && std::getline(membership, controllers, ':') &&
         std::getline(membership, path)) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = is_version_2 ? root : root + "/cpu";
    // Every ancestor's limit binds. In a container the mount itself is often the only one in view.
    path += '/';
    for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      least = std::min(least, quota_of_group(mount + path.substr(0, end), is_version_2));
    }
  }
  return least;
}

std::size_t usable_cores() {
  const std::size_t cores = std::min(allowed_cores(), current_quota());
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const std::size_t limit = setting != nullptr ? std::strtoul(setting, nullptr, 10) : 0;
  return limit > 0 ? std::min(cores, limit) : cores;
}

}  // namespace entrospan::detail
