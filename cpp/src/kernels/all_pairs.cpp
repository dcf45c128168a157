// Neighbour queries by brute force, a vector of queries at a time.
#include <utility>

#include "kernels/distance.hpp"
#include "kernels/simd.hpp"

namespace entrospan::detail::ENTROSPAN_TARGET {
namespace {

constexpr std::size_t kWidth = kLanes<double>;
constexpr std::size_t kMostUntested = 400;  // points; among so few, most enter some lane's list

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

/// From the top down, so that no step waits for another.
template <std::size_t kRanks, std::size_t... kBelowTop>
HWY_INLINE void insert(Vec<double> (&list)[kRanks], Vec<double> value,
                       std::index_sequence<kBelowTop...> /*steps*/) {
  ((list[kRanks - 1 - kBelowTop] =
        hn::Max(list[kRanks - 2 - kBelowTop], hn::Min(list[kRanks - 1 - kBelowTop], value))),
   ...);
  list[0] = hn::Min(list[0], value);
}

/// Each lane keeps a sorted list of its kRanks least squares, in registers where there are enough.
template <std::size_t kRanks>
void kth_of_few(Columns queries, Span span, PointView points, std::size_t k, double* squares) {
  for (std::size_t first = span.begin; first < span.end; first += kWidth) {
    Vec<double> least[kRanks];
    for (auto& rank : least) rank = splat(kInfinity<double>);
    scan(queries, first, points, [&](std::size_t, Vec<double> square) ENTROSPAN_INLINE_LAMBDA {
      if (points.n > kMostUntested && hn::AllFalse(kTag<double>, square < least[kRanks - 1]))
        return;
      insert(least, square, std::make_index_sequence<kRanks - 1>());
    });
    double ranks[kRanks][kWidth];
    for (std::size_t rank = 0; rank < kRanks; ++rank) store(least[rank], ranks[rank]);
    store(load(ranks[k - 1]), squares + first);
  }
}

void kth_squares(Columns queries, Span span, PointView points, std::size_t k, double* squares) {
  (k <= 9    ? kth_of_few<9>
   : k <= 17 ? kth_of_few<17>
             : kth_of_few<kMostRanks>)(queries, span, points, k, squares);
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
