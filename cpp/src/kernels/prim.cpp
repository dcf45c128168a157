// Prim's algorithm in O(n^2) vector steps: the fastest way for a small window.
#include "kernels/distance.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<double>;

// In a long column, only the block that holds each lane's minimum is tracked.
constexpr std::size_t kBlock = 4 * kWidth;
constexpr std::size_t kBlocksFrom = 8 * kBlock;

/// The points still outside one window's tree, packed at the front of their columns. Rows are held
/// as doubles, so that every column moves alike.
template <class Dim, bool kWithEnds>
class Outsiders {
 public:
  /// Starts the tree from the window's last point.
  HWY_INLINE void start(const double* window, std::size_t n, Dim d, double* scratch,
                        std::size_t stride) {
    d_ = d;
    columns_ = scratch;
    stride_ = stride;
    for (std::size_t i = 0; i < n; i += kWidth) {
      store(splat(kInfinity<double>), squares() + i);
      if (kWithEnds) store(hn::Iota(kTag<double>, static_cast<double>(i)), rows() + i);
    }
    const std::size_t last = n - 1;
    for (std::size_t axis = 0; axis < d; ++axis) {
      store(splat(kInfinity<double>), column(axis) + last);
      newest(axis) = window[last * d + axis];
    }
    for (std::size_t i = 0; i < last; ++i) {
      for (std::size_t axis = 0; axis < d; ++axis) column(axis)[i] = window[i * d + axis];
    }
    newest_row_ = static_cast<double>(last);
  }

  /// Measures the `count` outsiders from the tree's newest point, noting the nearest in each lane.
  HWY_INLINE void measure(std::size_t count) {
    const Dim d = d_;
    const std::size_t stride = stride_;
    const double* columns = columns_;
    double* known = squares();
    double* parent = parents();
    const Splatted<double, Dim> point(&newest(0), stride);
    const auto point_row = splat(newest_row_);
    auto least = splat(kInfinity<double>);
    auto least_at = splat<std::int64_t>(0);
    const auto update = [&](std::size_t i) ENTROSPAN_INLINE_LAMBDA {
      const auto before = load(known + i);
      const auto direct = squares_to(d, point, columns + i, stride);
      if (kWithEnds) {
        store(hn::IfThenElse(direct < before, point_row, load(parent + i)), parent + i);
      }
      const auto square = hn::Min(direct, before);
      store(square, known + i);
      return square;
    };
    std::size_t i = 0;
    auto at = least_at;
    const auto note = [&](Vec<double> square, std::int64_t length) ENTROSPAN_INLINE_LAMBDA {
      least_at = hn::IfThenElse(hn::RebindMask(kTag<std::int64_t>, square < least), at, least_at);
      least = hn::Min(least, square);
      at = at + splat(length);
    };
    for (; count >= kBlocksFrom && i + kBlock <= count; i += kBlock) {
      const auto front = hn::Min(update(i), update(i + kWidth));
      note(hn::Min(front, hn::Min(update(i + 2 * kWidth), update(i + 3 * kWidth))), kBlock);
    }
    for (; i < count; i += kWidth) note(update(i), kWidth);
    least_ = least;
    store(least_at, least_at_);
  }

  /// Moves the nearest outsider into the tree, and the last one into its place.
  HWY_INLINE SquaredEdge take_nearest(std::size_t count) {
    const auto least = hn::MinOfLanes(kTag<double>, least_);
    // The guards matter only if another thread writes a NaN into the caller's array meanwhile.
    const std::size_t lane = lowest_bit(bits_of<double>(least_ == least) | 1U << (kWidth - 1));
    const std::size_t last = count - 1;
    SquaredEdge edge{hn::GetLane(least), 0, 0};
    std::size_t nearest = static_cast<std::size_t>(least_at_[lane]) + lane;
    if (count >= kBlocksFrom) {
      const auto holds = [&](std::size_t vector) ENTROSPAN_INLINE_LAMBDA {
        return std::uint64_t{squares()[nearest + vector * kWidth] == edge.square} << vector;
      };
      nearest += kWidth * lowest_bit(holds(0) | holds(1) | holds(2) | 8U);
    }
    nearest = smaller(nearest, last);
    if (kWithEnds) {
      newest_row_ = rows()[nearest];
      edge.from = static_cast<Index>(parents()[nearest]);
      edge.to = static_cast<Index>(newest_row_);
      rows()[nearest] = rows()[last];
      parents()[nearest] = parents()[last];
    }
    for (std::size_t axis = 0; axis < d_; ++axis) {
      newest(axis) = column(axis)[nearest];
      column(axis)[nearest] = column(axis)[last];
    }
    squares()[nearest] = squares()[last];
    // The emptied lane is still measured, so put it out of reach.
    column(0)[last] = kInfinity<double>;
    squares()[last] = kInfinity<double>;
    return edge;
  }

 private:
  [[nodiscard]] HWY_INLINE double* column(std::size_t axis) const {
    return columns_ + axis * stride_;
  }
  [[nodiscard]] HWY_INLINE double* squares() const { return column(d_); }
  [[nodiscard]] HWY_INLINE double* parents() const { return column(d_ + 1); }
  [[nodiscard]] HWY_INLINE double* rows() const { return column(d_ + 2); }
  [[nodiscard]] HWY_INLINE double& newest(std::size_t axis) const {
    return column(axis)[stride_ - 1];
  }

  Vec<double> least_;
  std::int64_t least_at_[kWidth];
  double* columns_;
  std::size_t stride_;
  double newest_row_;
  Dim d_;
};

/// The windows advance in lock step, so that one's search for a minimum, which is all latency,
/// overlaps the next one's arithmetic.
template <std::size_t kCount, class Dim, class Result>
void grow_trees(const double* windows, std::size_t n, Dim d, double* scratch, std::size_t stride,
                Result* results) {
  constexpr bool kWithEnds = std::is_same_v<Result, SquaredEdge>;
  Outsiders<Dim, kWithEnds> outsiders[kCount];
  for (std::size_t w = 0; w < kCount; ++w) {
    double* columns = scratch + w * (d + kPrimExtraColumns) * stride;
    outsiders[w].start(windows + w * n * d, n, d, columns, stride);
  }
  for (std::size_t left = n - 1; left > 0; --left) {
    for (auto& window : outsiders) window.measure(left);
    for (std::size_t w = 0; w < kCount; ++w) {
      const SquaredEdge edge = outsiders[w].take_nearest(left);
      if constexpr (kWithEnds) {
        results[w * (n - 1) + left - 1] = edge;
      } else {
        results[w * (n - 1) + left - 1] = edge.square;
      }
    }
  }
}

template <class Result>
void prim(WindowsView windows, double* scratch, std::size_t stride, Result* results) {
  const std::size_t n = windows.n;
  with_dimension(windows.d, [&](auto d) {
    if (windows.count == kPrimBatch) {
      grow_trees<kPrimBatch>(windows.data, n, d, scratch, stride, results);
      return;
    }
    for (std::size_t w = 0; w < windows.count; ++w) {
      grow_trees<1>(windows.data + w * n * d, n, d, scratch, stride, results + w * (n - 1));
    }
  });
}

}  // namespace

void add_prim_kernels(Kernels& table) {
  table.prim_edges = prim<SquaredEdge>;
  table.prim_lengths = prim<double>;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
