#include "detect/model_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

// A namespace of our own, so that a program with another copy of the library still links.
#define NLOHMANN_JSON_NAMESPACE nlohmann::entrospan_private
#define NLOHMANN_JSON_NAMESPACE_BEGIN \
  namespace nlohmann {                \
  inline namespace entrospan_private {
#define NLOHMANN_JSON_NAMESPACE_END \
  }                                 \
  }
#include <nlohmann/json.hpp>

#include "detect/internals.hpp"
#include "detect/model_fields.hpp"
#include "entrospan/version.hpp"
#include "support/ieee_arithmetic.hpp"
#include "support/validation.hpp"

namespace entrospan::detail {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "entrospan detector";
constexpr std::size_t kDeepest = 16;

/// The stream as it is stored. A gap among the held values is null.
struct Place {
  std::uint64_t seen;
  std::vector<std::optional<double>> held;
  std::vector<std::uint64_t> last_alarm;  ///< its stop, column and onset, or nothing
};

template <class Field>
void describe(Place& place, const Field& field) {
  field("seen", place.seen);
  field("held", place.held);
  field("last_alarm", place.last_alarm);
}

template <class T, class = void>
constexpr bool kIsList = false;
template <class T>
constexpr bool kIsList<T, std::void_t<decltype(std::declval<T>().begin())>> =
    !std::is_same_v<T, std::string>;

template <class T>
Json write(T& value) {
  Json json;
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    json = value;
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    if (value) json = *value;
  } else if constexpr (std::is_same_v<T, Statistic>) {
    json = value == Statistic::kLength ? "length" : "omnibus";
  } else if constexpr (std::is_same_v<T, const ChartKind*>) {
    json = value->name;
  } else if constexpr (std::is_same_v<T, Stage>) {
    json = std::visit([](auto& stage) { return write(stage); }, value);
    json["stage"] = kStageNames[value.index()];
  } else if constexpr (kIsList<T>) {
    json = Json::array();
    for (auto& item : value) json.push_back(write(item));
  } else {
    describe(value, [&](const char* name, auto& field) { json[name] = write(field); });
  }
  return json;
}

template <std::size_t kIndex = 0>
Stage stage_named(const std::string& name) {
  if constexpr (kIndex < kStageNames.size()) {
    return name == kStageNames[kIndex] ? Stage(std::in_place_index<kIndex>)
                                       : stage_named<kIndex + 1>(name);
  } else {
    throw std::invalid_argument("there is no such kind of stage");
  }
}

template <class T>
void read(const Json& json, T& value) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    require(json.is_number_unsigned() && json.get<std::uint64_t>() <= std::numeric_limits<T>::max(),
            "a count is not a whole number in range");
    json.get_to(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    if (!json.is_null()) value = json.get<double>();
  } else if constexpr (std::is_same_v<T, Statistic>) {
    require(json == "length" || json == "omnibus", "there is no such statistic");
    value = json == "length" ? Statistic::kLength : Statistic::kOmnibus;
  } else if constexpr (std::is_same_v<T, const ChartKind*>) {
    value = &chart_kind(json.get<std::string>());
  } else if constexpr (std::is_same_v<T, Stage>) {
    value = stage_named(json.at("stage").get<std::string>());
    std::visit([&](auto& stage) { read(json, stage); }, value);
  } else if constexpr (kIsList<T>) {
    require(json.is_array(), "a list is expected");
    // A hypothesis cannot be made without its design, so those are in place already.
    if constexpr (std::is_same_v<T, PerKernel> || std::is_same_v<T, std::vector<Hypothesis>>) {
      require(json.size() == value.size(), "a list has the wrong length");
      for (std::size_t i = 0; i < value.size(); ++i) read(json[i], value[i]);
    } else {
      // One at a time, or a long list of zeros could claim the memory of as many tables.
      value.clear();
      for (const Json& item : json) read(item, value.emplace_back());
    }
  } else {
    describe(value, [&](const char* name, auto& field) { read(json.at(name), field); });
  }
}

/// FNV-1a over the values rather than the text, so that a tool may lay the file out anew.
class Checksum {
 public:
  explicit Checksum(const Json& json) { add(json, 0); }
  [[nodiscard]] std::string text() const { return std::to_string(hash_); }

 private:
  void add_byte(std::uint64_t byte) { hash_ = (hash_ ^ (byte & 0xFFU)) * 0x100000001B3; }

  void add_text(const std::string& text) {
    for (const char letter : text) add_byte(static_cast<unsigned char>(letter));
    add_byte(0);
  }

  void add(const Json& json, std::size_t depth) {
    require(depth <= kDeepest, "it is nested too deeply");
    if (json.is_structured()) {
      for (auto item = json.begin(); item != json.end(); ++item) {
        if (json.is_object()) add_text(item.key());
        add(*item, depth + 1);
      }
      add_byte(1);
    } else if (json.is_number()) {
      const double number = json.get<double>() + 0.0;
      std::uint64_t bits = 0;
      std::memcpy(&bits, &number, sizeof bits);
      for (unsigned shift = 0; shift < 64; shift += 8) add_byte(bits >> shift);
    } else {
      add_text(json.is_string() ? json.get_ref<const std::string&>() : json.dump());
    }
  }

