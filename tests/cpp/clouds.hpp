// Seeded points of many shapes, easy and awkward.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "entrospan/points.hpp"
#include "support/random.hpp"

namespace entrospan::testing {

struct Cloud {
  std::vector<double> values;
  std::size_t d;

  [[nodiscard]] PointView view() const { return {values.data(), values.size() / d, d}; }
};

struct Shape {
  std::string name;
  std::function<double(detail::Random&, std::size_t row, std::size_t axis)> coordinate;

  [[nodiscard]] Cloud draw(std::size_t n, std::size_t d) const {
    detail::Random random(n, d);
    Cloud cloud{std::vector<double>(n * d), d};
    for (std::size_t i = 0; i < n * d; ++i) cloud.values[i] = coordinate(random, i / d, i % d);
    return cloud;
  }
};

inline const std::vector<Shape>& shapes() {
  using detail::Random;
  using Size = std::size_t;
  const auto real = [](Size value) { return static_cast<double>(value); };
  const auto shared = [](Size group, Size axis) { return Random(group, axis).uniform(); };
  static const std::vector<Shape> all{
      {"uniform", [](Random& r, Size, Size) { return r.uniform(); }},
      {"heavy tails",
       [](Random& r, Size, Size) { return std::tan(3.14159 * (r.uniform() - 0.5)); }},
      {"large offset", [](Random& r, Size, Size) { return 1e9 + r.uniform(); }},
      {"far clusters",
       [=](Random& r, Size row, Size axis) { return 1e8 * shared(row % 5, axis) + r.uniform(); }},
      {"lattice",
       [=](Random&, Size row, Size axis) { return real(axis < 4 ? row >> (3 * axis) & 7U : 0); }},
      {"near ties", [=](Random& r, Size, Size) { return real(r.below(6)) + 1e-9 * r.uniform(); }},
      {"few values", [=](Random& r, Size, Size) { return real(r.below(3)); }},
      {"few tenths", [=](Random& r, Size, Size) { return 0.1 * real(r.below(5)); }},
      {"pairs", [=](Random&, Size row, Size axis) { return shared(row / 2, axis); }},
      {"half one point",
       [](Random& r, Size row, Size) { return row % 2 == 0 ? 0.5 : r.uniform(); }},
      {"one point", [](Random&, Size, Size) { return -7.0; }},
      {"line", [=](Random&, Size row, Size axis) { return real(row * row * (axis + 1)); }},
      {"circle",
       [=](Random&, Size row, Size axis) { return std::sin(real(row) + 1.5708 * real(axis)); }},
      {"one ulp apart", [=](Random& r, Size, Size) { return 1 + 0x1p-52 * real(r.below(40)); }},
      {"400 binades", [=](Random& r, Size row,
                          Size) { return r.uniform() * std::exp2(400 * shared(row, 0) - 200); }},
      {"one-hot",
       [=](Random& r, Size row, Size axis) { return row % 97 == axis ? r.uniform() : 0.0; }},
  };
  return all;
}

inline Cloud uniform_cloud(std::size_t n, std::size_t d) { return shapes().front().draw(n, d); }

}  // namespace entrospan::testing
