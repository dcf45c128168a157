// Finds the equal values of a column, in time linear in its length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace entrospan::detail {

/// Keeps its memory between columns.
class Repeats {
 public:
  static constexpr std::uint32_t kMissing = std::numeric_limits<std::uint32_t>::max();

  /// Takes memory now for columns of up to n values.
  void reserve(std::size_t n);

  /// Takes in n values, `stride` apart, and returns how many of them repeat another.
  std::size_t count(const double* column, std::size_t n, std::size_t stride);

  std::vector<double> values;
  /// For each row, the one row that stands for all with its value, or kMissing for NaN.
  std::vector<std::uint32_t> owners;

 private:
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> pending_;
};

}  // namespace entrospan::detail
