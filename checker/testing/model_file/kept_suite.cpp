#include "testing/model_file/kept_suite.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "testing/oracle.hpp"
#include "testing/process/trace_reader.hpp"

namespace vervet::model_file {
namespace {

std::optional<std::string> why_no_walk(const Requests& run, testing::Oracle& model, bool allows_forbidden_steps) {
  for (size_t position = 0; position < run.size(); ++position) {
    if (run[position].kind != (position == 0 ? Request::Kind::Start : Request::Kind::Step))
      return fmt::format("a walk cannot have '{}'", to_string(run[position].kind));
    const testing::Outcome outcome = model.apply(run[position]);
    if (outcome == testing::Outcome::Fault) return "it leads to an error in the model";
    if (outcome != testing::Outcome::Taken && !allows_forbidden_steps)
      return "it has a forbidden step, and this suite can have none";
  }
  return std::nullopt;
}

Requests without_forbidden_steps(const Requests& run, testing::Oracle& model) {
  Requests allowed;
  for (const Request request : run) {
    if (model.apply(request) != testing::Outcome::Disabled || request.kind != Request::Kind::Step)
      allowed.push_back(request);
  }
  return allowed;
}

}  // namespace

std::optional<uint64_t> keep_walks(const Settings& settings, const System& system, bool allows_forbidden_steps,
                                   testgen::Options& cover, ConcreteValues& concrete, Budget& budget,
                                   const WarningHandler& warn, bool leaves_steps_out) {
  constexpr size_t most_warnings = 10;
  if (!settings.keep) return std::nullopt;
  const Location file{*settings.keep};
  const testing::process::SavedSuite saved =
      testing::process::read_saved_suite(file.file, system, concrete, !settings.seed, budget);
  testing::Oracle model(system, &budget.stop_flag());
  model.keep_history(false);
  std::vector<testgen::Walk> kept;
  uint64_t steps = 0;
  size_t dropped = 0;
  for (size_t index = 0; index < saved.walks.size(); ++index) {
    budget.throw_if_stopped();
    auto [run, problem] = saved.walks[index];
    if (leaves_steps_out && !has_forbidden_steps(cover.cover)) run = without_forbidden_steps(run, model);
    std::optional<std::string> why =
        problem ? problem : why_no_walk(run, model, allows_forbidden_steps && has_forbidden_steps(cover.cover));
    if (!why && cover.max_length && run.size() - 1 > *cover.max_length) why = "it is longer than --max-length";
    if (why) {
      if (++dropped <= most_warnings) warn({file, fmt::format("walk {} is not kept: {}", index + 1, *why)});
      continue;
    }
    steps += run.size() - 1;
    testgen::Walk& walk = kept.emplace_back();
    for (const Request request : run) walk.push_back(request.step);
  }
  if (dropped > most_warnings)
    warn({file, fmt::format("{} of {} are not kept", with_commas(dropped), counted(saved.walks.size(), "walk"))});
  if (steps > cover.step_budget.value_or(steps)) {
    throw InputError(file,
                     fmt::format("the walks to keep have {}, which is more than --budget", counted(steps, "step")),
                     "raise --budget, or leave out --keep");
  }
  if (!kept.empty()) cover.kept = std::make_shared<std::vector<testgen::Walk>>(std::move(kept));
  return settings.seed ? std::nullopt : saved.seed;
}

}  // namespace vervet::model_file
