// The vectorised inner loops. Each source in this folder is compiled once per instruction set, in
// a namespace of its own, and fills in its entries of this table.
//
// Kernels see only plain data and never allocate: a standard-library function compiled here could
// be the copy that the linker hands to a caller on an older processor.
#pragma once

#include <cstddef>
#include <cstdint>

#include "entrospan/points.hpp"
#include "kernels/layout.hpp"
#include "kernels/window_layout.hpp"

namespace entrospan::detail {

struct Kernels {
  // values.cpp

  /// The least magnitude but 0 (infinite if none), and the greatest (not finite if any is not).
  Range (*magnitude_range)(const double* values, std::size_t count);
  /// The sum of value^exponent over values >= 0, with the same bits on every instruction set.
  double (*power_sum)(const double* values, std::size_t count, double exponent);
  /// Writes how many of the values are below each one.
  void (*rank_distinct)(const double* values, std::size_t count, std::uint32_t* ranks);

  // prim.cpp

  /// Writes n - 1 edges, or only their squared lengths, for each of up to kPrimBatch windows.
  /// `scratch` holds count * (d + kPrimExtraColumns) columns of `stride` >= n + 8 values.
  void (*prim_edges)(WindowsView windows, double* scratch, std::size_t stride, SquaredEdge* edges);
  void (*prim_lengths)(WindowsView windows, double* scratch, std::size_t stride, double* squares);

  // kd_build.cpp

  /// Writes d lows and then d highs.
  void (*bounding_box)(Columns points, Span span, double* box);
  /// Moves the points below `threshold` on `axis` to the front, and returns where the rest begin.
  /// `scratch` has room for the span's length.
  Index (*partition)(Columns points, Index* rows, Span span, std::size_t axis, double threshold,
                     Index* scratch);
  /// One bit for each point of `leaf` that equals `point`.
  LeafMask (*copies_in_leaf)(Columns points, Span leaf, Index point);

  // kd_neighbours.cpp

  /// Fills the lists of one leaf's points, and returns how many leaf scans that was worth.
  std::size_t (*list_leaf_neighbours)(const TreeView& tree, Index leaf, double* scratch,
                                      LeafLists& lists);
  std::size_t (*list_more_leaf_neighbours)(const TreeView& tree, Index leaf, double* scratch,
                                           LongLeafLists& lists);

  // candidates.cpp

  /// Writes the listed edges that a minimal tree might use, and returns their end. The points from
  /// `first_listed` up to these have been through here already, and have their radii.
  SquaredEdge* (*list_candidate_edges)(const Columns& points, Span span, const LeafLists& lists,
                                       Index first_listed, const double* radii, SquaredEdge* edges);

  // kd_search.cpp

  /// Answers queries that all lie in `leaf`. A node's label is its one component, or kNoIndex.
  /// Returns false if it ran out of patience: then finds hold, but bounds rule nothing out.
  bool (*search_tree)(const TreeView& tree, Index leaf, const Index* components,
                      const Index* node_labels, double* scratch, Queries& queries);

  // dense.cpp

  /// Offers every pair of a point in `first` and a later one in `second` to both their lists.
  void (*list_dense_neighbours)(const DenseView& dense, Span first, Span second, ListKey* keys,
                                float* limits);
  /// `scratch` has room for kLeafSize points.
  void (*search_dense)(const DenseView& dense, const Index* components, float* scratch,
                       Queries& queries);

  // window.cpp

  bool (*inside_unit_interval)(const double* values, std::size_t count);
  /// The sum of ln(max(value, floor)), for a normal floor above 0.
  double (*floored_log_sum)(const double* values, std::size_t count, double floor);
  /// Takes a block of u, or of u - 1 from 1/2 up, and writes kExpandedSize values, padded with 0.
  /// Returns the least magnitude.
  float (*expand_column)(const float* tails, std::size_t count, float* expanded);
  /// One of the two blocks must be padded with 0.
  float (*block_dot)(const float* first, const float* second, std::size_t count);
  /// Writes each kernel's total weight.
  void (*weigh_by_kernels)(PointView block, ScanView scan, float* weights);

  // all_pairs.cpp. The queries and the results are padded to whole vectors.

  /// Writes each query's k-th least squared distance to `points`. k is at most kMostRanks.
  void (*kth_squares)(Columns queries, Span span, PointView points, std::size_t k, double* squares);
  /// Writes each query's least squared distance to `points`, and the row at that distance.
  void (*nearest_points)(Columns queries, Span span, PointView points, double* squares,
                         double* rows);
  /// Writes the total weight of the points within each query's own squared radius.
  void (*weigh_within)(Columns queries, Span span, const double* squares, PointView points,
                       const double* weights, double* totals);

  // columns.cpp. NaN is a missing value.

  void (*sum_columns)(PointView points, Moments* columns);
  /// Clamps the values to the buckets' range, and writes the bucket of each.
  void (*find_buckets)(const Buckets& buckets, double* values, std::size_t count,
                       std::int32_t* found);
  /// The least distance of any value that is clearly off the grid of `step` through `origin`, or
  /// infinity. With a step of 0, the grid is the origin alone.
  double (*least_offset)(const double* values, std::size_t count, double origin, double step);

  // gaussian.cpp

  /// Writes (x - mean) matrix for each point x.
  void (*whiten)(PointView points, const double* mean, const double* matrix, double* whitened);
  void (*normal_cdf)(double* values, std::size_t count);
  /// The inverse of normal_cdf, to 3e-6.
  void (*normal_scores)(double* values, std::size_t count);
};

/// The table for the instruction set in use.
const Kernels& kernels();

}  // namespace entrospan::detail
