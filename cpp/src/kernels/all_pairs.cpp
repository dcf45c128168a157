// Neighbour queries by brute force, a vector of queries at a time.
#include "kernels/distance.hpp"
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<double>;

/// Calls visit(row, squared distances) for each of the points.
template <class Visit>
HWY_INLINE void scan(Columns queries, std::size_t first, PointView points, const Visit& visit) {
  with_dimension(points.d, [&](auto d) ENTROSPAN_INLINE_LAMBDA {
    for (std::size_t row = 0; row < points.n; ++row) {
      const Splatted<double, decltype(d)> point(points.data + row * d, 1);
      visit(row, squares_to(d, point, queries.values + first, queries.stride));
    }
  });
}

void kth_squares(Columns queries, Span span, PointView points, std::size_t k, double* scratch,
                 double* squares) {
  for (std::size_t first = span.begin; first < span.end; first += kWidth) {
    for (std::size_t rank = 0; rank < k; ++rank) {
      store(splat(kInfinity<double>), scratch + rank * kWidth);
    }
    double* const last = scratch + (k - 1) * kWidth;
    scan(queries, first, points, [&](std::size_t, Vec<double> square) ENTROSPAN_INLINE_LAMBDA {
      if (hn::AllFalse(kTag<double>, square < load(last))) return;
      // An insertion into each lane's sorted list, in which no step waits for another.
      auto lower = splat(0.0);
      for (double* rank = scratch; rank <= last; rank += kWidth) {
        const auto held = load(rank);
        store(hn::Max(lower, hn::Min(held, square)), rank);
        lower = held;
      }
    });
    store(load(last), squares + first);
  }
}

void nearest_points(Columns queries, Span span, PointView points, double* squares, double* rows) {
  for (std::size_t first = span.begin; first < span.end; first += kWidth) {
    auto least = splat(kInfinity<double>);
    auto nearest = splat(0.0);
    scan(queries, first, points, [&](std::size_t row, Vec<double> square) ENTROSPAN_INLINE_LAMBDA {
      const auto number = splat(static_cast<double>(static_cast<std::int64_t>(row)));
      nearest = hn::IfThenElse(square < least, number, nearest);
      least = hn::Min(least, square);
    });
    store(least, squares + first);
    store(nearest, rows + first);
  }
}

void weigh_within(Columns queries, Span span, const double* squares, PointView points,
                  const double* weights, double* totals) {
  for (std::size_t first = span.begin; first < span.end; first += kWidth) {
    const auto reach = load(squares + first);
    auto total = splat(0.0);
    scan(queries, first, points, [&](std::size_t row, Vec<double> square) ENTROSPAN_INLINE_LAMBDA {
      total = total + hn::IfThenElseZero(square <= reach, splat(weights[row]));
    });
    store(total, totals + first);
  }
}

}  // namespace

void add_all_pairs_kernels(Kernels& table) {
  table.kth_squares = kth_squares;
  table.nearest_points = nearest_points;
  table.weigh_within = weigh_within;
}

}  // namespace entrospan::detail::ENTROSPAN_TARGET
