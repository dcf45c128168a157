// Boruvka's algorithm on neighbour lists, with an engine's search only where they fall short.
#pragma once

#include <cstddef>

#include "buffer.hpp"
#include "emst/forest.hpp"
#include "emst/neighbour_source.hpp"
#include "kernels/layout.hpp"
#include "parallel.hpp"

namespace entrospan::detail {

class Boruvka {
 public:
  /// Room for the lists of n points, which an engine may also fill in part, as a trial.
  NeighbourLists reserve_lists(std::size_t n);

  /// Writes the n - 1 edges between the source's points. `edges` needs room for n.
  void span(const Columns& points, std::size_t n, NeighbourSource& source, SquaredEdge* edges,
            Team& team);

 private:
  void offer_listed_neighbours(Chunk& chunk);
  void search_uncertain_points(Chunk& chunk, Team& team, std::size_t worker);
  void accept_offers();

  /// A chunk's offers are stored as end points, at most one for each of its points.
  struct Offer {
    Index from;
    Index to;
  };

  Columns points_{};
  NeighbourSource* source_ = nullptr;
  Forest forest_;
  Buffer<Index> neighbours_;
  Buffer<double> radii_;  // squared: no unlisted point of another component is nearer
  Buffer<Index> listed_;  // each chunk's own, from the start of its range
  Buffer<Offer> offers_;  // likewise
};

}  // namespace entrospan::detail
