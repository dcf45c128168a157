// What the bindings and the file need of a Detector, beyond its public interface.
#pragma once

#include <vector>

#include "detect/model.hpp"
#include "entrospan/detector.hpp"

namespace entrospan::detail {

struct DetectorInternals {
  /// See WindowLoop for `allocates_once`.
  static Detector make(Model model, bool allocates_once);

  static const Model& model(const Detector& detector);
  static Stream& stream(Detector& detector) { return detector.stream_; }
  static const Stream& stream(const Detector& detector) { return detector.stream_; }
  static ColumnNames& names(Detector& detector) { return detector.names_; }
  static const ColumnNames& names(const Detector& detector) { return detector.names_; }

  /// Throws unless the windows, if any, have the detector's shape and values that it allows.
  static void require_valid(const Detector& detector, WindowsView windows);

  /// As Detector::update, where the caller has transformed the windows that `chunk` finishes.
  static const std::vector<Detection>& update(Detector& detector, PointView chunk,
                                              WindowsView transformed, const Execution& execution);
};

}  // namespace entrospan::detail
