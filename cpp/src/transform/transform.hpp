// A transform takes a window of raw values to the unit cube, where the reference's own points are
// uniform. It is a list of plain-data stages, which Python fits:
//
//   a box, or SciPy marginals   Dequantise, Marginals
//   a Gaussian                  Dequantise, Whitening, NormalCdf
//   a table of rows             Dequantise, Marginals, NormalScores, Whitening, Marginals
//   a recording                 Prediction, Whitening, Marginals
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "transform/guide.hpp"
#include "transform/table.hpp"

namespace entrospan::detail {

/// Finds the cell of each rounded value. The next stage draws from within it, by its own density.
struct Dequantise {
  /// For each column. If empty, cells are read from each window's own ties.
  std::vector<double> steps;
  /// For each column, how many repeats a window may have before its rounding is looked into.
  std::vector<std::size_t> usual_repeats;
};

struct Marginal {
  Table cdf;
  /// 1 for each segment that holds one tied value of a sample, which goes anywhere within its
  /// ranks: the distributional transform. Empty if there is none.
  std::vector<std::uint8_t> ties;
  /// The ends of the intervals that have density, ascending. Empty if any value may occur.
  std::vector<double> support;
  Guide guide = {};  ///< made by Transform::prepare
};

/// Sends each column through its own CDF. A value outside the support lands outside the cube.
struct Marginals {
  std::vector<Marginal> columns;
};

/// From (0, 1) to standard normal quantiles.
struct NormalScores {};

/// Multiplies the standardised value of a column, so many rows back.
struct Term {
  std::size_t column;
  std::size_t lag;
  double coefficient;
};

/// Predicts one column, in units of (value - centre) / unit.
struct Predictor {
  double centre;
  double unit;
  double intercept;
  std::vector<Term> terms;
  double deviation;           ///< of the prediction's error
  double marginal_deviation;  ///< of a value about which nothing is known
  double step;                ///< of the column's grid, which runs through the centre
};

/// Replaces each value by its innovation: the error of a linear prediction from the past. Where
/// gaps leave the prediction in doubt, the innovation is missing too.
struct Prediction {
  std::vector<Predictor> columns;
};

/// Replaces each row x by (x - mean) matrix, which should be standard normal. A missing value is
/// drawn given the rest of its row.
struct Whitening {
  std::vector<double> mean;
  std::vector<double> matrix;  ///< row-major: row j is the direction in which column j moves a row
};

struct NormalCdf {};

using Stage = std::variant<Dequantise, Marginals, NormalScores, Prediction, Whitening, NormalCdf>;

struct Transform {
  std::vector<Stage> stages;
  std::uint64_t seed = 0;

  /// The points are on the cube already, but may be rounded.
  static Transform of_cube(std::size_t d, std::uint64_t seed);

  /// The first stage of a kind, or null.
  template <class Kind>
  [[nodiscard]] const Kind* find() const {
    for (const Stage& stage : stages) {
      if (const Kind* found = std::get_if<Kind>(&stage)) return found;
    }
    return nullptr;
  }

  /// How many rows before a window it reads.
  [[nodiscard]] std::size_t past() const;

  /// Call before use. Throws unless the stages fit d columns and each other.
  void prepare(std::size_t d);
};

/// Throws unless the knots are as Table needs them.
void require_valid(const Table& table);

}  // namespace entrospan::detail
