// Times the C++ interface for the Python benchmarks, which send it windows as raw doubles.
// Usage: time_windows emst|length|omnibus COUNT N D < windows
// Prints the seconds taken, and the sum of the trees' lengths or of the p-values.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <entrospan/entrospan.hpp>
#include <limits>
#include <string>
#include <vector>

namespace {

template <class Measure>
void time_each(entrospan::WindowsView windows, const Measure& measure) {
  using Seconds = std::chrono::duration<double>;
  Seconds least{std::numeric_limits<double>::infinity()};
  double total = 0;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    total = 0;
    for (std::size_t i = 0; i < windows.count; ++i) total += measure(windows[i]);
    least = std::min<Seconds>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.9g %.17g\n", least.count(), total);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::string job = argv[1];
  const std::size_t count = std::stoul(argv[2]);
  const std::size_t n = std::stoul(argv[3]);
  const std::size_t d = std::stoul(argv[4]);
  std::vector<double> values(count * n * d);
  if (std::fread(values.data(), sizeof(double), values.size(), stdin) != values.size()) return 2;
  const entrospan::WindowsView windows{values.data(), count, n, d};

  if (job == "emst") {
    time_each(windows, [](auto window) { return entrospan::emst(window, {1}).total_length(); });
    return 0;
  }
  entrospan::DetectorOptions options;
  if (job == "length") options.statistic = entrospan::Statistic::kLength;
  entrospan::Detector detector(n, d, options);
  time_each(windows, [&](auto window) { return detector.update(window, {1}).front().pvalue; });
}
