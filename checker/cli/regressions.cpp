#include "cli/regressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/output.hpp"
#include "support/hash.hpp"

namespace vervet::cli {

std::vector<std::string> regressions_in(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  const auto entries =
      error ? std::filesystem::directory_iterator() : std::filesystem::directory_iterator(folder, error);
  if (error) throw InputError(Location{folder}, "cannot keep regressions in this folder: " + error.message());
  std::vector<std::string> files;
  for (const std::filesystem::directory_entry& entry : entries) {
    if (entry.path().extension() == ".json") files.push_back(entry.path().string());
  }
  std::ranges::sort(files);
  return files;
}

std::string save_regression(const std::string& folder, const TestResult& result, const TestContext& context) {
  const ShownTrace trace = shown_with(context, *result.failure);
  Word hash = 0;
  for (size_t position = 0; position <= trace.length; ++position) {
    for (const char byte : trace.step(position).label() + '\n')
      hash = multiply_mix(hash + static_cast<unsigned char>(byte), golden_ratio);
  }
  std::string path = (std::filesystem::path(folder) / fmt::format("{:016x}.json", hash)).string();
  if (std::error_code unknown; std::filesystem::exists(path, unknown)) return path;
  Output(std::optional(path)).write([&](std::ostream& out) {
    write_json(out, result, context);
    out << '\n';
  });
  return path;
}

}  // namespace vervet::cli
