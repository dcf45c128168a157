#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

#include "entrospan/execution.hpp"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  const char* wanted = std::getenv("ENTROSPAN_ISA");
  if (wanted != nullptr && std::string(wanted) != entrospan::instruction_set()) return kSkipped;
  return doctest::Context(argc, argv).run();
}
