#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "clouds.hpp"
#include "detect/model_file.hpp"
#include "entrospan/entrospan.hpp"

namespace entrospan::testing {
namespace {

const std::filesystem::path kSaved = ENTROSPAN_SAVED;

std::vector<double> kept_stream(const std::string& name) {
  std::ifstream file(kSaved / (name + ".txt"));
  std::vector<double> values;
  for (std::string word; file >> word;) {
    values.push_back(std::stod(word));
  }
  return values;
}

TEST_CASE("files that Python saved give its answers on raw values") {
  for (const std::string name : {"1-recording", "1-table", "1-gaussian", "1-scipy"}) {
    Detector detector = Detector::load(kSaved / (name + ".json"));
    const std::vector<double> stream = kept_stream(name);
    std::ifstream answers(kSaved / (name + ".csv"));
    std::string line;
    std::getline(answers, line);
    for (const Detection& row : detector.update({stream.data(), stream.size() / 3, 3})) {
      REQUIRE(std::getline(answers, line));
      std::ostringstream found;
      found << row.stop << ',' << to_string(row.cause) << ','
            << (row.alarm ? detector.columns().at(static_cast<std::size_t>(row.column)) : "") << ','
            << row.onset;
      CHECK(found.str() == line.substr(0, line.rfind(',')));
      const double pvalue = std::stod(line.substr(line.rfind(',') + 1));
      CHECK(row.pvalue == doctest::Approx(pvalue).epsilon(1e-6).scale(1e-300));
    }
    CHECK(!std::getline(answers, line));
  }
}

TEST_CASE("a saved detector goes on where it stopped") {
  const Cloud cloud = uniform_cloud(200, 2);
  Detector detector(24, 2, {0.2, 5});
  detector.update({cloud.values.data(), 71, 2});
  const auto path = std::filesystem::temp_directory_path() /
                    ("entrospan-" + std::to_string(std::random_device()()) + ".json");
  detector.save(path);
  Detector copy = Detector::load(path);
  std::filesystem::remove(path);
  const auto& expected = detector.update({&cloud.values[142], 129, 2});
  const auto& found = copy.update({&cloud.values[142], 129, 2});
  CHECK(
      std::equal(found.begin(), found.end(), expected.begin(), expected.end(), [](auto a, auto b) {
        return a.pvalue == b.pvalue && a.stop == b.stop && a.onset == b.onset;
      }));
  CHECK_THROWS_AS(Detector::load(path), std::filesystem::filesystem_error);
}

TEST_CASE("a file that is cut anywhere, or has a digit changed, is refused") {
  const std::string text = detail::read_detector_file(kSaved / "1-recording.json");
  for (std::size_t at = 0; at < text.rfind("\"stream\""); at += text.size() / 23) {
    CHECK_THROWS_WITH(detail::from_json(text.substr(0, at), true), doctest::Contains("cut short"));
    std::string spoilt = text;
    char& digit = spoilt.at(text.find('.', at) + 1);
    digit = digit == '3' ? '4' : '3';
    CHECK_THROWS_WITH(detail::from_json(spoilt, true), doctest::Contains("damaged"));
  }
}

}  // namespace
}  // namespace entrospan::testing
