// Runs the test that `vervet test` would, with a fixture as its adapter.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include <vervet/generators.hpp>

#include "api/conversions.hpp"
#include "api/models/fixture_adapter.hpp"
#include "api/testing.hpp"
#include "report/text.hpp"
#include "support/text.hpp"
#include "testing/model_file/test.hpp"

namespace vervet::api::detail {
namespace {

testgen::Cover cover_from(const std::variant<Cover, std::string>& cover, const std::source_location& where) {
  if (const Cover* known = std::get_if<Cover>(&cover)) return static_cast<testgen::Cover>(*known);
  const std::vector<std::string> names(testgen::cover_names.begin(), testgen::cover_names.end());
  const auto found = std::ranges::find(names, std::get<std::string>(cover));
  if (found != names.end()) return static_cast<testgen::Cover>(found - names.begin());
  throw Misuse(where, fmt::format("there is no cover '{}'; the covers are {}", std::get<std::string>(cover),
                                  in_words(names, names.size())));
}

void refuse_senseless(const ModelTestOptions& options, const std::source_location& where) {
  const auto require = [&](bool condition, const std::string& message) {
    if (!condition) throw Misuse(where, message);
  };
  const bool plans = options.cover || options.view || options.strength || options.restart_cost || options.max_length ||
                     options.limits.max_states || options.limits.max_depth;
  refuse_mixed(options.monkey.has_value(), options.steps.has_value(), plans, where);
  require(!options.replay || !(plans || options.monkey), "a trace is the plan, so it takes no monkey and no cover");
  require(options.strength.value_or(2) >= 2 && options.strength <= testgen::most_strength,
          fmt::format("strength is from 2 to {}", testgen::most_strength));
  require(options.restart_cost <= testgen::most_restart_cost, "restart_cost is at most 1,000,000,000");
  require(options.max_length != 0U && options.steps != 0U && options.step_timeout.value_or(1) > 0,
          "steps, max_length and step_timeout must be above 0");
}

model_file::Settings settings_from(const Model& model, const ModelTestOptions& options,
                                   const std::source_location& where) {
  model_file::Settings settings{.files = {model.path}, .defines = model.defines};
  if (options.monkey) settings.monkey = static_cast<vervet::Monkey>(*options.monkey);
  settings.steps = options.steps;
  if (options.cover) settings.cover = cover_from(*options.cover, where);
  settings.view = options.view;
  settings.strength = options.strength;
  settings.restart_cost = options.restart_cost;
  settings.max_length = options.max_length;
  settings.replay = options.replay;
  settings.step_timeout = options.step_timeout;
  settings.seed = choose_seed(options.seed);
  settings.excused = options.excuse;
  return settings;
}

TestReport run_model_test(const ModelFixtureSpec& spec, const ModelTestOptions& options,
                          const std::source_location& where) {
  const model_file::Settings settings = settings_from(spec.model, options, where);
  vervet::Limits limits = limits_from(options.limits);
  limits.timeout_start = std::chrono::steady_clock::now();
  model_file::Test test(settings, limits,
                        [](const Diagnostic& warning) { write_diagnostic(std::cerr, warning, "warning"); });
  const Binding binding(spec, test.system(), where);
  if (!options.seed && (options.monkey || !test.concrete().types().empty()))
    print_seed_notice(location_of(where), test.context().seed);
  testing::process::ProcessOptions adapter = test.adapter_options();
  adapter.lockstep = true;
  adapter.make_adapter = [&] { return std::make_unique<FixtureAdapter>(binding); };
  testing::process::ProcessUnderTest object(test.system(), test.concrete(), adapter, test.budget());
  return report_on(test.run(object), test.context());
}

}  // namespace

TestReport run_fixture(const ModelFixtureSpec& spec, const ModelTestOptions& options,
                       const std::source_location& where) {
  refuse_senseless(options, where);
  try {
    return run_model_test(spec, options, where);
  } catch (const InputError& error) {
    throw Misuse(written_by([&](std::ostream& out) {
      for (const Diagnostic& diagnostic : error.diagnostics()) write_diagnostic(out, diagnostic, "error");
    }));
  } catch (const Stopped&) {
    return report_on({.incomplete = "stopped before the model was ready"}, {.model = spec.model.path});
  }
}

}  // namespace vervet::api::detail
