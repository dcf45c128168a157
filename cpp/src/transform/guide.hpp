// Finds a value's segment of a table in about one step (Chen and Asau's guide table).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/window_layout.hpp"
#include "transform/table.hpp"

namespace entrospan::detail {

class Guide {
 public:
  Guide() = default;
  /// The table must be valid.
  explicit Guide(const Table& table);

  /// Writes the bucket of each value, after moving it within the table's range.
  void find_buckets(double* values, std::size_t count, std::int32_t* buckets) const;

  /// One segment, with all that a lookup needs in one place.
  struct Segment {
    double start;
    double height;
    double slope;
  };

  [[nodiscard]] std::size_t locate(double value, std::int32_t bucket) const {
    std::size_t at = firsts_[static_cast<std::size_t>(bucket)];
    at += segments_[at + 1].start <= value;
    return segments_[at + 1].start <= value ? search(value, at) : at;
  }

  [[nodiscard]] double within(std::size_t at, double value) const {
    const Segment& segment = segments_[at];
    return std::min(segment.height + segment.slope * (value - segment.start),
                    segments_[at + 1].height);
  }

 private:
  [[nodiscard]] std::size_t search(double value, std::size_t from) const;

  Buckets buckets_{};
  std::vector<std::uint32_t> firsts_;  ///< the segment in which each bucket begins
  std::vector<Segment> segments_;      ///< and one more, which no value reaches
};

}  // namespace entrospan::detail
