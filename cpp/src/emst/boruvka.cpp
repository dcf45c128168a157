#include "emst/boruvka.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace entrospan::detail {
namespace {

constexpr double kTieRatio = 1.001;

/// Edges waiting to be measured together, so that their cache misses and sums overlap.
struct EdgeBatch {
  static constexpr std::size_t kCapacity = 256;
  std::size_t count = 0;
  std::array<Index, kCapacity> from;
  std::array<Index, kCapacity> to;
  std::array<double, kCapacity> squares;

  void measure(const Columns& points) {
    std::fill_n(squares.begin(), count, 0.0);
    for (std::size_t axis = 0; axis < points.d; ++axis) {
      const double* column = points.values + axis * points.stride;
      for (std::size_t i = 0; i < count; ++i) {
        const double step = column[from[i]] - column[to[i]];
        squares[i] += step * step;
      }
    }
  }
};

void keep_shorter(SquaredEdge& best, const SquaredEdge& candidate) {
  // Choosing the destination avoids a branch that would go either way at random.
  SquaredEdge discarded;
  const std::array<SquaredEdge*, 2> destinations{&discarded, &best};
  *destinations[candidate.square < best.square] = candidate;
}

/// What one chunk has learnt about components' best edges while the shared ones are read-only.
/// Forgetting one only widens a later search.
class PrivateBounds {
 public:
  explicit PrivateBounds(const SquaredEdge* shared) : shared_(shared) { keys_.fill(kNoIndex); }

  [[nodiscard]] double of(Index component) const {
    const std::size_t slot = slot_of(component);
    return keys_[slot] == component ? squares_[slot] : shared_[component].square;
  }

  void lower(Index component, double square) {
    keys_[slot_of(component)] = component;
    squares_[slot_of(component)] = square;
  }

 private:
  static constexpr unsigned kSlotBits = 8;
  static std::size_t slot_of(Index component) {
    return component * 0x9E3779B9U >> (32 - kSlotBits);
  }

  const SquaredEdge* shared_;
  std::array<Index, 1U << kSlotBits> keys_;
  std::array<double, 1U << kSlotBits> squares_;
};

}  // namespace

NeighbourLists Boruvka::reserve_lists(std::size_t n) {
  return {neighbours_.reserve(n * kListSize), radii_.reserve(n)};
}

void Boruvka::span(const Columns& points, std::size_t n, NeighbourSource& source,
                   SquaredEdge* edges, Team& team) {
  points_ = points;
  source_ = &source;
  source.list_neighbours(reserve_lists(n), team);
  forest_.reset(source, edges, team);
  listed_.reserve(n);
  offers_.reserve(n);
  const auto for_each_chunk = [&](const auto& work) {
    team.run(forest_.chunks().size(),
             [&](std::size_t task, std::size_t worker) { work(forest_.chunks()[task], worker); });
  };
  for_each_chunk([&](Chunk& chunk, std::size_t) {
    std::iota(&listed_[chunk.points.begin], &listed_[chunk.points.end], chunk.points.begin);
  });

  while (forest_.component_count() > 1) {
    for_each_chunk([&](Chunk& chunk, std::size_t) { offer_listed_neighbours(chunk); });
    accept_offers();
    source.start_round(forest_.components(), team);
    for_each_chunk(
        [&](Chunk& chunk, std::size_t worker) { search_uncertain_points(chunk, team, worker); });
    accept_offers();
    forest_.merge_along_best_edges(team);
  }
  // Every root but the last left its edge behind.
  edges[forest_.components()[0]] = edges[n - 1];
}

