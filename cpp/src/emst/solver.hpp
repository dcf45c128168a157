// Chooses an engine for the points at hand, and keeps its memory from one call to the next.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emst/boruvka.hpp"
#include "emst/dense_source.hpp"
#include "emst/radix_sort.hpp"
#include "emst/tree_source.hpp"
#include "entrospan/points.hpp"
#include "kernels/layout.hpp"
#include "neighbours/kd_tree.hpp"
#include "support/buffer.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Tests and benchmarks may insist on an engine. Users have no need to.
enum class Engine : std::uint8_t { kAutomatic, kPrim, kTree, kDense };

/// How many threads one tree of these points can keep busy.
std::size_t useful_threads(PointView points);

/// Builds trees of points that are already checked: finite, and with no difference above 2^482.
/// Squares that underflow count as they come out; see extreme_scales.hpp. Once it has seen an
/// input's shape, a solver on one thread needs no more memory for others like it.
class Solver {
 public:
  explicit Solver(Engine engine = Engine::kAutomatic) : engine_(engine) {}

  /// Writes the n - 1 edges between rows, in no order. `edges` needs room for n.
  void span(PointView points, SquaredEdge* edges, Team& team);

  /// Writes each window's n - 1 squared edge lengths, in no order. Small windows are fastest in
  /// multiples of kPrimBatch.
  void squared_lengths(WindowsView windows, double* squares, Team& team);

 private:
  [[nodiscard]] bool suits_prim(std::size_t n, std::size_t d) const;
  [[nodiscard]] bool tree_wins_with_ends(PointView points) const;
  double* prim_scratch(WindowsView windows);
  void span_line(PointView points, SquaredEdge* edges, Team& team);
  void span_by_boruvka(PointView points, SquaredEdge* edges, Team& team);
  NeighbourSource& choose_source(Team& team);
  bool dense_would_win(Team& team);

  Engine engine_;
  Buffer<double> prim_scratch_;
  Buffer<SquaredEdge> window_edges_;
  Buffer<KeyedRow> line_;
  KdTree tree_;
  TreeSource tree_source_{tree_};
  DenseSource dense_source_;
  Boruvka boruvka_;
};

}  // namespace entrospan::detail
