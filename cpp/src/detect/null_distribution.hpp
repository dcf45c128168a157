// What simulated values tell of a statistic's distribution when nothing has changed.
#pragma once

#include <vector>

namespace entrospan::detail {

/// A Pearson III law: the gamma with a given mean, deviation and skewness.
struct FittedTail {
  double mean = 0;
  double deviation = 1;
  double skewness = 0;

  static FittedTail fit(const std::vector<double>& values);

  /// The standard normal value that is as likely to be exceeded.
  [[nodiscard]] double normal_score(double value) const;
};

/// Monte Carlo p-values for evidence on the scale of -ln p.
struct RankTable {
  std::vector<double> evidence;  ///< ascending
  std::vector<double> pvalues;  ///< entry i is for evidence up to evidence[i]; one more, for beyond

  static RankTable from_simulation(std::vector<double> simulated);

  [[nodiscard]] double pvalue(double observed) const;
};

}  // namespace entrospan::detail
