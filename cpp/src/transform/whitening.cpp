// The Whitening stage.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "transform/transformer.hpp"

namespace entrospan::detail {
namespace {

double dot(const double* first, const double* second, std::size_t d) {
  return std::inner_product(first, first + d, second, 0.0);
}

void add_multiple(double* sum, double factor, const double* direction, std::size_t d) {
  for (std::size_t k = 0; k < d; ++k) sum[k] += factor * direction[k];
}

/// Whether uniform < exp(-fall). The first test settles nearly every move on a fine grid.
bool is_accepted(double fall, double uniform) {
  return uniform < 1 - fall || uniform < std::exp(-fall);
}

}  // namespace

void Transformer::run(const Whitening& stage) {
  const std::size_t d = window_.d;
  const std::size_t count = window_.n * d;
  unwhitened_.assign(values_, values_ + count);
  missing_.clear();
  if (!std::isfinite(kernels().magnitude_range(values_, count).high)) {
    for (std::size_t place = 0; place < count; ++place) {
      if (!std::isnan(values_[place])) continue;
      missing_.push_back(place);
      unwhitened_[place] = stage.mean[place % d];
    }
  }
  kernels().whiten({unwhitened_.data(), window_.n, d}, stage.mean.data(), stage.matrix.data(),
                   values_);
  if (!rounded_.empty()) walk_in_cells(stage);
  if (!missing_.empty()) draw_missing(stage);
  whitened_.assign(values_, values_ + count);
}

// A rounded row's true place has the Gaussian's density within its cells. Along a thin ridge an
// even draw would look too wide, so it only starts a Metropolis chain, a column at a time.
void Transformer::walk_in_cells(const Whitening& stage) {
  const auto [raw, n, d] = window_;
  scratch_.resize(2 * d);
  double* const precisions = scratch_.data();  // 1 / conditional standard deviation
  double* const offsets = precisions + d;
  for (const std::size_t j : rounded_) {
    precisions[j] = std::sqrt(dot(&stage.matrix[j * d], &stage.matrix[j * d], d));
  }
  Random draws = random();
  for (std::size_t i = 0; i < n; ++i) {
    double* const scores = values_ + i * d;
    const Cell* const cells = &cells_[i * d];
    const auto propose = [&](std::size_t j) {
      return draws.uniform() * (cells[j].below + cells[j].above) - cells[j].below;
    };
    double width = 0;
    for (const std::size_t j : rounded_) {
      offsets[j] = propose(j);
      add_multiple(scores, offsets[j], &stage.matrix[j * d], window_.d);
      width = std::max(width, precisions[j] * (cells[j].below + cells[j].above));
    }
    for (std::size_t sweep = metropolis_sweeps(width, n * d); sweep > 0; --sweep) {
      for (const std::size_t j : rounded_) {
        const double* direction = &stage.matrix[j * d];
        const double proposed = propose(j);
        const double move = proposed - offsets[j];
        const double length = move * precisions[j];
        const double fall = move * dot(scores, direction, d) + length * length / 2;
        if (!is_accepted(fall, draws.uniform())) continue;
        offsets[j] = proposed;
        add_multiple(scores, move, direction, d);
      }
    }
  }
  random_ = draws;
  rounded_.clear();
}

// Given the rest of a row, its scores are standard normal along the directions of the missing
// columns, and fixed across them. So each of an orthonormal basis of those gets a fresh draw.
void Transformer::draw_missing(const Whitening& stage) {
  const std::size_t d = window_.d;
  scratch_.resize(d * d);
  Random& draws = random();
  const std::size_t* basis_of = nullptr;  // an earlier row's gaps; a dead sensor's stay the same
  std::size_t basis_size = 0;
  for (const std::size_t *first = missing_.data(), *const end = first + missing_.size();
       first != end;) {
    const std::size_t start = *first - *first % d;
    const std::size_t* const last = std::lower_bound(first, end, start + d);
    const auto count = static_cast<std::size_t>(last - first);
    double* const scores = values_ + start;
    if (count == d) {
      std::generate_n(scores, d, [&] { return draws.normal(); });
      first = last;
      continue;
    }
    const auto same_column = [d](std::size_t a, std::size_t b) { return a % d == b % d; };
    const bool is_known = std::equal(first, last, basis_of, basis_of + basis_size, same_column);
    for (std::size_t k = 0; k < count; ++k) {
      double* const axis = &scratch_[k * d];
      if (!is_known) {
        std::copy_n(&stage.matrix[first[k] % d * d], d, axis);
        for (const double* other = scratch_.data(); other != axis; other += d) {
          add_multiple(axis, -dot(axis, other, d), other, d);
        }
        const double length = std::sqrt(dot(axis, axis, d));
        std::for_each(axis, axis + d, [length](double& value) { value /= length; });
      }
      add_multiple(scores, draws.normal() - dot(scores, axis, d), axis, d);
    }
    basis_of = first;
    basis_size = count;
    first = last;
  }
}

}  // namespace entrospan::detail
