// libFuzzer's target: the detector's stream against single windows, and the two-sample counts.
#include <algorithm>
#include <stdexcept>

#include "entrospan/entrospan.hpp"
#include "fuzz_input.hpp"

namespace entrospan::testing {
namespace {

constexpr std::size_t kWindow = 12;
constexpr std::size_t kStep = 5;

bool has_ties(const double* window) {
  for (std::size_t i = 0; i < 2 * kWindow; ++i) {
    for (std::size_t earlier = i % 2; earlier < i; earlier += 2) {
      if (window[earlier] == window[i]) return true;
    }
  }
  return false;
}

void check_stream(Detector& detector, const std::vector<double>& values, std::size_t chunk) {
  detector.reset();
  const std::size_t n = values.size() / 2;
  std::size_t finished = 0;
  for (std::size_t start = 0; start < n; start += chunk) {
    for (const auto& row : detector.update({&values[2 * start], std::min(chunk, n - start), 2})) {
      const double* first = &values[2 * kStep * finished++];
      const bool inside =
          std::all_of(first, first + 2 * kWindow, [](double u) { return u >= 0 && u <= 1; });
      require(row.pvalue == detector.score(PointView{first, kWindow, 2}).pvalue);
      // A rounded value is inside if any of its cell is.
      require(inside ? row.pvalue > 0 : row.pvalue == 0 || has_ties(first));
      require(row.pvalue >= 0 && row.pvalue <= 1);
      require(row.alarm == (row.cause != Cause::kNone));
    }
  }
  require(finished == (n < kWindow ? 0 : (n - kWindow) / kStep + 1));
}

void check_two_samples(PointView pooled, std::size_t in_x) {
  const PointView y{pooled.data + in_x * pooled.d, pooled.n - in_x, pooled.d};
  const TwoSampleResult result = two_sample_test({pooled.data, in_x, pooled.d}, y, {19});
  require(result.pvalue >= 0.05 && result.pvalue <= 1 && result.statistic >= 0);
  require(result.edges_within_x < in_x && result.edges_within_y < y.n);
}

}  // namespace
}  // namespace entrospan::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace entrospan;
  using namespace entrospan::testing;
  static Detector omnibus(kWindow, 2, {0.05, kStep});
  static Detector trimmed(kWindow, 2, {0.05, kStep, Statistic::kLength, 0.7, 0.3});
  FuzzedDataProvider input(data, size);
  const auto chunk = input.ConsumeIntegralInRange<std::size_t>(1, 40);
  const bool wrapped = input.ConsumeBool();
  Cloud cloud = consume_cloud(input);
  try {
    if (cloud.view().n >= 4) check_two_samples(cloud.view(), 2 + chunk % (cloud.view().n - 3));
    for (double& value : cloud.values) value -= wrapped ? std::floor(value) : 0;
    check_stream(omnibus, cloud.values, chunk);
    check_stream(trimmed, cloud.values, chunk);
  } catch (const std::invalid_argument&) {
    require(!is_finite(cloud));
  }
  return 0;
}
