// Each component statistic against its formula, written out in plain double precision.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "brute_force.hpp"
#include "clouds.hpp"
#include "detect/omnibus.hpp"

namespace entrospan::testing {
namespace {

using namespace detail;
using Values = std::vector<double>;

constexpr double kPi = 3.141592653589793;

double normal_quantile(double u) {
  double low = -9;
  double high = 9;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(-middle / std::sqrt(2.0)) / 2 < u ? low : high) = middle;
  }
  return low;
}

template <class Term>
double sum_of(std::size_t count, const Term& term) {
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) total += term(i);
  return total;
}

double covariance(const Values& x, const Values& y) {
  const auto n = static_cast<double>(x.size());
  const double mean = sum_of(x.size(), [&](auto i) { return x[i]; }) / n;
  return sum_of(x.size(), [&](auto i) { return (x[i] - mean) * y[i]; }) / (n - 1);
}

double cosine(std::size_t k, double u) {
  return std::sqrt(2.0) * std::cos(kPi * static_cast<double>(k) * u);
}

class Formulas {
 public:
  Formulas(const Cloud& cloud, const Omnibus& omnibus)
      : count_(cloud.view().n), n_(static_cast<double>(count_)), u_(cloud.view().d), z_(u_.size()) {
    for (std::size_t i = 0; i < cloud.values.size(); ++i) {
      u_[i % u_.size()].push_back(cloud.values[i]);
      z_[i % u_.size()].push_back(normal_quantile(cloud.values[i]));
    }
    add_columns();
    add_bands();
    add_pairs();
    add_kernels(omnibus.scan);
    const auto d = static_cast<double>(u_.size());
    const double short_edge = std::sqrt(omnibus.short_square);
    for (const double length : prim_lengths(cloud.view())) {
      const double shortfall = std::min(d * std::log(short_edge / length), 4.0);
      values["tree_length"] += shortfall - d * std::log(short_edge);
      values["short_edges"] += std::max(shortfall, 0.0);
    }
  }

  std::map<std::string, double> values;

 private:
  void keep_largest(const char* name, double value) {
    values[name] = std::max(values[name], value);
  }

  void add_columns() {
    const auto d = static_cast<double>(u_.size());
    double roots = 0;
    double least_tail = 1;
    for (std::size_t j = 0; j < u_.size(); ++j) {
      const double shift = std::pow(sum_of(count_, [&](auto i) { return z_[j][i]; }), 2) / n_;
      values["all_means"] += shift;
      keep_largest("one_mean", shift);
      const double variance = covariance(z_[j], z_[j]);
      const double deviance = (n_ - 1) * (variance - 1 - std::log(variance));
      roots += (variance > 1 ? 1 : -1) * std::sqrt(deviance);
      keep_largest("one_variance", deviance);
      for (const double u : u_[j]) least_tail = std::min({least_tail, u, 1 - u});
      keep_largest(
          "column_smooth_test", sum_of(4, [&](auto k) {
            return std::pow(sum_of(count_, [&](auto i) { return cosine(3 + k, u_[j][i]); }), 2) /
                   n_;
          }));
    }
    values["all_variances"] = roots * roots / d;
    values["far_point"] = -2 * std::log(2 * n_ * d * least_tail);
  }

  void add_bands() {
    for (const double width : {1, 2, 4, 8, 16}) {
      Values counts;
      for (const Values& column : u_) {
        for (double first = 0; first + width <= 64; ++first) {
          counts.push_back(sum_of(count_, [&](auto i) {
            return 64 * column[i] >= first && 64 * column[i] < first + width ? 1 : 0;
          }));
        }
      }
      const auto deviance = [&](double count) {
        const double expected = n_ * width / 64;
        return 2 * (count > 0 ? count * std::log(count / expected) : 0) +
               2 * (n_ - count) * std::log((n_ - count) / (n_ - expected));
      };
      keep_largest("fullest_band", deviance(*std::max_element(counts.begin(), counts.end())));
      keep_largest("emptiest_band", deviance(*std::min_element(counts.begin(), counts.end())));
    }
  }

