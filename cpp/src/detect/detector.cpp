#include "entrospan/detector.hpp"

#include <array>
#include <optional>

#include "detect/calibration.hpp"
#include "detect/scorer.hpp"

namespace entrospan {
namespace {

std::shared_ptr<const detail::Scorer> make_scorer(const SlidingWindows& stream,
                                                  const std::optional<PointView>& sample,
                                                  const DetectorOptions& options,
                                                  const Execution& execution) {
  return std::make_shared<const detail::Scorer>(detail::calibrate(
      stream.window(), stream.d(), sample, options, detail::Purpose::kManyWindows, execution));
}

}  // namespace

const char* to_string(Cause cause) {
  constexpr std::array kWords{"",      "shift", "spread",    "correlation",
                              "clump", "hole",  "structure", "support"};
  return kWords.at(static_cast<std::size_t>(cause));
}

Detector::Detector(std::size_t window, std::size_t d, const DetectorOptions& options,
                   const Execution& execution)
    : stream_(window, d, options.step),
      scorer_(make_scorer(stream_, std::nullopt, options, execution)) {}

Detector::Detector(std::size_t window, PointView sample, const DetectorOptions& options,
                   const Execution& execution)
    : stream_(window, sample.d, options.step),
      scorer_(make_scorer(stream_, sample, options, execution)) {}

Detection Detector::score(PointView window) const {
  Detection row{};
  scorer_->score({window.data, 1, window.n, window.d}, stream_.step(), nullptr, &row, {});
  return row;
}

std::vector<Detection> Detector::score(WindowsView windows, const Execution& execution) const {
  std::vector<Detection> rows(windows.count);
  scorer_->score(windows, stream_.step(), nullptr, rows.data(), execution);
  return rows;
}

const std::vector<Detection>& Detector::update(PointView chunk, const Execution& execution) {
  stream_.require_valid(chunk);
  finished_.resize(stream_.finished_by(chunk.n));
  scorer_->update(stream_, chunk, nullptr, finished_.data(), execution);
  return finished_;
}

}  // namespace entrospan
