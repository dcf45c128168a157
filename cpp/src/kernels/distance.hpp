// Squared distances, written once for a dimension known at compile time or only at run time.
#pragma once

#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {

/// A kernel's `Dim` is one of these, or a plain std::size_t.
template <std::size_t kD>
struct FixedDim {
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a number
  HWY_INLINE constexpr operator std::size_t() const { return kD; }
};

/// Calls kernel(dim), with loops over axes unrolled for the common dimensions.
template <std::size_t kD = 2, class Kernel>
HWY_INLINE auto with_dimension(std::size_t d, const Kernel& kernel) {
  if constexpr (kD > 8) {
    return kernel(d);
  } else {
    return d == kD ? kernel(FixedDim<kD>{}) : with_dimension<kD + 1>(d, kernel);
  }
}

/// One point's coordinates, each repeated across a vector.
template <class T, class Dim>
class Splatted {
 public:
  HWY_INLINE Splatted(const T* first, std::size_t stride) : first_(first), stride_(stride) {}
  HWY_INLINE Vec<T> operator[](std::size_t axis) const { return splat(first_[axis * stride_]); }

 private:
  const T* first_;
  std::size_t stride_;
};

/// With a fixed dimension they stay in registers.
template <class T, std::size_t kD>
class Splatted<T, FixedDim<kD>> {
 public:
  HWY_INLINE Splatted(const T* first, std::size_t stride) {
    for (std::size_t axis = 0; axis < kD; ++axis) axes_[axis] = splat(first[axis * stride]);
  }
  HWY_INLINE Vec<T> operator[](std::size_t axis) const { return axes_[axis]; }

 private:
  Vec<T> axes_[kD];
};

/// The sum of difference(axis)^2. Distances to boxes and to points both come through here, and
/// rounding is monotonic, so a box is never farther than a point inside it. Only float32 sums,
/// which serve as filters, may fuse.
template <class T, class Dim, class Difference>
HWY_INLINE Vec<T> sum_of_squares(Dim d, const Difference& difference) {
  Vec<T> step = difference(0);
  Vec<T> sum = step * step;
  std::size_t axis = 1;
  if constexpr (std::is_same_v<T, float> && std::is_same_v<Dim, std::size_t>) {
    // One long sum would wait on each addition.
    Vec<T> others[3] = {splat(0.0F), splat(0.0F), splat(0.0F)};
    const auto add = [&](Vec<T>& part) ENTROSPAN_INLINE_LAMBDA {
      step = difference(axis++);
      part = hn::MulAdd(step, step, part);
    };
    while (axis + 4 <= d) add(others[0]), add(others[1]), add(others[2]), add(sum);
    sum = (sum + others[0]) + (others[1] + others[2]);
  }
  for (; axis < d; ++axis) {
    step = difference(axis);
    if constexpr (std::is_same_v<T, float>) {
      sum = hn::MulAdd(step, step, sum);
    } else {
      sum = sum + step * step;
    }
  }
  return sum;
}

/// From `point` to each of the points that start at `columns`.
template <class T, class Dim>
HWY_INLINE Vec<T> squares_to(Dim d, const Splatted<T, Dim>& point, const T* columns,
                             std::size_t stride) {
  return sum_of_squares<T>(d, [&](std::size_t axis) ENTROSPAN_INLINE_LAMBDA {
    return point[axis] - load(columns + axis * stride);
  });
}

HWY_INLINE double square_between(const Columns& points, Index from, Index to) {
  double sum = 0;
  for (std::size_t axis = 0; axis < points.d; ++axis) {
    const double* column = points.values + axis * points.stride;
    const double step = column[from] - column[to];
    sum += step * step;
  }
  return sum;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
