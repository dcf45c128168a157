// A warm detector allocates nothing. A program of its own, because sanitizers replace `new` too.
#include <cstdio>
#include <cstdlib>
#include <new>

#include "clouds.hpp"
#include "entrospan/entrospan.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(unit, (size / unit + 1) * unit);
}
void* operator new(std::size_t size) { return operator new (size, std::align_val_t{16}); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }

int main() {
  using namespace entrospan;
  constexpr std::size_t kWarmUp = 3;
  const DetectorOptions trimmed{0.05, 0, Statistic::kLength, 0.5, 0.2};
  for (const std::size_t window : {64U, 3000U}) {
    const testing::Cloud cloud = testing::uniform_cloud(40 * window, 2);
    for (const DetectorOptions& options : {DetectorOptions{0.05}, trimmed}) {
      Detector detector(window, 2, options);
      if (allocations == 0) return EXIT_FAILURE;
      for (std::size_t i = 0; i < 40; ++i) {
        const std::size_t before = allocations;
        const PointView points{&cloud.values[2 * i * window], window, 2};
        const bool agree = detector.score(points).pvalue == detector.update(points)[0].pvalue;
        if (agree && (i < kWarmUp || allocations == before)) continue;
        std::printf("window %zu of %zu points: %zu allocations\n", i, window, allocations - before);
        return EXIT_FAILURE;
      }
    }
  }
}
