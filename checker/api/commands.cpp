// The monkey that has no model: its actions are the user's commands, and its arguments come from their generators.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "api/command_shrinker.hpp"
#include "api/conversions.hpp"
#include "testing/random_tester.hpp"
#include "testing/strategies.hpp"

namespace vervet::api::detail {
namespace {

class CommandMonkey final : public testing::RandomTester {
 public:
  CommandMonkey(Harness& harness, uint64_t seed, const Budget& budget)
      : RandomTester(std::vector(harness.commands.size(), true), Random(seed, "monkey"), UINT64_MAX, budget),
        harness_(harness),
        dice_(seed),
        ran_(harness.commands.size()) {}

  TestResult run(const CommandOptions& options, const Budget& budget) {
    try {
      if (!take(options.steps.value_or(options.seconds ? UINT64_MAX : default_monkey_steps)) && result_.steps > 0)
        result_.incomplete = "the monkey could no longer find a command that may run";
    } catch (const Stopped&) {
      // Without `steps`, the time is how the test is meant to end.
      if (options.steps || result_.steps == 0) result_.incomplete = budget.why_stopped();
      failure_.reset();
    }
    if (failure_) result_.failure = shrink_and_show(harness_, std::move(*failure_), budget);
    for (size_t i = 0; i < ran_.size(); ++i) {
      if (ran_[i] == 0) result_.never_ran.push_back(harness_.specs[i]->name.text);
    }
    if (result_.steps == 0) result_.vacuous = "no command ever ran";
    return std::move(result_);
  }

 private:
  Effect start_run() override try {
    ++result_.runs;
    calls_.clear();
    for (const auto& command : harness_.commands) command->clear();
    swarm().reconfigure();
    harness_.sut.restart();
    return Effect::ChangedState;
  } catch (...) {
    return fail();
  }

  /// No model says which states are new, so each counts as new, and bursts are cut short by the count.
  Effect take_step() override try {
    constexpr uint64_t longest_burst = 16;
    if (result_.steps % longest_burst == 0) swarm().end_burst();
    swarm().advance(true);
    if (!choose_call()) return Effect::EndedRun;
    const Call call = calls_.back();
    ++result_.steps;
    ran_[call.command] = 1;
    harness_.commands[call.command]->perform(call.arguments);
    return Effect::ChangedState;
  } catch (...) {
    return fail();
  }

  size_t last_action() const override { return calls_.back().command; }

  Effect fail() {
    failure_ = current_failure(calls_);
    return Effect::EndedTest;
  }

  /// Returns false where no guard seems to allow anything.
  bool choose_call() {
    constexpr size_t tries_by_weight = 4;
    constexpr size_t tries_of_each = 64;
    const size_t count = harness_.commands.size();
    for (size_t tries = 0; count > 0 && tries < tries_by_weight; ++tries) {
      if (try_command(swarm().any_action())) return true;
      swarm().end_burst();
    }
    for (const bool avoided : {false, true}) {
      for (size_t tries = 0; tries < tries_of_each * count; ++tries) {
        const size_t command = random().below(count);
        if (swarm().avoids(command) == avoided && try_command(command)) return true;
      }
      if (!swarm().avoids_any()) break;
    }
    return false;
  }

  bool try_command(size_t command) {
    // If the guard or a generator throws, the run ends with a call that has no arguments.
    Call& call = calls_.emplace_back(Call{static_cast<uint32_t>(command), no_arguments});
    call.arguments = harness_.commands[command]->generate(dice_);
    if (call.arguments != no_arguments) return true;
    calls_.pop_back();
    return false;
  }

  Harness& harness_;
  Dice dice_;
  TestResult result_;
  std::vector<uint8_t> ran_;
  std::vector<Call> calls_;
  std::optional<CommandFailure> failure_;
};

}  // namespace

TestReport run_commands(ObjectUnderTest& sut, const CommandSpecs& specs, const CommandOptions& options,
                        const std::source_location& where) {
  Harness harness{sut, specs};
  std::set<std::string> names;
  for (const auto& spec : specs) {
    const Name& name = spec->name;
    if (!spec->instantiate) throw Misuse(name.where, fmt::format("the command '{}' needs .does(function)", name.text));
    if (!names.insert(name.text).second)
      throw Misuse(name.where, fmt::format("there is already a command '{}'", name.text));
    harness.commands.push_back(spec->instantiate(sut));
  }
  for (const std::string& name : options.excuse) {
    if (!names.contains(name)) throw Misuse(where, fmt::format("there is no command '{}' to excuse", name));
  }
  const uint64_t seed = announce_seed(options.seed, where);
  const Budget budget(limits_from({.timeout_seconds = options.seconds}));
  TestResult result;
  try {
    result = CommandMonkey(harness, seed, budget).run(options, budget);
  } catch (const std::bad_alloc&) {
    result.incomplete = "the memory ran out";
  }
  std::vector<std::string> missing = result.never_ran;
  std::erase_if(missing, [&](const std::string& name) { return std::ranges::count(options.excuse, name) > 0; });
  testing::require_actions_to_have_run(result, missing);
  result.seconds = budget.seconds();
  return report_on(result, seed, "command monkey");
}

}  // namespace vervet::api::detail
