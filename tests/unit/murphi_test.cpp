// A small model never runs long enough to be optimised, so here each is checked on both kinds of code.
#include <doctest/doctest.h>

#include "frontend/murphi/load.hpp"
#include "support.hpp"
#include "verify/check/check.hpp"

namespace vervet {
namespace {

std::string summary(const std::shared_ptr<ir::Model>& model, codegen::Optimise optimise) {
  CheckOptions options;
  options.threads = 1;

  const CheckResult result = check(*codegen::compile(model, optimise), options);
  std::string text = std::to_string(result.states) + " " + std::to_string(result.transitions);
  for (const PropertyResult& property : result.properties) {
    text += " " + std::string(to_string(result_of(property.verdict)));
    if (const Trace* trace = trace_of(property.verdict)) text += "@" + std::to_string(trace->length());
  }
  return text;
}

void compare_tiers(const std::filesystem::path& path) {
  INFO(path.string());
  const std::shared_ptr model = murphi::load({.paths = {path.string()}, .evaluator = codegen::evaluate});
  CHECK(summary(model, codegen::Optimise::AtOnce) == summary(model, codegen::Optimise::Never));
}

TEST_CASE("optimised code gives a Murphi model the verdicts that quick code does") {
  for (const auto& file : std::filesystem::directory_iterator(VERVET_SOURCE_DIR "/tests/models/murphi")) {
    if (!file.path().filename().string().starts_with("refused")) compare_tiers(file.path());
  }
}

}  // namespace
}  // namespace vervet
