// A detector as JSON text. docs/file-format.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "entrospan/detector.hpp"

namespace entrospan::detail {

std::string to_json(const Detector& detector);

/// Throws std::invalid_argument, with the cause, for anything but a whole and consistent detector.
/// See WindowLoop for `allocates_once`. Anyone can forge a checksum, so the fuzzer turns it off.
Detector from_json(std::string_view text, bool allocates_once, bool checks_sum = true);

/// Throws if parsing `text` could take more memory than a file may ask for.
void require_within_file_limits(std::string_view text);

/// The text of a file, after the checks of its size.
std::string read_detector_file(const std::filesystem::path& path);

}  // namespace entrospan::detail
