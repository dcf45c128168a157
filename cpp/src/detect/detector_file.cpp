// A detector's file on disk: its limits, and writing it atomically.
#include <cerrno>
#include <fstream>
#include <random>
#include <stdexcept>

#include "detect/model_file.hpp"

namespace entrospan {
namespace detail {
namespace {

namespace fs = std::filesystem;

// Room for 1,024 columns. Parsed, a number takes 16 bytes and a list or text about 100.
constexpr std::size_t kMostBytes = std::size_t{1} << 28U;
constexpr std::size_t kLongestValue = std::size_t{1} << 22U;
constexpr std::size_t kMostValues = 12'000'000;
constexpr std::size_t kMostContainers = 2'000'000;

void require_size(std::uintmax_t bytes) {
  if (bytes <= kMostBytes) return;
  throw std::invalid_argument("the detector file is oversized: it has " + std::to_string(bytes) +
                              " bytes, and the limit is " + std::to_string(kMostBytes));
}

[[noreturn]] void fail(const char* action, const fs::path& path) {
  throw fs::filesystem_error(action, path, {errno != 0 ? errno : EIO, std::generic_category()});
}

void write_atomically(const fs::path& path, const std::string& text) {
  const fs::path target = fs::weakly_canonical(path);  // a link keeps pointing at the file
  fs::path partial = target;
  partial.replace_filename(".entrospan-" + std::to_string(std::random_device()()) + ".tmp");
  try {
    errno = 0;
    std::ofstream file(partial, std::ios::binary);
    if (file && fs::exists(target)) fs::permissions(partial, fs::status(target).permissions());
    file << text << '\n';
    file.close();
    if (!file) fail("cannot write the detector", path);
    fs::rename(partial, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
}

}  // namespace

void require_within_file_limits(std::string_view text) {
  require_size(text.size());
  std::size_t values = 0;
  std::size_t containers = 0;
  std::size_t last_comma = 0;
  bool is_text = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (is_text) {
      at += letter == '\\';
      is_text = letter != '"';
    } else if (letter == ',') {
      ++values;
      last_comma = at;
    } else {
      is_text = letter == '"';
      containers += is_text || letter == '[' || letter == '{';
    }
    if (values > kMostValues || containers > kMostContainers || at - last_comma > kLongestValue) {
      throw std::invalid_argument("the detector file is oversized: the limit is " +
                                  std::to_string(kMostValues) + " values of " +
                                  std::to_string(kLongestValue) + " bytes at most, and " +
                                  std::to_string(kMostContainers) + " lists, objects and texts");
    }
  }
}

std::string read_detector_file(const fs::path& path) {
  const std::uintmax_t bytes = fs::file_size(path);  // which refuses a folder or a device
  require_size(bytes);
  errno = 0;
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read the detector", path);
  // A save may have replaced the file meanwhile, so ask the one that is open.
  const auto size = static_cast<std::streamsize>(file.seekg(0, std::ios::end).tellg());
  require_size(static_cast<std::uintmax_t>(size));
  std::string text(static_cast<std::size_t>(size), '\0');
  if (!file.seekg(0).read(text.data(), size)) fail("cannot read the detector", path);
  require_within_file_limits(text);
  return text;
}

}  // namespace detail

Detector Detector::load(const std::filesystem::path& path) {
  return detail::from_json(detail::read_detector_file(path), true);
}

void Detector::save(const std::filesystem::path& path) const {
  const std::string text = detail::to_json(*this);
  detail::require_within_file_limits(text);
  detail::write_atomically(path, text);
}

}  // namespace entrospan
