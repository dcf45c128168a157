#include "outliers/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace entrospan::detail {
namespace {

constexpr std::size_t kNeighbours = 16;
constexpr std::size_t kNeedles = kNeighbours / 2;  // aimed at every other neighbour
constexpr float kNeedleRadius = 0.1F;              // of the neighbourhood's

using PerNeighbour = std::array<float, kNeighbours>;
using PerNeedle = std::array<float, kNeedles>;

/// One neighbourhood at a time, scaled to radius 1 and padded with zeros.
class Neighbourhood {
 public:
  Neighbourhood(PointView points, std::size_t k)
      : points_(points), k_(k), directions_(points.d), needles_(points.d) {}

  void load(const double* centre, const Row* list) {
    const double scale = 1 / std::max(distance(centre, list[k_ - 1]), 1e-150);
    squares_ = {};
    for (std::size_t axis = 0; axis < points_.d; ++axis) {
      PerNeighbour& steps = directions_[axis];
      for (std::size_t j = 0; j < k_; ++j) {
        steps[j] = static_cast<float>((coordinate(list[j], axis) - centre[axis]) * scale);
      }
      for (std::size_t j = 0; j < kNeighbours; ++j) squares_[j] += steps[j] * steps[j];
    }
    PerNeighbour inverses{};
    for (std::size_t j = 0; j < kNeighbours; ++j) {
      inverses[j] = 1 / std::sqrt(squares_[j] + std::numeric_limits<float>::min());
    }
    for (std::size_t axis = 0; axis < points_.d; ++axis) {
      for (std::size_t j = 0; j < kNeighbours; ++j) directions_[axis][j] *= inverses[j];
      for (std::size_t i = 0; i < kNeedles; ++i) needles_[axis][i] = directions_[axis][2 * i + 1];
    }
  }

  [[nodiscard]] Shape shape() const {
    PerNeedle held{};
    PerNeedle squared_cosines{};
    for (std::size_t j = 0; j < k_; ++j) {
      const PerNeedle cosines = cosines_with(j);
      const float reach = squares_[j] / (kNeedleRadius * kNeedleRadius);
      for (std::size_t i = 0; i < kNeedles; ++i) {
        const float square = cosines[i] * cosines[i];
        const float weight = 1 - (1 - square) * reach;
        held[i] += (weight + std::abs(weight)) / 2;  // max(weight, 0), in a form that vectorises
        squared_cosines[i] += square;
      }
    }
    const std::size_t aimed = k_ / 2;
    const double all_pairs = std::accumulate(squared_cosines.begin(), squared_cosines.end(), 0.0);
    return {std::max(1.0F, *std::max_element(held.begin(), held.begin() + aimed)), lopsidedness(),
            (all_pairs / static_cast<double>(aimed) - 1) / static_cast<double>(k_ - 1)};
  }

 private:
  [[nodiscard]] double coordinate(Row row, std::size_t axis) const {
    return points_.data[static_cast<std::size_t>(row) * points_.d + axis];
  }

  [[nodiscard]] double distance(const double* centre, Row row) const {
    double square = 0;
    for (std::size_t axis = 0; axis < points_.d; ++axis) {
      const double step = coordinate(row, axis) - centre[axis];
      square += step * step;
    }
    return std::sqrt(square);
  }

  [[nodiscard]] PerNeedle cosines_with(std::size_t neighbour) const {
    PerNeedle cosines{};
    for (std::size_t axis = 0; axis < points_.d; ++axis) {
      const float component = directions_[axis][neighbour];
      for (std::size_t i = 0; i < kNeedles; ++i) cosines[i] += needles_[axis][i] * component;
    }
    return cosines;
  }

  [[nodiscard]] double lopsidedness() const {
    double square = 0;
    for (const PerNeighbour& components : directions_) {
      const double sum = std::accumulate(components.begin(), components.end(), 0.0F);
      square += sum * sum;
    }
    return square / static_cast<double>(k_ * k_);
  }

  PointView points_;
  std::size_t k_;
  std::vector<PerNeighbour> directions_;  // unit vectors, one axis to an entry
  std::vector<PerNeedle> needles_;
  PerNeighbour squares_{};
};

}  // namespace

std::vector<Shape> neighbourhood_shapes(PointView points, PointView centres, const Row* lists,
                                        std::size_t k, Team& team) {
  std::vector<Shape> shapes(centres.n);
  team.run_ranges(centres.n, 1024, [&](std::size_t begin, std::size_t end, std::size_t) {
    Neighbourhood neighbourhood(points, std::min(k, kNeighbours));
    for (std::size_t i = begin; i < end; ++i) {
      neighbourhood.load(centres.data + i * centres.d, lists + i * k);
      shapes[i] = neighbourhood.shape();
    }
  });
  return shapes;
}

}  // namespace entrospan::detail
