#include "cli/checking.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "reduction/symmetry/reduction.hpp"
#include "support/thread_pool.hpp"

namespace vervet::cli {

Option threads_option() { return {"threads", "N", "how many threads may work (default: one for each core)"}; }

unsigned threads_from(const Arguments& arguments) {
  constexpr uint64_t most_threads = 1024;
  return static_cast<unsigned>(arguments.number("threads", 1, most_threads).value_or(available_cores()));
}

Options search_options() {
  Options options{
      {"property", "NAME", "decide only this property; may be given again", true},
      {"fail-fast", "", "stop at the first violation"},
      {"deadlock", "on|off", "whether a state that cannot change is a violation"},
      {"symmetry", "auto|off", "store one state for each orbit of the symmetric types, where that is sound"},
      {"search", "bfs|dfs", "breadth-first gives the shortest counterexamples"},
      threads_option(),
      {"max-depth", "N", "go no further than this many steps from the start"}};
  for (const Option& limit : limit_options()) options.push_back(limit);
  return options;
}

CheckOptions check_options(const Arguments& arguments) {
  CheckOptions options{.strategy = arguments.choice("search") == "dfs" ? Strategy::DepthFirst : Strategy::BreadthFirst,
                       .threads = threads_from(arguments),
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

CheckResult check_model(const codegen::NativeSystem& system, CheckOptions options, const Arguments& arguments) {
  std::vector<Diagnostic> unreduced;
  const auto symmetry = symmetry::symmetry_of(system, [&](const Diagnostic& warning) {
    unreduced.push_back(warning);
    clear_progress();
    print_warning(warning);
  });
  if (arguments.choice("symmetry") == "auto") options.symmetry = symmetry.get();
  options.how_to_allow_an_end = system.model().sources.front().path().ends_with(".vet")
                                    ? "if it may stop here, say so with 'final NAME: CONDITION'"
                                    : "if it may stop here, pass --deadlock off";
  CheckResult result = check(system, options);
  result.unreduced = std::move(unreduced);
  return result;
}

}  // namespace vervet::cli
