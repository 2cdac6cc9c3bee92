#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/check_command.hpp"
#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/seeding.hpp"
#include "frontend/folders.hpp"
#include "frontend/front_end.hpp"
#include "report/status.hpp"
#include "support/text.hpp"
#include "verify/check/simulate.hpp"

namespace vervet::cli {
namespace {

Options simulate_options() {
  const Options own{
      {"steps", number(&Arguments::steps, 1), "how many steps to take (default: 1,000,000, or until --timeout)"},
      {"timeout", seconds(&Arguments::timeout), "stop after this long"},
      {"seed", seed_number(true), "a number, or 'last' to repeat the last simulation (default: random)"},
      {"shard", shard_number(), "run only part I of N, counted from 1"},
      {"property", names(&Arguments::properties), "check only this property; may be given again"},
      deadlock_option(),
      memory_option(),
      threads_option()};
  return joined({own, check_report_options(), model_options()});
}

SimulationOptions simulation_from(const Arguments& arguments) {
  constexpr uint64_t default_steps = 1'000'000;
  const Shard shard = arguments.shard.value_or(Shard{});
  SimulationOptions options{.seed = *arguments.seed, .shard = shard.index};
  if (arguments.steps || !arguments.timeout) options.steps = shard.share_of(arguments.steps.value_or(default_steps));
  if (options.steps == 0)
    throw InputError("this shard has no steps", "give at least as many --steps as there are shards");
  return options;
}

int run_simulate(const Arguments& given) {
  Arguments arguments = with_seed(simulate_command(), given);
  if (arguments.files.empty()) throw InputError("no model is named", "give " + frontend::any_model_file());
  if (std::ranges::any_of(arguments.files, frontend::is_folder) || frontend::find_specs(arguments.files).size() > 1)
    throw InputError("simulate takes one model", "run it once for each, so that each has a seed of its own");
  const SimulationOptions simulation = simulation_from(arguments);
  // Only the diagram of an html report stores states.
  arguments.max_states = most_states_of_small_model;
  return check_and_report(arguments, [&](const codegen::CompiledModel& system, CheckOptions options) {
    const SeedRecord record = record_of(simulate_command(), arguments, system.model());
    std::optional<SeedLogEntry> entry;
    log_seed(simulate_command(), record, given.seed || given.seed_is_last, entry);
    std::cerr << fmt::format("seed {}\n", record.seed);
    options.how_to_allow_an_end = system.model().dialect.how_to_allow_an_end;
    options.limits.on_progress = progress_line("step");
    CheckResult result = simulate(system, options, simulation);
    if (entry) entry->finish(status_of(result));
    result.simulation->repeat = shell_command(record.command);
    return result;
  });
}

}  // namespace

Command simulate_command() {
  return {"simulate",
          "FILE",
          "look for violations in random runs, through a model of any size",
          {"vervet simulate specs/microwave.vet", "vervet simulate specs/peterson.vet --timeout 60 --shard 1/4",
           "vervet simulate --seed last"},
          simulate_options(),
          run_simulate};
}

}  // namespace vervet::cli
