// Boruvka's algorithm on the edges to near neighbours, with a search only where they fall short.
#pragma once

#include <cstddef>
#include <vector>

#include "emst/edge_pool.hpp"
#include "emst/forest.hpp"
#include "emst/neighbour_source.hpp"
#include "kernels/layout.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

class Boruvka {
 public:
  /// Writes the n - 1 edges between the source's points. `edges` needs room for n.
  void span(const Columns& points, std::size_t n, NeighbourSource& source, SquaredEdge* edges,
            Team& team);

 private:
  void list_candidates(Chunk& chunk, Team& team, std::size_t worker);
  void offer_candidates(Chunk& chunk, std::size_t worker);
  void search_uncertain_points(Chunk& chunk, Team& team, std::size_t worker);
  void accept_offers();

  double least_square_ = 0;
  Columns points_{};
  NeighbourSource* source_ = nullptr;
  Forest forest_;
  Buffer<double> radii_;  // squared: the candidates account for any other component that is nearer
  std::vector<EdgePool> candidate_pools_;  // one for each worker
  std::vector<EdgePool> offer_pools_;
  std::size_t slab_size_ = 0;
};

}  // namespace entrospan::detail