/// Each point offers its component the nearest listed neighbour outside it. Components only grow,
/// so a point that has none will never have one again.
void Boruvka::offer_listed_neighbours(Chunk& chunk) {
  const Index* const components = forest_.components();
  const Index* const neighbours = neighbours_.data();
  SquaredEdge* const best = forest_.best_edges();
  Index* const listed = &listed_[chunk.points.begin];
  Offer* const offers = &offers_[chunk.points.begin];
  std::size_t still_listed = 0;
  std::size_t offer_count = 0;
  EdgeBatch batch;
  for (std::size_t first = 0; first < chunk.listed_count; first += EdgeBatch::kCapacity) {
    const std::size_t last = std::min(chunk.listed_count, first + EdgeBatch::kCapacity);
    std::size_t count = 0;
    for (std::size_t i = first; i < last; ++i) {
      const Index point = listed[i];
      const Index* list = neighbours + std::size_t{point} * kListSize;
      std::size_t own_so_far = 1;
      std::size_t rank = 0;
      for (std::size_t r = 0; r < kListSize; ++r) {
        own_so_far &= components[list[r]] == components[point];
        rank += own_so_far;
      }
      batch.from[count] = point;
      batch.to[count] = list[rank - own_so_far];
      count += 1 - own_so_far;
    }
    batch.count = count;
    batch.measure(points_);
    for (std::size_t i = 0; i < count; ++i) {
      const Index point = listed[still_listed++] = batch.from[i];
      if (chunk.owns(components[point])) {
        keep_shorter(best[components[point]], {batch.squares[i], point, batch.to[i]});
      } else {
        offers[offer_count++] = {point, batch.to[i]};
      }
    }
  }
  chunk.listed_count = still_listed;
  chunk.offer_count = offer_count;
}

/// A point whose radius reaches its component's best edge cannot improve on it. The others search,
/// and their radii grow to what they have ruled out.
void Boruvka::search_uncertain_points(Chunk& chunk, Team& team, std::size_t worker) {
  const Index* const components = forest_.components();
  const SquaredEdge* const best = forest_.best_edges();
  double* const radii = radii_.data();
  // Best edges lengthen a little each round. Looking this much further spares most repeat searches.
  const double lookahead = 1 + 2 / static_cast<double>(points_.d);
  PrivateBounds bounds(best);
  Queries queries;
  std::size_t unchecked_queries = 0;

  const auto search = [&](std::size_t group, std::size_t candidates) {
    queries.count = 0;
    for (std::size_t i = 0; i < candidates; ++i) {
      const Index point = queries.point[i];
      const double bound = bounds.of(components[point]);
      const std::size_t q = queries.count;
      queries.point[q] = point;
      queries.component[q] = components[point];
      // A radius that falls short only by its rounding allowance means ties: look no further.
      queries.floor[q] = radii[point] * kTieRatio < bound ? radii[point] * lookahead : 0;
      queries.bound[q] = std::max(bound, queries.floor[q]);
      queries.found[q] = kNoIndex;
      queries.count += radii[point] < bound;
    }
    if (queries.count == 0) return;
    source_->search(group, queries, worker);
    for (std::size_t q = 0; q < queries.count; ++q) {
      radii[queries.point[q]] = std::max(radii[queries.point[q]], queries.bound[q]);
      if (queries.found[q] != kNoIndex &&
          queries.found_square[q] < bounds.of(queries.component[q])) {
        bounds.lower(queries.component[q], queries.found_square[q]);
        offers_[chunk.points.begin + chunk.offer_count++] = {queries.point[q], queries.found[q]};
      }
    }
    if ((unchecked_queries += queries.count * points_.d) > 1024) {
      team.checkpoint(worker);
      unchecked_queries = 0;
    }
  };

  for (std::size_t group = chunk.groups.begin; group < chunk.groups.end; ++group) {
    const Index sole = source_->sole_component(group);
    if (sole != kNoIndex && sole == forest_.largest()) continue;
    const Span span = source_->group(group);
    std::size_t candidates = 0;
    for (Index point = span.begin; point < span.end; ++point) {
      queries.point[candidates] = point;
      candidates += radii[point] < best[components[point]].square;
      if (candidates == kLeafSize) search(group, std::exchange(candidates, 0));
    }
    search(group, candidates);
  }
}

void Boruvka::accept_offers() {
  EdgeBatch batch;
  for (Chunk& chunk : forest_.chunks()) {
    const Offer* const offers = &offers_[chunk.points.begin];
    for (std::size_t first = 0; first < chunk.offer_count; first += EdgeBatch::kCapacity) {
      batch.count = std::min(EdgeBatch::kCapacity, chunk.offer_count - first);
      for (std::size_t i = 0; i < batch.count; ++i) {
        batch.from[i] = offers[first + i].from;
        batch.to[i] = offers[first + i].to;
      }
      batch.measure(points_);
      for (std::size_t i = 0; i < batch.count; ++i) {
        keep_shorter(forest_.best_edges()[forest_.components()[batch.from[i]]],
                     {batch.squares[i], batch.from[i], batch.to[i]});
      }
    }
    chunk.offer_count = 0;
  }
}

}  // namespace entrospan::detail
