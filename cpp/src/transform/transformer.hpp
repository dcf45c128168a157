// Runs a transform's stages on one window at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "entrospan/points.hpp"
#include "support/random.hpp"
#include "transform/cells.hpp"
#include "transform/transform.hpp"

namespace entrospan::detail {

/// Holds the working memory. Its random draws depend on the seed and the window's values alone, so
/// no result depends on how windows are chunked, batched or shared between threads.
class Transformer {
 public:
  /// Takes memory now for windows of up to n rows, so that no later one has to.
  void reserve(std::size_t n, std::size_t past, std::size_t d);

  /// Writes the transformed `window`, before which lie `past` more rows. NaN is a missing value.
  void apply(const Transform& transform, PointView window, std::size_t past, double* values);

  /// The last window's rows as they entered Whitening, and as they left it, if it has that stage.
  [[nodiscard]] const std::vector<double>& unwhitened() const { return unwhitened_; }
  [[nodiscard]] const std::vector<double>& whitened() const { return whitened_; }

 private:
  void run(const Dequantise& stage);
  void run(const Marginals& stage);
  void run(NormalScores stage);
  void run(const Prediction& stage);
  void run(const Whitening& stage);
  void run(NormalCdf stage);

  void map_values(const Marginal& marginal, std::size_t first, std::size_t count);
  void map_cells(const Marginal& marginal, std::size_t first, std::size_t count);
  void predict_across_gaps(const Prediction& stage);
  void walk_in_cells(const Whitening& stage);
  void draw_missing(const Whitening& stage);
  Random& random();

  PointView window_{};
  std::size_t past_ = 0;
  double* values_ = nullptr;
  std::uint64_t seed_ = 0;
  std::optional<Random> random_;

  Repeats repeats_;
  CellFinder finder_;
  std::vector<std::size_t> rounded_;  ///< the columns whose cells the next stage has yet to use
  std::vector<Cell> cells_;
  std::vector<std::size_t> missing_;  ///< the places, ascending, of the values that were drawn
  std::vector<double> unwhitened_;
  std::vector<double> whitened_;
  std::vector<double> series_;  ///< standardised, a column at a time, with the past
  std::vector<double> scratch_;
};

}  // namespace entrospan::detail
