// libFuzzer's target: any text is refused with a cause, or gives a detector that is safe to run.
// Start it from the files in tests/saved.
#include <cmath>
#include <stdexcept>

#include "detect/model_file.hpp"
#include "fuzz_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace entrospan;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    detail::require_within_file_limits(text);
    Detector detector = detail::from_json(text, true, false);
    if (detector.window() * detector.d() > 4000) return 0;
    testing::Cloud cloud = testing::uniform_cloud(3 * detector.window(), detector.d());
    for (std::size_t i = 0; i < cloud.values.size(); i += 3) {
      cloud.values[i] = std::round(8 * cloud.values[i]);
    }
    for (const bool with_gap : {false, true}) {
      if (with_gap) cloud.values[1] = std::nan("");
      for (const Detection& row : detector.update(cloud.view(), {1})) {
        testing::require(!row.alarm || static_cast<std::size_t>(row.column) < detector.d());
      }
    }
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
