// Watches a stream of requests, each with a waiting time and a size, until they slow down.
#include <array>
#include <cmath>
#include <cstdio>
#include <entrospan/entrospan.hpp>
#include <random>
#include <vector>

namespace {

constexpr std::size_t kWindow = 200;
constexpr std::size_t kSlowFrom = 2000;

struct Request {
  double wait;
  double size;
};

// In normal operation the wait is exponential, and the size is normal about ten times the wait.
// Each value goes through its CDF given the ones before it.
std::array<double, 2> to_unit_square(Request request) {
  const double score = request.size - 10 * request.wait;
  return {-std::expm1(-request.wait), std::erfc(-score / std::sqrt(2.0)) / 2};
}

}  // namespace

int main() {
  entrospan::DetectorOptions options;
  options.false_alarm_rate = 0.001;
  entrospan::Detector detector(kWindow, 2, options);

  std::mt19937_64 random(1);
  std::exponential_distribution<double> exponential;
  std::normal_distribution<double> normal;
  std::vector<double> history;
  for (std::size_t count = 0; count < kSlowFrom + 3 * kWindow; ++count) {
    const double wait = (count < kSlowFrom ? 1 : 2) * exponential(random);
    const auto point = to_unit_square({wait, 10 * wait + normal(random)});
    history.insert(history.end(), point.begin(), point.end());
    for (const entrospan::Detection& window : detector.update({point.data(), 1, 2})) {
      std::printf("after %4llu requests: p = %-9.3g %s\n",
                  static_cast<unsigned long long>(window.stop), window.pvalue,
                  entrospan::to_string(window.cause));
    }
  }

  const entrospan::PointView points{history.data(), history.size() / 2, 2};
  std::printf("tree of all points: %.2f; of the closest half: %.2f\n",
              entrospan::emst(points).total_length(),
              entrospan::kmst(points, points.n / 2).total_length());
}
