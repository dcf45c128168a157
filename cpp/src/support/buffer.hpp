// Working memory that is neither zeroed nor given back between uses.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace entrospan::detail {

/// Asks for huge pages behind a large block, where first touches would otherwise dominate.
void prefer_huge_pages(void* block, std::size_t bytes);

/// A cache-line aligned block, padded so that vector loads and stores may overrun it.
void* allocate_padded(std::size_t bytes);
void free_padded(void* block, std::size_t bytes);

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t count) { reserve(count); }

  /// Makes room for `count` values. Growing discards the contents.
  T* reserve(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (!values_ || bytes > values_.get_deleter().bytes) {
      values_.reset();
      values_ = {static_cast<T*>(allocate_padded(bytes)), Free{bytes}};
    }
    return data();
  }

  [[nodiscard]] T* data() const { return values_.get(); }
  T& operator[](std::size_t position) const { return data()[position]; }

 private:
  struct Free {
    std::size_t bytes;
    void operator()(T* block) const { free_padded(block, bytes); }
  };
  std::unique_ptr<T, Free> values_{nullptr, Free{0}};
};

}  // namespace entrospan::detail
