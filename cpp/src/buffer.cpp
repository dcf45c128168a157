#include "buffer.hpp"

#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace entrospan::detail {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr std::size_t kPaddingBytes = 256;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (bytes >= 2 * kHugePage) {
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(block) % kHugePage;
    madvise(static_cast<char*>(block) + skip, (bytes - skip) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  }
#endif
}

void* allocate_padded(std::size_t bytes) {
  void* block = ::operator new(bytes + kPaddingBytes, kCacheLine);
  prefer_huge_pages(block, bytes);
  return block;
}

void free_padded(void* block) { ::operator delete(block, kCacheLine); }

}  // namespace entrospan::detail
