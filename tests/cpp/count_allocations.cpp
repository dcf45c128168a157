// A warm detector allocates nothing, and so starts no thread. A program of its own, because
// sanitizers replace `new` too.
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

int main() {
  using namespace entrospan;
  constexpr std::size_t kWarmUp = 3;
  const DetectorOptions trimmed{0.05, 0, Statistic::kLength, 0.5, 0.2};
  for (const auto& [window, d] : {std::pair{64U, 2U}, {256U, 8U}, {3000U, 2U}}) {
    const testing::Cloud cloud = testing::uniform_cloud(std::size_t{40} * window, d);
    for (const DetectorOptions& options : {DetectorOptions{0.05}, trimmed}) {
      Detector detector(window, d, options);
      if (allocations == 0) return EXIT_FAILURE;
      for (std::size_t i = 0; i < 40; ++i) {
        const std::size_t before = allocations;
        const PointView points{&cloud.values[i * window * d], window, d};
        const bool agree = detector.score(points).pvalue == detector.update(points, {4})[0].pvalue;
        if (agree && (i < kWarmUp || allocations == before)) continue;
        std::printf("window %zu of %u x %u: %zu allocations\n", i, window, d, allocations - before);
        return EXIT_FAILURE;
      }
    }
  }
}
