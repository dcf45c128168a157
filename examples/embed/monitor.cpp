// Runs a detector that Python saved on raw readings, a line at a time. See examples/monitor.py.
// Usage: monitor pump.json < readings.txt
#include <cstdio>
#include <entrospan/entrospan.hpp>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  auto detector = entrospan::Detector::load(argv[1]);
  std::vector<double> row;
  for (std::string word; std::cin >> word;) {
    row.push_back(std::stod(word));  // "nan" is a missing reading
    if (row.size() < detector.d()) continue;
    for (const entrospan::Detection& window : detector.update({row.data(), 1, row.size()})) {
      if (!window.alarm) continue;
      const auto column = static_cast<std::size_t>(window.column);
      const std::string name =
          detector.columns().empty() ? std::to_string(column) : detector.columns()[column];
      std::printf("row %llu: %s in %s since row %lld, p = %.17g\n",
                  static_cast<unsigned long long>(window.stop), entrospan::to_string(window.cause),
                  name.c_str(), static_cast<long long>(window.onset), window.pvalue);
    }
    row.clear();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
