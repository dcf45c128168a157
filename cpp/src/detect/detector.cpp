#include "entrospan/detector.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

#include "detect/internals.hpp"
#include "detect/scorer.hpp"
#include "kernels/kernels.hpp"
#include "support/validation.hpp"

namespace entrospan {
namespace detail {
namespace {

/// Rows that no window holds cannot be looked back on, nor can those that the caller transforms.
bool can_look_back(const Model& model) {
  return model.step <= model.design().window && !model.hypotheses[0].transform.stages.empty();
}

/// The windows that a chunk finishes.
class StreamWindows final : public ConsecutiveWindows {
 public:
  StreamWindows(const Model& model, const SlidingWindows& stream, PointView chunk)
      : stream_(stream), chunk_(chunk) {
    count = stream.finished_by(chunk.n);
    first_stop = stream.stop(0);
    looks_back = can_look_back(model);
  }

  void copy(std::size_t index, std::size_t before, double* rows) const override {
    stream_.copy_window(chunk_, index, rows, before);
  }

 private:
  const SlidingWindows& stream_;
  PointView chunk_;
};

/// A model with memory gets no past for them. Any other judges each window alone in any case, and
/// may seek an onset in the windows before it, so that it gives the rows of a stream.
class BatchWindows final : public ConsecutiveWindows {
 public:
  BatchWindows(const Model& model, WindowsView windows, std::uint64_t stop)
      : windows_(windows), step_(model.step) {
    count = windows.count;
    first_stop = stop;
    looks_back = can_look_back(model) && model.past() == 0;
  }

  void copy(std::size_t index, std::size_t before, double* rows) const override {
    const std::size_t d = windows_.d;
    for (; before > 0; --before, rows += d) {
      if (looks_back) {
        const std::size_t row = index * step_ - before;
        std::copy_n(windows_[row / step_].data + row % step_ * d, d, rows);
      } else {
        std::fill_n(rows, d, std::numeric_limits<double>::quiet_NaN());
      }
    }
    std::copy_n(windows_[index].data, windows_.n * d, rows);
  }

 private:
  WindowsView windows_;
  std::size_t step_;
};

Model model_on_cube(Calibration calibration, Transform transform, const DetectorOptions& options) {
  const std::size_t step = options.step > 0 ? options.step : calibration.omnibus.design.window;
  return {{{std::move(transform), std::move(calibration), {}}},
          options.false_alarm_rate,
          step,
          false,
          {}};
}

Model uniform_model(std::size_t window, std::size_t d, const DetectorOptions& options,
                    const Execution& execution) {
  Calibration calibration = calibrate(window, d, options, Purpose::kManyWindows, execution);
  return model_on_cube(std::move(calibration), Transform::of_cube(d, options.seed), options);
}

Model sample_model(std::size_t window, PointView sample, const DetectorOptions& options,
                   const Execution& execution) {
  checked_design(window, sample.d, options);
  require_shape(sample);
  require_finite(sample, "the sample");
  require(kernels().inside_unit_interval(sample.data, sample.n * sample.d),
          "the sample has a point outside the unit cube");
  const Transform transform = Transform::of_cube(sample.d, options.seed);
  return model_on_cube(
      calibrate(window, sample, transform, options, Purpose::kManyWindows, execution), transform,
      options);
}

SlidingWindows new_stream(const Model& model) {
  const Design& design = model.design();
  const std::size_t history = model.past() + (can_look_back(model) ? design.window : 0);
  return {design.window, design.d, model.step, history};
}

/// Scores the windows into `rows`, and only then moves the stream on.
void advance(const Scorer& scorer, const ConsecutiveWindows& windows, PointView chunk,
             Stream& stream, std::vector<Detection>& rows, const Execution& execution) {
  rows.resize(windows.count);
  if (!rows.empty()) scorer.score(windows, stream.last_alarm, rows.data(), execution);
  stream.windows.advance(chunk);
  const auto last = std::find_if(rows.rbegin(), rows.rend(), [](auto& row) { return row.alarm; });
  if (last != rows.rend()) stream.last_alarm = *last;
}

}  // namespace

Detector DetectorInternals::make(Model model, bool allocates_once) {
  return Detector(std::make_shared<const Scorer>(std::move(model), allocates_once));
}

const Model& DetectorInternals::model(const Detector& detector) {
  return detector.scorer_->model();
}

void DetectorInternals::require_valid(const Detector& detector, WindowsView windows) {
  using std::to_string;
  if (windows.n != detector.window() || windows.d != detector.d()) {
    throw std::invalid_argument("each window must have shape (" + to_string(detector.window()) +
                                ", " + to_string(detector.d()) + "), got (" + to_string(windows.n) +
                                ", " + to_string(windows.d) + ")");
  }
  if (windows.count == 0) return;
  require_shape(windows[0]);
  require_finite(windows, model(detector).allows_missing);
}

const std::vector<Detection>& DetectorInternals::update(Detector& detector, PointView chunk,
                                                        WindowsView transformed,
                                                        const Execution& execution) {
  const SlidingWindows& stream = detector.stream_.windows;
  stream.require_valid(chunk);
  require_valid(detector, transformed);
  require(transformed.count == stream.finished_by(chunk.n), "the windows do not match the chunk");
  advance(*detector.scorer_, BatchWindows(model(detector), transformed, stream.stop(0)), chunk,
          detector.stream_, detector.finished_, execution);
  return detector.finished_;
}

}  // namespace detail

using detail::DetectorInternals;

const char* to_string(Cause cause) {
  constexpr std::array kWords{"",     "shift",     "spread",  "correlation", "clump",
                              "hole", "structure", "support", "missing"};
  return kWords.at(static_cast<std::size_t>(cause));
}

Detector::Detector(std::shared_ptr<const detail::Scorer> scorer)
    : scorer_(std::move(scorer)), stream_{detail::new_stream(scorer_->model()), {}} {}

Detector::Detector(std::size_t window, std::size_t d, const DetectorOptions& options,
                   const Execution& execution)
    : Detector(
          DetectorInternals::make(detail::uniform_model(window, d, options, execution), true)) {}

Detector::Detector(std::size_t window, PointView sample, const DetectorOptions& options,
                   const Execution& execution)
    : Detector(DetectorInternals::make(detail::sample_model(window, sample, options, execution),
                                       true)) {}

double Detector::false_alarm_rate() const { return scorer_->model().false_alarm_rate; }

const std::vector<std::size_t>& Detector::wandering() const { return scorer_->model().wandering; }

Detection Detector::score(PointView window) const {
  const WindowsView one{window.data, 1, window.n, window.d};
  DetectorInternals::require_valid(*this, one);
  Detection row{};
  scorer_->score(detail::BatchWindows(scorer_->model(), one, one.n), {}, &row, {});
  return row;
}

std::vector<Detection> Detector::score(WindowsView windows, const Execution& execution) const {
  DetectorInternals::require_valid(*this, windows);
  std::vector<Detection> rows(windows.count);
  scorer_->score(detail::BatchWindows(scorer_->model(), windows, windows.n), {}, rows.data(),
                 execution);
  return rows;
}

const std::vector<Detection>& Detector::update(PointView chunk, const Execution& execution) {
  const detail::Model& model = scorer_->model();
  stream_.windows.require_valid(chunk, model.allows_missing);
  detail::advance(*scorer_, detail::StreamWindows(model, stream_.windows, chunk), chunk, stream_,
                  finished_, execution);
  return finished_;
}

void Detector::reset() {
  stream_.windows.reset();
  stream_.last_alarm = {};
}

}  // namespace entrospan
