// The null: where windows in which nothing has changed come from, and the tails fitted to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "detect/window_loop.hpp"
#include "entrospan/points.hpp"
#include "transform/table.hpp"

namespace entrospan::detail {

/// Independent uniform points, which any distribution's own points become on the cube.
class UniformWindows final : public WindowSource {
 public:
  UniformWindows(std::size_t values, std::uint64_t seed) : values_(values), seed_(seed) {}
  void copy(std::size_t index, std::size_t before, double* rows) const override;

 private:
  std::size_t values_;
  std::uint64_t seed_;
};

/// Random subsets of a table's rows.
class SubsetWindows final : public WindowSource {
 public:
  SubsetWindows(PointView sample, std::size_t n, std::uint64_t seed)
      : sample_(sample), n_(n), seed_(seed) {}
  void copy(std::size_t index, std::size_t before, double* rows) const override;

 private:
  PointView sample_;
  std::size_t n_;
  std::uint64_t seed_;
};

/// Contiguous stretches of a recording, which keep its memory.
class StretchWindows final : public WindowSource {
 public:
  StretchWindows(PointView recording, std::size_t n, const Row* starts)
      : recording_(recording), n_(n), starts_(starts) {}
  void copy(std::size_t index, std::size_t before, double* rows) const override;

 private:
  PointView recording_;
  std::size_t n_;
  const Row* starts_;
};

/// A Pearson III law: the gamma with a given mean, deviation and skewness.
struct PearsonTail {
  double mean = 0;
  double deviation = 1;
  double skewness = 0;

  static PearsonTail fit(const std::vector<double>& values);

  /// 1 / the chance of a larger value.
  [[nodiscard]] double inverse_pvalue(double value) const;
};

/// -ln of the Monte Carlo p-value, as a function of a statistic that is itself about -ln p.
Table monte_carlo_tail(std::vector<double> simulated);

}  // namespace entrospan::detail
