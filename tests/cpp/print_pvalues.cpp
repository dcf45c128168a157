// For the Python tests: prints each window's exact p-value for the values on standard input, by a
// saved detector or else by a new one for windows of 32 points of the unit cube in 3 columns.
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include "entrospan/entrospan.hpp"

int main(int argc, char** argv) {
  auto detector = argc > 1 ? entrospan::Detector::load(argv[1]) : entrospan::Detector(32, 3);
  std::vector<double> values;
  for (std::string word; std::cin >> word;) values.push_back(std::stod(word));
  for (const auto& row : detector.update({values.data(), values.size() / 3, 3})) {
    std::printf("%.17g\n", row.pvalue);
  }
}