  std::uint64_t hash_ = 0xCBF29CE484222325;
};

Place place_of(const Stream& stream) {
  Place place{stream.windows.seen(), {}, {}};
  for (const double value : stream.windows.held()) {
    place.held.push_back(std::isnan(value) ? std::nullopt : std::optional(value));
  }
  if (const Detection& last = stream.last_alarm; last.alarm) {
    place.last_alarm = {last.stop, static_cast<std::uint64_t>(last.column),
                        static_cast<std::uint64_t>(last.onset)};
  }
  return place;
}

void resume(const Place& place, bool allows_missing, Stream& stream) {
  require(place.seen < std::uint64_t{1} << 62U, "the stream is too long");
  std::vector<double> held;
  for (const std::optional<double>& value : place.held) {
    require(value || allows_missing, "a held value is missing");
    held.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  const SlidingWindows& fresh = stream.windows;
  stream.windows = {fresh.window(), fresh.d(), fresh.step(), place.seen, held, fresh.history()};
  if (place.last_alarm.empty()) return;
  const std::vector<std::uint64_t>& last = place.last_alarm;
  require(last.size() == 3 && last[0] <= place.seen && last[1] < fresh.d() && last[2] < last[0],
          "the last alarm is not in the stream");
  stream.last_alarm.alarm = true;
  stream.last_alarm.stop = last[0];
  stream.last_alarm.column = static_cast<std::int64_t>(last[1]);
  stream.last_alarm.onset = static_cast<std::int64_t>(last[2]);
}

Detector read_detector(const Json& file, bool allocates_once, bool checks_sum) {
  const Json& body = file.at("detector");
  const bool matches = file.at("checksum") == Checksum(body).text();
  require(matches || !checks_sum, "its checksum does not match");
  Design stated{};
  read(body.at("design"), stated);
  const DetectorOptions options{0.5, 0, stated.statistic, stated.order, stated.trim};
  const Omnibus blank(checked_design(stated.window, stated.d, options));
  Model model{};
  model.hypotheses.resize(body.at("model").at("hypotheses").size() > 1 ? 2 : 1,
                          {{}, {blank, {}}, {}});
  read(body.at("model"), model);
  const bool allows_missing = model.allows_missing;
  Detector detector = DetectorInternals::make(std::move(model), allocates_once);
  read(body.at("columns"), DetectorInternals::names(detector));
  require(detector.columns().empty() || detector.columns().size() == detector.d(),
          "each column needs a name");
  Place place{};
  read(body.at("stream"), place);
  resume(place, allows_missing, DetectorInternals::stream(detector));
  return detector;
}

Json parse(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) {
      throw std::invalid_argument("the detector file is cut short: it ends after " +
                                  std::to_string(text.size()) + " bytes");
    }
    throw std::invalid_argument("the detector file is damaged: it is not JSON at byte " +
                                std::to_string(error.byte));
  } catch (const Json::out_of_range&) {
    throw std::invalid_argument("the detector file is damaged: a number is out of range");
  }
}

}  // namespace

std::string to_json(const Detector& detector) {
  const IeeeArithmetic arithmetic;
  Model model = DetectorInternals::model(detector);
  Design design = model.design();
  ColumnNames names = DetectorInternals::names(detector);
  Place place = place_of(DetectorInternals::stream(detector));
  Json file{{"format", kFormat}, {"version", kFileVersion}, {"written_by", ENTROSPAN_VERSION}};
  Json& body = file["detector"];
  body["columns"] = write(names);
  body["design"] = write(design);
  body["model"] = write(model);
  body["stream"] = write(place);
  file["checksum"] = Checksum(body).text();
  return file.dump();
}

Detector from_json(std::string_view text, bool allocates_once, bool checks_sum) {
  const IeeeArithmetic arithmetic;
  const Json file = parse(text);
  require(file.contains("format") && file["format"].is_string() && file["format"] == kFormat,
          "the file is not a detector of entrospan, or is damaged");
  const auto version = file.find("version");
  if (version != file.end() && version->is_number() && *version > kFileVersion) {
    throw std::invalid_argument("the detector file has the newer format version " +
                                version->dump() + ", but this release reads up to " +
                                std::to_string(kFileVersion) + ": upgrade entrospan");
  }
  const auto damaged = [](const std::exception& error) {
    return std::invalid_argument(std::string("the detector file is damaged: ") + error.what());
  };
  try {
    require(version != file.end() && *version == kFileVersion, "its version is unknown");
    return read_detector(file, allocates_once, checks_sum);
  } catch (const Json::exception& error) {
    throw damaged(error);
  } catch (const std::invalid_argument& error) {
    throw damaged(error);
  }
}

}  // namespace entrospan::detail
