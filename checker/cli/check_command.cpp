#include <algorithm>
#include <iostream>

#include "base/team.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace vervet::cli {
namespace {

CheckOptions check_options(const Arguments& arguments) {
  constexpr uint64_t most_threads = 1024;
  CheckOptions options{
      .strategy = arguments.choice("search") == "dfs" ? Strategy::DepthFirst : Strategy::BreadthFirst,
      .threads = static_cast<unsigned>(arguments.number("threads", 1, most_threads).value_or(available_cores())),
      .only = arguments.all("property"),
      .deadlock = arguments.choice("deadlock") == "on",
      .fail_fast = arguments.has("fail-fast"),
      .limits = limits_from(arguments)};
  if (!options.deadlock && std::ranges::count(options.only, "deadlock") > 0) {
    throw InputError(
        "--property deadlock and --deadlock off do not work together: one asks for what the other leaves out");
  }
  return options;
}

int run_check(const Arguments& arguments) {
  const Output output(arguments);
  const std::string format = arguments.choice("format");
  const auto system = native::compile(load_model(request_for(arguments.files, arguments)));
  CheckOptions options = check_options(arguments);
  const bool prints_text = output.is_file() || format == "text";
  const Palette palette = standard_output_palette();
  if (prints_text) {
    options.on_violation = [&](const PropertyResult& property) {
      clear_progress();
      write_evidence(std::cout, *system, property, palette);
      std::cout.flush();
    };
  }
  const CheckResult result = check(*system, options);
  if (output.is_file() || !prints_text) {
    output.write([&](std::ostream& out) {
      if (format == "text") return write_text(out, *system, result);
      write_json(out, *system, result);
      out << '\n';
    });
  }
  if (prints_text) Output(std::nullopt).write([&](std::ostream& out) { write_summary(out, *system, result, palette); });
  return exit_code(result.result());
}

}  // namespace

Command check_command() {
  Options options{{"format", "text|json", "the form of the report"},
                  output_option(),
                  {"property", "NAME", "decide only this property; may be given again", true},
                  {"fail-fast", "", "stop at the first violation"},
                  {"deadlock", "on|off", "whether a state that cannot change is a violation"},
                  {"search", "bfs|dfs", "breadth-first gives the shortest counterexamples"},
                  {"threads", "N", "how many threads may search (default: one for each core)"},
                  {"max-depth", "N", "go no further than this many steps from the start"}};
  for (const Options& more : {limit_options(), model_options()})
    options.insert(options.end(), more.begin(), more.end());
  return {"check",
          "FILE…",
          "visit every reachable state, and decide each property",
          {"vervet check specs/microwave.vet", "vervet check specs/microwave.vet -D BORROW_BUG=true --format json"},
          std::move(options),
          run_check};
}

}  // namespace vervet::cli
