#include "testing/model_file/test.hpp"
#include "testing/model_file/kept_suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/generated_types.hpp"
#include "testing/model_file/clocks.hpp"
#include "testing/process/trace_reader.hpp"
#include "testing/state_set.hpp"

namespace vervet::model_file {
namespace {

/// Whether the system under test has a say in which step is taken.
bool leaves_a_choice(const ActionInfo& action) {
  return action.outcomes > 1 || action.traits.is_spontaneous ||
         std::ranges::any_of(action.parameters, &Parameter::observed);
}

}  // namespace

Test::Test(const Settings& settings, const Limits& limits, const WarningHandler& warn)
    : settings_(settings),
      shard_(settings.shard.value_or(Shard{})),
      machine_(load_machine(settings, limits, warn)),
      budget_(limits),
      concrete_(settings.seed.value_or(0), ir::generated_types(system().model())),
      context_{.seed = settings.seed.value_or(0),
               .model = settings.files[0],
               .conditions = conditions_from(settings),
               .concrete = &concrete_,
               .elapse = system().signature().elapse(),
               .stop = &budget_.grace_flag()} {
  context_.conditions.state_assumptions(system().signature().assumptions);
  if (settings.monkey) {
    use_monkey();
  } else if (settings.replay) {
    use_trace(*settings.replay, warn);
  } else {
    use_cover(warn);
  }
  if (shard_.count > 1) context_.driver += fmt::format(", shard {}/{}", shard_.index + 1, shard_.count);
}

testing::process::ProcessOptions Test::adapter_options() const {
  testing::process::ProcessOptions options;
  options.step_timeout = settings_.step_timeout.value_or(options.step_timeout);
  for (const ir::Function* function : system().model().observables)
    options.observables.push_back({function->name, [this, function] { return system().projection({function}); }});
  // Only a spontaneous step, a `def` or a result can make the program change when the time comes, and so change too
  // early.
  const ModelSignature& signature = system().signature();
  if (signature.elapse() != no_step && signature.action_of(signature.elapse()).traits.duration > 1 &&
      (!options.observables.empty() || !testing::spontaneous_steps(signature).empty() ||
       std::ranges::any_of(signature.actions, &ActionInfo::has_result))) {
    options.advance_clocks = [this](Word* state, int64_t time) {
      return advance_clocks(system().model(), state, time);
    };
  }
  return options;
}

void Test::use_monkey() {
  MonkeyOptions monkey{.seed = context_.seed, .shard = shard_};
  monkey.monkey = settings_.monkey.value_or(monkey.monkey);
  if (settings_.steps || budget_.limits().timeout_seconds) monkey.steps = settings_.steps;
  context_.driver = fmt::format("{} monkey", to_string(monkey.monkey));
  strategy_ = [this, monkey](SystemUnderTest& sut) { return test_with_monkey(system(), sut, monkey, budget_); };
}

void Test::use_trace(const std::string& path, const WarningHandler& warn) {
  testing::process::SavedRuns saved = testing::process::read_saved_runs(
      path, system(), concrete_, {context_.model, settings_.defines}, budget_, adapter_options().observables);
  for (const std::string& warning : saved.warnings) warn({Location{path}, warning});
  context_.driver = "replay";
  strategy_ = [this, saved = std::move(saved)](SystemUnderTest& sut) {
    return test_with_runs(system(), sut, saved.runs, shard_, budget_, saved.cover);
  };
}

void Test::use_cover(const WarningHandler& warn) {
  testgen::Options cover = cover_options(machine_, settings_, testgen::Cover::Transitions);
  cover.may_leave_the_plan = system().signature().has_opaque_types ||
                             std::ranges::any_of(machine_.finite().signature().actions, leaves_a_choice);
  keep_walks(settings_, system(), true, cover, concrete_, budget_, warn, true);
  context_.driver = fmt::format("cover {}", to_string(cover.cover));
  strategy_ = [this, cover](SystemUnderTest& sut) {
    if (cover.cover == testgen::Cover::Scenarios)
      return test_with_scenarios(system(), machine_.scenarios(), sut, shard_, budget_);
    return test_with_cover(
        system(), sut, cover, shard_, budget_, [&](Value& value) { concrete_.rewrite(value); },
        [&] { return machine_.plan(cover, budget_); });
  };
}

}  // namespace vervet::model_file
