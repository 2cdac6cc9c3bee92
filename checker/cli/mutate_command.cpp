#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "frontend/folders.hpp"
#include "report/commands/mutation_report.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

/// Prints a line every ten seconds, so a short run prints none.
std::function<void(size_t, size_t)> progress_lines() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](size_t done, size_t all) mutable {
    if (Clock::now() - last < std::chrono::seconds(10)) return;
    last = Clock::now();
    clear_progress();
    std::cerr << fmt::format("mutating: {} of {}\n", with_commas(done), counted(all, "mutant"));
  };
}

int run_mutate(const Arguments& arguments) {
  if (std::ranges::any_of(arguments.files, frontend::is_folder))
    throw InputError("mutate takes one file, not a folder", "run it once for each spec");
  const Output output(arguments);
  const MutateOptions options{
      .check = check_options(arguments), .mutant_timeout = arguments.mutant_timeout, .on_progress = progress_lines()};
  ir::LoadOptions request = request_for(arguments.files, arguments);
  request.has_spare_time_step = true;
  const std::shared_ptr<ir::Model> model = load_model(request);
  const MutationReport report{mutate(model, options), arguments.min_score, conditions_of(arguments)};
  write_text_or_json(arguments, output, report, options.check.limits);
  return exit_code(report.verdict());
}

}  // namespace

Command mutate_command() {
  return {"mutate",
          "FILE",
          "plant small faults, and list those that no property catches",
          {"vervet mutate specs/microwave.vet", "vervet mutate specs/microwave.vet --min-score 100 --format json"},
          joined({{format_option({Format::Text, Format::Json}, "the form of the report"),
                   output_option(),
                   {"min-score", percentage(&Arguments::min_score), "fail unless this share of the mutants is killed"},
                   {"property", names(&Arguments::properties), "use only this property; may be given again"},
                   deadlock_option(),
                   threads_option(),
                   {"mutant-timeout", seconds(&Arguments::mutant_timeout), "leave a mutant undecided after this long"}},
                  limit_options(),
                  model_options()}),
          run_mutate};
}

}  // namespace vervet::cli
