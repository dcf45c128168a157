// Room for lists of edges whose lengths are known only once they are written.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kernels/layout.hpp"
#include "support/buffer.hpp"

namespace entrospan::detail {

struct EdgeList {
  SquaredEdge* begin = nullptr;
  SquaredEdge* end = nullptr;
};

/// Packs one thread's lists end to end in large slabs. Room that is asked for but not used costs
/// nothing: the next list starts there.
class alignas(64) EdgePool {
 public:
  /// Forgets the lists and keeps the memory.
  void reset(std::size_t slab_size) {
    slab_size_ = slab_size;
    slabs_used_ = 0;
    free_ = {};
  }

  /// Where to write a list of at most `most` edges. Follow with finish_at().
  SquaredEdge* start(std::size_t most) {
    if (static_cast<std::size_t>(free_.end - free_.begin) < most) {
      if (slabs_used_ == slabs_.size()) slabs_.emplace_back();
      const std::size_t size = std::max(most, slab_size_);
      free_.begin = slabs_[slabs_used_++].reserve(size);
      free_.end = free_.begin + size;
    }
    return free_.begin;
  }

  void finish_at(SquaredEdge* end) { free_.begin = end; }

 private:
  std::vector<Buffer<SquaredEdge>> slabs_;
  std::size_t slab_size_ = 0;
  std::size_t slabs_used_ = 0;
  EdgeList free_;
};

}  // namespace entrospan::detail
