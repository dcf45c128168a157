#include "support/buffer.hpp"

#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace entrospan::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kPaddingBytes = 256;

/// Clearing a whole huge page takes less time than faulting in a quarter of it.
std::size_t alignment_for(std::size_t bytes) {
  return bytes >= kHugePage / 4 ? kHugePage : kCacheLine;
}

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  if (bytes >= skip + kHugePage) {
    madvise(static_cast<char*>(block) + skip, (bytes - skip) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  }
#endif
}

void* allocate_padded(std::size_t bytes) {
  const std::size_t alignment = alignment_for(bytes);
  const std::size_t size = (bytes + kPaddingBytes + alignment - 1) / alignment * alignment;
  void* block = ::operator new (size, std::align_val_t{alignment});
  prefer_huge_pages(block, size);
  return block;
}

void free_padded(void* block, std::size_t bytes) {
  ::operator delete (block, std::align_val_t{alignment_for(bytes)});
}

}  // namespace entrospan::detail
