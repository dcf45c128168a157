// Times entrospan::emst from C++ for speed.py, which sends it windows as raw doubles.
// Usage: time_windows COUNT N D < windows. Prints the seconds taken and the trees' total length.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <entrospan/entrospan.hpp>
#include <limits>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::size_t count = std::stoul(argv[1]);
  const std::size_t n = std::stoul(argv[2]);
  const std::size_t d = std::stoul(argv[3]);
  std::vector<double> values(count * n * d);
  if (std::fread(values.data(), sizeof(double), values.size(), stdin) != values.size()) return 2;
  const entrospan::WindowsView windows{values.data(), count, n, d};

  using Seconds = std::chrono::duration<double>;
  Seconds least{std::numeric_limits<double>::infinity()};
  double total = 0;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    total = 0;
    for (std::size_t i = 0; i < count; ++i)
      total += entrospan::emst(windows[i], {1}).total_length();
    least = std::min<Seconds>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.9g %.17g\n", least.count(), total);
}
