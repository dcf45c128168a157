#include "entrospan/two_sample.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "entrospan/emst.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"
#include "support/relabelling.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace {

using detail::CountPerLabelling;
using detail::kLabellings;
using detail::Marks;
using detail::Random;

/// The ends of each edge, as rows of the first sample followed by the second.
using Edges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

constexpr std::size_t kWordsPerThread = 20000;

void require_samples(PointView x, PointView y) {
  if (x.d != y.d) {
    throw std::invalid_argument("x has " + std::to_string(x.d) + " column(s), but y has " +
                                std::to_string(y.d));
  }
  if (x.n < 2 || y.n < 2) {
    throw std::invalid_argument("each sample needs at least 2 points, got " + std::to_string(x.n) +
                                " and " + std::to_string(y.n));
  }
  detail::require_shape(x);
  detail::require_shape(y);
  detail::require_within_limits(x.n + y.n, x.d);
  detail::require_finite(x, "x");
  detail::require_finite(y, "y");
}

/// Ties are broken by row order, so the rows are shuffled: the tree must not know their sample.
Edges pooled_tree(PointView first, PointView second, Random random, const Execution& execution) {
  const std::size_t n = first.n + second.n;
  const std::size_t d = first.d;
  std::vector<std::uint32_t> rows(n);
  std::iota(rows.begin(), rows.end(), 0U);
  for (std::size_t i = n - 1; i > 0; --i) std::swap(rows[i], rows[random.below(i + 1)]);
  std::vector<double> pooled(n * d);
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t row = rows[i];
    const double* point = row < first.n ? first.data + row * d : second.data + (row - first.n) * d;
    std::copy_n(point, d, &pooled[i * d]);
  }
  Edges edges;
  edges.reserve(n - 1);
  for (const auto& [from, to] : emst({pooled.data(), n, d}, execution).edges) {
    edges.emplace_back(rows[static_cast<std::size_t>(from)], rows[static_cast<std::size_t>(to)]);
  }
  return edges;
}

struct EdgesWithin {
  CountPerLabelling marked;
  CountPerLabelling unmarked;
};

EdgesWithin count_edges(const Edges& edges, const Marks& marks) {
  return {detail::count_bits(
              edges.size(),
              [&](std::size_t i) { return marks[edges[i].first] & marks[edges[i].second]; }),
          detail::count_bits(edges.size(), [&](std::size_t i) {
            return ~(marks[edges[i].first] | marks[edges[i].second]);
          })};
}

/// The generalised edge count, as the sum of its two uncorrelated parts.
class EdgeCountStatistic {
 public:
  EdgeCountStatistic(const Edges& edges, std::size_t marked) {
    std::vector<double> degrees(edges.size() + 1);
    for (const auto& [from, to] : edges) {
      ++degrees[from];
      ++degrees[to];
    }
    const double squares = std::inner_product(degrees.begin(), degrees.end(), degrees.begin(), 0.0);
    const auto size = static_cast<double>(edges.size());
    const double n = size + 1;
    const auto a = static_cast<double>(marked);
    const double b = n - a;
    // The moments over all relabellings depend on the tree only through its degrees.
    const double unevenness = squares - 4 * size * size / n;
    marked_weight_ = (b - 1) / (n - 2);
    within_mean_ = (a - 1) * (b - 1) / (n - 2);
    within_variance_ = a * (a - 1) * b * (b - 1) / (n * (n - 1) * (n - 2) * (n - 3)) *
                       (size * n - squares) / (n - 2);
    imbalance_mean_ = size * (a - b) / n;
    imbalance_variance_ = a * b / (n * (n - 1)) * unevenness;
  }

  double operator()(const EdgesWithin& counts, std::size_t labelling) const {
    const auto marked = static_cast<double>(counts.marked[labelling]);
    const auto unmarked = static_cast<double>(counts.unmarked[labelling]);
    const double excess = marked_weight_ * marked + (1 - marked_weight_) * unmarked - within_mean_;
    const double imbalance = marked - unmarked - imbalance_mean_;
    // A star has no variance within: every labelling gives the mean.
    return (excess > 0 && within_variance_ > 0 ? excess * excess / within_variance_ : 0) +
           imbalance * imbalance / imbalance_variance_;
  }

 private:
  double marked_weight_;
  double within_mean_;
  double within_variance_;
  double imbalance_mean_;
  double imbalance_variance_;
};

}  // namespace

TwoSampleResult two_sample_test(PointView x, PointView y, const TwoSampleOptions& options,
                                const Execution& execution) {
  detail::require_count("n_resamples", options.n_resamples, 1, kMaxPoints);
  require_samples(x, y);
  const bool x_is_marked = x.n <= y.n;
  const PointView smaller = x_is_marked ? x : y;
  const std::size_t n = x.n + y.n;
  const Edges edges = pooled_tree(smaller, x_is_marked ? y : x, Random(options.seed, 0), execution);
  const EdgeCountStatistic statistic(edges, smaller.n);

  Marks true_marks(n);
  std::fill_n(true_marks.begin(), smaller.n, 1);
  const EdgesWithin found = count_edges(edges, true_marks);
  const double observed = statistic(found, 0);
  const double threshold = observed * (1 - 1e-9);  // rounding must not split a tie

  detail::Team team(execution, 1 + n * options.n_resamples / kLabellings / kWordsPerThread);
  std::vector<Marks> marks(team.size(), true_marks);
  std::atomic<std::size_t> as_high{0};
  team.run_ranges(options.n_resamples, kLabellings,
                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    Random random(options.seed, 1 + begin);
                    detail::draw_marks(smaller.n, random, marks[worker]);
                    const EdgesWithin counts = count_edges(edges, marks[worker]);
                    std::size_t count = 0;
                    for (std::size_t labelling = 0; labelling < end - begin; ++labelling) {
                      if (statistic(counts, labelling) >= threshold) ++count;
                    }
                    as_high += count;
                  });
  return {observed, static_cast<double>(1 + as_high) / static_cast<double>(1 + options.n_resamples),
          (x_is_marked ? found.marked : found.unmarked)[0],
          (x_is_marked ? found.unmarked : found.marked)[0]};
}

}  // namespace entrospan
