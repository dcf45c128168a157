#include "emst/boruvka.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "emst/grid.hpp"
#include "kernels/kernels.hpp"

namespace entrospan::detail {
namespace {

/// A branch would go either way at random, and one call often waits for the last one's store, so
/// this works on the bits, which are in the order of the squares.
void keep_shorter(SquaredEdge& best, const SquaredEdge& candidate) {
  std::array<std::int64_t, 2> held{};
  std::array<std::int64_t, 2> offered{};
  std::memcpy(held.data(), &best, sizeof best);
  std::memcpy(offered.data(), &candidate, sizeof candidate);
  const std::int64_t shorter = -static_cast<std::int64_t>(offered[0] < held[0]);
  held = {std::min(held[0], offered[0]), held[1] ^ ((held[1] ^ offered[1]) & shorter)};
  std::memcpy(&best.square, &held[0], sizeof held[0]);
  std::memcpy(&best.from, &held[1], sizeof held[1]);
}

/// The shortest edges that a chunk has offered to components that it may not write to. Forgetting
/// one costs only a needless offer, or a wider search.
class Offered {
 public:
  Offered() { components_.fill(kNoIndex); }

  [[nodiscard]] double shortest(Index component, double otherwise) const {
    const std::size_t slot = slot_of(component);
    return components_[slot] == component ? squares_[slot] : otherwise;
  }

  void note(Index component, double square) {
    components_[slot_of(component)] = component;
    squares_[slot_of(component)] = square;
  }

 private:
  static constexpr unsigned kSlotBits = 8;
  static std::size_t slot_of(Index component) {
    return component * 0x9E3779B9U >> (32 - kSlotBits);
  }

