// A warm detector allocates nothing, and so starts no thread. A program of its own, because
// sanitizers replace `new` too.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "clouds.hpp"
#include "entrospan/entrospan.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

// Windows has no aligned_alloc, so the address that malloc gave is kept just before the block.
void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  std::size_t room = size + unit;
  void* const whole = std::malloc(sizeof whole + room);
  void* block = static_cast<char*>(whole) + sizeof whole;
  std::align(unit, size, block, room);
  std::memcpy(static_cast<char*>(block) - sizeof whole, &whole, sizeof whole);
  return block;
}
void operator delete(void* block, std::align_val_t) noexcept {
  if (block != nullptr) std::free(static_cast<void**>(block)[-1]);
}
void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size + 1);
}
// Through a pointer, or GCC would inline it and take the pair for a mismatch.
void (*volatile release)(void*) = std::free;
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }

namespace {

using namespace entrospan;

/// Later windows bring what the first ones lack: rounding, gaps, and alarms.
bool stays_quiet(Detector detector, bool with_gaps) {
  constexpr std::size_t kWarmUp = 3;
  const std::size_t values = detector.window() * detector.d();
  const std::size_t count = detector.window() > 10'000 ? 8 : 40;
  testing::Cloud cloud = testing::uniform_cloud(count * detector.window(), detector.d());
  for (std::size_t i = 0; i < values; ++i) {
    double& rounded = cloud.values[(count - 3) * values + i];
    rounded = std::round(rounded * (i % 3 == 0 ? 20 : 1000)) / (i % 3 == 0 ? 20 : 1000);
    cloud.values[(count - 2) * values + i] /= 2;
    if (with_gaps && i % 7 == 0) cloud.values[(count - 1) * values + i] = std::nan("");
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t before = allocations;
    const PointView points{&cloud.values[i * values], detector.window(), detector.d()};
    const bool ran = detector.score(points).pvalue + detector.update(points, {4})[0].pvalue <= 2;
    if (ran && (i < kWarmUp || allocations == before)) continue;
    std::printf("window %zu of %zu x %zu: %zu allocations\n", i, points.n, points.d,
                allocations - before);
    return false;
  }
  return true;
}

}  // namespace

int main() {
  const DetectorOptions trimmed{0.05, 0, Statistic::kLength, 0.5, 0.2};
  bool passed = stays_quiet(Detector::load(ENTROSPAN_SAVED "/1-recording.json"), true);
  passed &= stays_quiet(Detector::load(ENTROSPAN_SAVED "/1-table.json"), true);
  for (const auto& [window, d] : {std::pair{64U, 2U}, {256U, 8U}, {3000U, 2U}}) {
    passed &= stays_quiet({window, d, {0.05}}, false) && stays_quiet({window, d, trimmed}, false);
  }
  passed &= stays_quiet({150'000, 2, {0.05}}, false);
  return passed && allocations > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
