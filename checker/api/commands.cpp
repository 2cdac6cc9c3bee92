// The command monkey's walk. Run lengths follow the sequence of Luby, Sinclair and Zuckerman (1993), so short and long
// runs get equal time. Each run favours some commands over others (swarm testing: Groce and others, 2012), so that a
// container does get full, although pushes and pops are equally many in the end.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "api/command_runs.hpp"
#include "api/conversions.hpp"

namespace vervet::api::detail {
namespace {

/// 1, 1, 2, 1, 1, 2, 4, … for 1, 2, 3, …
uint64_t luby(uint64_t index) {
  while (!std::has_single_bit(index + 1)) index -= std::bit_floor(index) - 1;
  return (index + 1) / 2;
}

class CommandMonkey {
 public:
  CommandMonkey(Rig& rig, const CommandOptions& options, uint64_t seed)
      : rig_(rig),
        steps_wanted_(options.steps),
        budget_(limits_from({.timeout_seconds = options.seconds})),
        dice_(seed),
        ran_(rig.commands.size()) {}

  TestResult run(RecordedRun& recorded) {
    constexpr uint64_t shortest_run = 32;
    constexpr uint64_t longest_run = uint64_t{1} << 20;
    constexpr uint64_t most_idle_runs = 100;
    std::optional<CommandFailure> failure;
    try {
      for (uint64_t idle = 0;
           !failure && result_.steps < steps_wanted_ && idle < most_idle_runs && !budget_.stopped();) {
        failure = one_run(std::min({shortest_run * luby(++result_.runs), longest_run, steps_wanted_ - result_.steps}));
        idle = calls_.empty() ? idle + 1 : 0;
      }
      if (failure) result_.failure = shrink_and_record(rig_, std::move(*failure), recorded);
    } catch (const std::bad_alloc&) {
      result_.incomplete = "the memory ran out";
    }
    for (size_t i = 0; i < ran_.size(); ++i) {
      if (ran_[i] == 0) result_.never_ran.push_back(rig_.commands[i]->name.text);
    }
    if (result_.steps == 0) result_.vacuous = "no command ever ran";
    result_.seconds = budget_.seconds();
    return std::move(result_);
  }

 private:
  std::optional<CommandFailure> one_run(uint64_t length) {
    calls_.clear();
    for (const auto& tape : rig_.tapes) tape->clear();
    choose_favourites();
    try {
      rig_.stage.restart();
      while (calls_.size() < length && !budget_.stopped() && draw_call()) {
        const Call call = calls_.back();
        ++result_.steps;
        ran_[call.command] = 1;
        rig_.tapes[call.command]->perform(call.slot);
      }
      return std::nullopt;
    } catch (...) {
      return current_failure(calls_);
    }
  }

  /// A command is in the urn once, 8 times or 64 times. Every third run has no favourites.
  void choose_favourites() {
    urn_.clear();
    const bool is_even = dice_.below(3) == 0;
    for (uint32_t command = 0; command < rig_.tapes.size(); ++command) {
      urn_.insert(urn_.end(), is_even ? 1 : size_t{1} << (3 * dice_.below(3)), command);
    }
  }

  /// Returns false where no guard seems to allow anything.
  bool draw_call() {
    constexpr size_t tries_by_favour = 4;
    constexpr size_t tries_of_each = 64;
    const size_t count = rig_.tapes.size();
    for (size_t tries = 0; count > 0 && tries < tries_by_favour + (tries_of_each * count); ++tries) {
      const auto command =
          static_cast<uint32_t>(tries < tries_by_favour ? urn_[dice_.below(urn_.size())] : dice_.below(count));
      // If the guard or a generator throws, the run ends with a call that has no arguments.
      calls_.push_back({command, no_slot});
      calls_.back().slot = rig_.tapes[command]->draw(dice_);
      if (calls_.back().slot != no_slot) return true;
      calls_.pop_back();
    }
    return false;
  }

  Rig& rig_;
  uint64_t steps_wanted_;
  Budget budget_;
  Dice dice_;
  TestResult result_;
  std::vector<uint8_t> ran_;
  std::vector<uint32_t> urn_;
  Calls calls_;
};

}  // namespace

TestReport run_commands(Stage& stage, const CommandSpecs& commands, const CommandOptions& options,
                        const std::source_location& where) {
  Rig rig{stage, commands};
  std::set<std::string> names;
  for (const auto& command : commands) {
    const Name& name = command->name;
    if (!command->new_tape) throw Misuse(name.where, fmt::format("the command '{}' needs .does(function)", name.text));
    if (!names.insert(name.text).second)
      throw Misuse(name.where, fmt::format("there is already a command '{}'", name.text));
    rig.tapes.push_back(command->new_tape(stage));
  }
  const uint64_t seed = announce_seed(options.seed, where);
  RecordedRun recorded;
  const TestResult result = CommandMonkey(rig, options, seed).run(recorded);
  return report_on(recorded, result, seed, "command monkey");
}

}  // namespace vervet::api::detail
