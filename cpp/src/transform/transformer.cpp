// The loop over the stages, and the short ones.
#include "transform/transformer.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"

namespace entrospan::detail {

void Transformer::reserve(std::size_t n, std::size_t past, std::size_t d) {
  repeats_.reserve(n);
  finder_.reserve(n);
  rounded_.reserve(d);
  cells_.reserve(n * d);
  missing_.reserve(n * d);
  unwhitened_.reserve(n * d);
  whitened_.reserve(n * d);
  series_.reserve((past + n) * d);
  scratch_.reserve(std::max(past + n, d) * d);
}

void Transformer::apply(const Transform& transform, PointView window, std::size_t past,
                        double* values) {
  window_ = window;
  past_ = past;
  values_ = values;
  seed_ = transform.seed;
  random_.reset();
  rounded_.clear();
  missing_.clear();
  whitened_.clear();
  std::copy_n(window.data, window.n * window.d, values);
  for (const Stage& stage : transform.stages) {
    std::visit([this](const auto& each) { run(each); }, stage);
  }
}

Random& Transformer::random() {
  if (!random_) random_ = random_for(window_, seed_);
  return *random_;
}

void Transformer::run(const Dequantise& stage) {
  const auto [raw, n, d] = window_;
  rounded_.clear();
  cells_.resize(n * d);
  for (std::size_t j = 0; j < d; ++j) {
    if (stage.steps.empty()) {
      if (repeats_.count(values_ + j, n, d) <= stage.usual_repeats[j]) continue;
      finder_.find(repeats_, &cells_[j], d);
    } else {
      if (stage.steps[j] == 0) continue;
      const Cell cell{stage.steps[j] / 2, stage.steps[j] / 2};
      for (std::size_t i = 0; i < n; ++i) cells_[i * d + j] = cell;
    }
    rounded_.push_back(j);
  }
}

void Transformer::run(NormalScores /*stage*/) {
  kernels().normal_scores(values_, window_.n * window_.d);
}

void Transformer::run(NormalCdf /*stage*/) { kernels().normal_cdf(values_, window_.n * window_.d); }

}  // namespace entrospan::detail
