// What the surrounding process may have set: a floating-point mode, and a CPU quota.
#include <doctest/doctest.h>

#include <cfenv>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "clouds.hpp"
#include "entrospan/entrospan.hpp"
#include "support/cores.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace entrospan::testing {
namespace {

bool flushes() {
  volatile double tiny = 0x1p-1000;
  tiny = tiny * 0x1p-50;
  return tiny == 0;
}

/// As a library built with -ffast-math does when it is loaded.
void flush_subnormals([[maybe_unused]] bool on) {
#if defined(__x86_64__) || defined(_M_X64)
  constexpr unsigned kFlush = 0x8040;
  _mm_setcsr(on ? _mm_getcsr() | kFlush : _mm_getcsr() & ~kFlush);
#elif defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0" : : "r"(on ? std::uint64_t{1} << 24U : 0));
#endif
}

std::vector<double> lengths_of_all_kinds(PointView points) {
  const SpanningTree tree = emst(points, {2});
  std::vector<double> lengths = tree.lengths;
  lengths.push_back(tree.total_length());
  lengths.push_back(kmst(points, points.n / 2, {1, KmstMethod::kCells}).total_length());
  lengths.push_back(pruning_path(points).total_lengths[points.n / 2]);
  for (const double length : tree_lengths({points.data, 100, points.n / 100, points.d})) {
    lengths.push_back(length);
  }
  return lengths;
}

TEST_CASE("trees are the same when the caller flushes subnormals, and it still does afterwards") {
  for (const double scale : {1.0, 1e-300, 1e-310}) {
    Cloud cloud = uniform_cloud(9000, 2);
    for (std::size_t i = 2; i < cloud.values.size(); ++i) cloud.values[i] *= scale;
    const std::vector<double> expected = lengths_of_all_kinds(cloud.view());
    flush_subnormals(true);
    const bool flushed_before = flushes();
    const std::vector<double> found = lengths_of_all_kinds(cloud.view());
    const bool flushed_after = flushes();
    flush_subnormals(false);
    CHECK(flushed_after == flushed_before);
    CHECK((found == expected));
  }
}

TEST_CASE("so are they when it rounds upwards") {
  const Cloud cloud = uniform_cloud(9000, 3);
  const std::vector<double> expected = lengths_of_all_kinds(cloud.view());
  std::fesetround(FE_UPWARD);
  const std::vector<double> found = lengths_of_all_kinds(cloud.view());
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
  CHECK((found == expected));
}

std::size_t quota_given(const std::string& membership,
                        const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  const fs::path root = "cgroup-" + std::to_string(std::random_device()());
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  std::istringstream lines(membership);
  const std::size_t quota = detail::cpu_quota(lines, root.string());
  fs::remove_all(root);
  return quota;
}

TEST_CASE("the quota is the tightest of a control group and its ancestors, in whole cores") {
  CHECK(quota_given("0::/\n", {{"cpu.max", "250000 100000"}}) == 2);
  CHECK(quota_given("0::/\n", {{"cpu.max", "10000 100000"}}) == 1);
  CHECK(quota_given("0::/pod/job\n", {{"cpu.max", "800000 100000"},
                                      {"pod/cpu.max", "300000 100000"},
                                      {"pod/job/cpu.max", "max 100000"},
                                      {"other/cpu.max", "100000 100000"}}) == 3);
  CHECK(quota_given("5:cpuset:/a\n4:cpu,cpuacct:/docker/unseen\n0::/\n",
                    {{"cpu/cpu.cfs_quota_us", "200000"},
                     {"cpu/cpu.cfs_period_us", "50000"},
                     {"cpu/a/cpu.cfs_quota_us", "50000"},
                     {"cpu/a/cpu.cfs_period_us", "50000"}}) == 4);
}

TEST_CASE("there is no quota where none is set or none can be read") {
  using detail::kNoQuota;
  CHECK(quota_given("", {}) == kNoQuota);
  CHECK(quota_given("0::/job\n", {{"job/cpu.max", "max 100000"}}) == kNoQuota);
  CHECK(quota_given("0::/\n", {{"cpu.max", "100000"}}) == kNoQuota);
  CHECK(quota_given("1:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1"},
                                  {"cpu/cpu.cfs_period_us", "100000"}}) == kNoQuota);
}

}  // namespace
}  // namespace entrospan::testing