  void add_pairs() {
    for (std::size_t j = 0; j < u_.size(); ++j) {
      for (std::size_t k = 0; k < j; ++k) {
        const double explained = std::pow(covariance(z_[j], z_[k]), 2) /
                                 (covariance(z_[j], z_[j]) * covariance(z_[k], z_[k]));
        const double deviance = -(n_ - 2.5) * std::log(1 - explained);
        values["all_correlations"] += deviance;
        keep_largest("one_correlation", deviance);
        if (j - k > 12) continue;
        keep_largest("pair_smooth_test", sum_of(16, [&](auto term) {
                       const auto product = [&](auto i) {
                         return cosine(1 + term / 4, u_[j][i]) * cosine(1 + term % 4, u_[k][i]);
                       };
                       return std::pow(sum_of(count_, product), 2) / n_;
                     }));
      }
    }
  }

  void add_kernels(const ScanKernels& scan) {
    const auto [centres, scale, height] = scan.view();
    for (std::size_t k = 0; k < kScanKernels; ++k) {
      double weight = 0;
      for (std::size_t i = 0; i < count_; ++i) {
        double product = 1;
        for (std::size_t j = 0; j < u_.size(); ++j) {
          const double gap = scale * u_[j][i] - centres[j * kScanKernels + k];
          product *= std::max(0.0, height - gap * gap);
        }
        weight += product * product;
      }
      const double score = 2 * (std::sqrt(weight * scan.count_per_weight()[k]) -
                                std::sqrt(n_ * scan.uniform_shares()[k]));
      values["all_kernels"] += score * score;
      keep_largest(score > 0 ? "fullest_kernel" : "emptiest_kernel", score * score);
    }
  }

  std::size_t count_;
  double n_;
  std::vector<Values> u_;
  std::vector<Values> z_;
};

TEST_CASE("each component is its formula") {
  for (const auto& [n, d] : {std::pair<std::size_t, std::size_t>{40, 1}, {300, 3}, {90, 70}}) {
    const Cloud cloud = uniform_cloud(n, d);
    const Design design{n, d, Statistic::kOmnibus, 0.5, 0};
    Omnibus omnibus(design);
    omnibus.short_square = std::pow(prim_lengths(cloud.view())[n / 4], 2);
    Formulas expected(cloud, omnibus);
    const Row start = 0;
    Findings found{};
    WindowLoop(design, true)
        .run(StretchWindows(cloud.view(), design.window, &start), 1, {}, false, {},
             [&](const SpannedWindow& window) { found = omnibus.measure(window); });
    for (std::size_t k = 0; k < kComponentCount; ++k) {
      const std::string name = kComponents[k].name;
      CAPTURE(name);
      CHECK(found[k].value == doctest::Approx(expected.values[name]).epsilon(2e-4));
    }
  }
}

TEST_CASE("the weights add up to one") {
  CHECK(sum_of(kComponentCount, [](auto k) { return kComponents[k].weight; }) ==
        doctest::Approx(1));
}

TEST_CASE("a scan kernel's count has the mean and the variance that it is given") {
  const ScanKernels scan(3);
  Summariser summariser;
  const Cloud cloud = uniform_cloud(400 * 500, 3);
  Values counts;
  for (std::size_t i = 0; i < 400; ++i) {
    const Summary& sums = summariser.summarise({&cloud.values[i * 1500], 500, 3}, scan);
    counts.push_back(std::pow(sums.root_counts[7], 2));
  }
  const double share = scan.uniform_shares()[7];
  CHECK(sum_of(400, [&](auto i) { return counts[i]; }) / 400 ==
        doctest::Approx(500 * share).epsilon(0.03));
  CHECK(covariance(counts, counts) == doctest::Approx(500 * share * (1 - share)).epsilon(0.2));
}

TEST_CASE("a Pearson tail with the moments of a gamma law gives its p-values") {
  const PearsonTail tail{4, 2, 1};  // of shape 4
  for (const double x : {2.0, 6.0, 10.0}) {
    const double exact = std::exp(-x) * (1 + x + x * x / 2 + x * x * x / 6);
    CHECK(tail.inverse_pvalue(x) * exact == doctest::Approx(1).epsilon(0.02));
  }
}

}  // namespace
}  // namespace entrospan::testing