  std::array<Index, 1U << kSlotBits> components_;
  std::array<double, 1U << kSlotBits> squares_;
};

/// Best edges lengthen a little each round, and looking somewhat further than needed spares most
/// repeat searches. But a radius that falls short only by its rounding allowance means ties, and
/// then it is enough to clear those.
double radius_worth_clearing(double radius, double bound, std::size_t d) {
  constexpr double kTieRatio = 1.001;
  return radius * kTieRatio < bound ? radius * (1 + 3 / static_cast<double>(d))
                                    : radius * kTieRatio;
}

}  // namespace

void Boruvka::span(const Columns& points, std::size_t n, NeighbourSource& source,
                   SquaredEdge* edges, Team& team) {
  points_ = points;
  source_ = &source;
  least_square_ = least_square_on_grid(points, n);
  radii_.reserve(n);
  // One slab holds all that a small input can need, so later ones allocate nothing.
  slab_size_ = std::max(n / 4, std::min<std::size_t>(2 * kListSize * n, 1U << 19U));
  for (auto* pools : {&candidate_pools_, &offer_pools_}) {
    pools->resize(team.size());
    for (EdgePool& pool : *pools) pool.reset(slab_size_);
  }
  const auto for_each_chunk = [&](const auto& work) {
    team.run(forest_.chunks().size(),
             [&](std::size_t task, std::size_t worker) { work(forest_.chunks()[task], worker); });
  };

  source.start_listing(team);
  forest_.reset(source, edges, team);
  for_each_chunk([&](Chunk& chunk, std::size_t worker) { list_candidates(chunk, team, worker); });
  while (forest_.component_count() > 1) {
    for_each_chunk([&](Chunk& chunk, std::size_t worker) { offer_candidates(chunk, worker); });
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

void Boruvka::list_candidates(Chunk& chunk, Team& team, std::size_t worker) {
  EdgePool& pool = candidate_pools_[worker];
  EdgeList& candidates = chunk.candidates;
  candidates.begin = candidates.end = pool.start(kListSize * size_of(chunk.points));
  LeafLists lists;
  WorkMeter meter(team, worker);
  for (std::size_t group = chunk.groups.begin; group < chunk.groups.end; ++group) {
    const Span whole = source_->group(group);
    for (Index first = whole.begin; first < whole.end; first += kLeafSize) {
      const Span span{first, std::min<Index>(whole.end, first + kLeafSize)};
      meter.add(source_->list(group, span, lists, worker) * points_.d);
      // A grid's step takes back the rounding allowance, for which every tie would need a search.
      std::transform(lists.radii, lists.radii + size_of(span), &radii_[first], [&](double radius) {
        return radius > 0 ? std::max(radius, least_square_) : 0;
      });
      candidates.end = kernels().list_candidate_edges(points_, span, lists, chunk.points.begin,
                                                      radii_.data(), candidates.end);
    }
  }
  pool.finish_at(candidates.end);
}

/// Drops the candidates that now lie inside a component, and offers the others at both their ends.
void Boruvka::offer_candidates(Chunk& chunk, std::size_t worker) {
  const Index* const components = forest_.components();
  SquaredEdge* const best = forest_.best_edges();
  const EdgeList all = chunk.candidates;
  SquaredEdge* kept = all.begin;
  for (const SquaredEdge* next = all.begin; next < all.end; ++next) {
    const bool joins = components[next->from] != components[next->to];
    *kept = *next;
    kept += joins;
  }
  chunk.candidates.end = kept;

  SquaredEdge* offers = offer_pools_[worker].start(2 * static_cast<std::size_t>(kept - all.begin));
  chunk.offers.begin = offers;
  Offered offered;
  const Span owned = chunk.points;
  const auto offer = [&](const SquaredEdge& edge, Index end, Index other_end) {
    const Index component = components[end];
    if (contains(owned, component)) {
      keep_shorter(best[component], edge);
    } else if (edge.square < offered.shortest(component, std::numeric_limits<double>::infinity())) {
      offered.note(component, edge.square);
      *offers++ = {edge.square, end, other_end};
    }
  };
  for (const SquaredEdge* edge = all.begin; edge < kept; ++edge) {
    offer(*edge, edge->from, edge->to);
    offer(*edge, edge->to, edge->from);
  }
  offer_pools_[worker].finish_at(chunk.offers.end = offers);
}

/// A point whose radius reaches its component's best edge cannot improve on it. The others search,
/// and their radii grow to what they have ruled out. Best edges are only read here.
void Boruvka::search_uncertain_points(Chunk& chunk, Team& team, std::size_t worker) {
  const Index* const components = forest_.components();
  const SquaredEdge* const best = forest_.best_edges();
  double* const radii = radii_.data();
  chunk.offers.begin = chunk.offers.end = offer_pools_[worker].start(size_of(chunk.points));
  Offered offered;
  const auto bound_of = [&](Index component) {
    return offered.shortest(component, best[component].square);
  };
  WorkMeter meter(team, worker);
  Queries queries;

  const auto search = [&](std::size_t group, std::size_t uncertain) {
    queries.count = 0;
    for (std::size_t i = 0; i < uncertain; ++i) {
      const std::size_t q = queries.count;
      const Index point = queries.point[q] = queries.point[i];
      const double bound = bound_of(components[point]);
      queries.component[q] = components[point];
      queries.floor[q] = radius_worth_clearing(radii[point], bound, points_.d);
      queries.bound[q] = std::max(bound, queries.floor[q]);
      queries.found[q] = kNoIndex;
      queries.count += radii[point] < bound;
    }
    if (queries.count == 0) return;
    source_->search(group, queries, worker);
    for (std::size_t q = 0; q < queries.count; ++q) {
      radii[queries.point[q]] = std::max(radii[queries.point[q]], queries.bound[q]);
      if (queries.found[q] == kNoIndex) continue;
      if (queries.found_square[q] < bound_of(queries.component[q])) {
        offered.note(queries.component[q], queries.found_square[q]);
        *chunk.offers.end++ = {queries.found_square[q], queries.point[q], queries.found[q]};
      }
    }
    meter.add(queries.count * points_.d * (forest_.size() / kLeafSize));  // at the worst
  };

  for (std::size_t group = chunk.groups.begin; group < chunk.groups.end; ++group) {
    const Index sole = source_->sole_component(group);
    if (sole != kNoIndex && sole == forest_.largest()) continue;
    const Span span = source_->group(group);
    std::size_t uncertain = 0;
    for (Index point = span.begin; point < span.end; ++point) {
      queries.point[uncertain] = point;
      uncertain += radii[point] < best[components[point]].square;
      if (uncertain == kLeafSize) search(group, std::exchange(uncertain, 0));
    }
    search(group, uncertain);
  }
  offer_pools_[worker].finish_at(chunk.offers.end);
}

/// An offer is for the component of its `from` end.
void Boruvka::accept_offers() {
  for (const Chunk& chunk : forest_.chunks()) {
    std::for_each(chunk.offers.begin, chunk.offers.end, [&](const SquaredEdge& edge) {
      keep_shorter(forest_.best_edges()[forest_.components()[edge.from]], edge);
    });
  }
  for (EdgePool& pool : offer_pools_) pool.reset(slab_size_);
}

}  // namespace entrospan::detail
