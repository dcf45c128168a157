#include "transform/transform.hpp"

#include <algorithm>
#include <functional>

#include "support/validation.hpp"

namespace entrospan::detail {
namespace {

constexpr std::size_t kMostStages = 16;
constexpr std::size_t kLongestLag = 1024;

void check(const Dequantise& stage, std::size_t d) {
  require(stage.steps.empty() || stage.steps.size() == d, "each column needs a step");
  require(std::all_of(stage.steps.begin(), stage.steps.end(), [](double h) { return h >= 0; }),
          "a step is negative");
  require(stage.usual_repeats.size() == d, "each column needs its usual repeats");
}

void check(Marginals& stage, std::size_t d) {
  require(stage.columns.size() == d, "each column needs a marginal");
  for (auto& [cdf, ties, support, guide] : stage.columns) {
    require_valid(cdf);
    require(ties.empty() || ties.size() + 1 == cdf.x.size(), "ties do not match their table");
    require(support.size() % 2 == 0 && std::is_sorted(support.begin(), support.end()),
            "a support is not a list of intervals");
    guide = Guide(cdf);
  }
}

void check(const Prediction& stage, std::size_t d) {
  require(stage.columns.size() == d, "each column needs a predictor");
  for (const Predictor& predictor : stage.columns) {
    require(predictor.unit > 0 && predictor.step > 0, "a predictor's unit or step is not positive");
    require(predictor.terms.size() <= kLongestLag + 2 * d, "a predictor has too many terms");
    for (const Term& term : predictor.terms) {
      require(term.column < d && term.lag >= 1 && term.lag <= kLongestLag,
              "a predictor reads a value that is not in the past");
    }
  }
}

void check(const Whitening& stage, std::size_t d) {
  require(stage.mean.size() == d && stage.matrix.size() == d * d, "a whitening has the wrong size");
}

void check(NormalScores /*stage*/, std::size_t /*d*/) {}
void check(NormalCdf /*stage*/, std::size_t /*d*/) {}

}  // namespace

void require_valid(const Table& table) {
  require(table.x.size() >= 2 && table.x.size() == table.y.size(), "a table has the wrong size");
  require(
      std::adjacent_find(table.x.begin(), table.x.end(), std::greater_equal<>()) == table.x.end(),
      "a table's knots do not rise");
}

Transform Transform::of_cube(std::size_t d, std::uint64_t seed) {
  const Marginal unit{{{0, 1}, {0, 1}}, {}, {0, 1}};
  return {{Dequantise{{}, std::vector<std::size_t>(d)}, Marginals{std::vector<Marginal>(d, unit)}},
          seed};
}

std::size_t Transform::past() const {
  std::size_t longest = 0;
  if (const auto* prediction = find<Prediction>()) {
    for (const Predictor& predictor : prediction->columns) {
      for (const Term& term : predictor.terms) longest = std::max(longest, term.lag);
    }
  }
  return longest;
}

void Transform::prepare(std::size_t d) {
  require(stages.size() <= kMostStages, "a transform has too many stages");
  for (Stage& stage : stages) {
    require(&stage == stages.data() || !std::holds_alternative<Prediction>(stage),
            "a prediction must be the first stage");
    std::visit([d](auto& each) { check(each, d); }, stage);
  }
}

}  // namespace entrospan::detail
