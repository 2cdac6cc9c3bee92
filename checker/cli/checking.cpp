#include "cli/checking.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "reduction/partial_order/reduction.hpp"
#include "reduction/symmetry/reduction.hpp"
#include "support/thread_pool.hpp"

namespace vervet::cli {

Option threads_option() {
  constexpr uint64_t most_threads = 1024;
  return {"threads", number(&Arguments::threads, 1, most_threads),
          "how many threads may work (default: one for each core)"};
}

unsigned threads_from(const Arguments& arguments) {
  return static_cast<unsigned>(arguments.threads.value_or(available_cores()));
}

Option deadlock_option() {
  return {"deadlock", choice(&Arguments::deadlock, {{"on", true}, {"off", false}}),
          "whether a state that cannot change is a violation"};
}

Options search_options() {
  return joined(
      {{{"property", names(&Arguments::properties), "decide only this property; may be given again"},
        {"fail-fast", flag(&Arguments::fail_fast), "stop at the first violation"},
        deadlock_option(),
        {"symmetry", choice(&Arguments::symmetry, {{"auto", true}, {"off", false}}),
         "store one state for each orbit of the symmetric types, where that is sound"},
        {"reduction",
         choice(&Arguments::reduction,
                {{"auto", ReductionMode::Auto}, {"on", ReductionMode::On}, {"off", ReductionMode::Off}}),
         "skip orders of independent steps that cannot change a verdict; auto does so in large models"},
        {"search", choice(&Arguments::search, {{"bfs", Strategy::BreadthFirst}, {"dfs", Strategy::DepthFirst}}),
         "breadth-first gives the shortest counterexamples"},
        threads_option(),
        {"max-depth", number(&Arguments::max_depth), "go no further than this many steps from the start"}},
       limit_options()});
}

CheckOptions check_options(const Arguments& arguments) {
  CheckOptions options{.strategy = arguments.search,
                       .threads = threads_from(arguments),
                       .only = arguments.properties,
                       .deadlock = arguments.deadlock,
                       .fail_fast = arguments.fail_fast,
                       .reduction = arguments.reduction,
                       .limits = limits_from(arguments)};
  if (options.reduction == ReductionMode::On && options.limits.max_depth) {
    throw InputError("--reduction on and --max-depth do not work together: a state may lie deeper in a reduced search");
  }
  if (!options.deadlock && std::ranges::count(options.only, "deadlock") > 0) {
    throw InputError(
        "--property deadlock and --deadlock off do not work together: one asks for what the other leaves out");
  }
  return options;
}

CheckResult check_model(const codegen::CompiledModel& system, CheckOptions options, const Arguments& arguments) {
  std::vector<Diagnostic> unreduced;
  const auto symmetry = symmetry::symmetry_of(system, [&](const Diagnostic& warning) {
    unreduced.push_back(warning);
    print_warning(warning);
  });
  if (arguments.symmetry) options.symmetry = symmetry.get();
  const auto partial_order = partial_order::stubborn_set_reduction();
  options.partial_order = partial_order.get();
  options.how_to_allow_an_end = system.model().dialect.how_to_allow_an_end;
  CheckResult result = check(system, options);
  result.unreduced = std::move(unreduced);
  return result;
}

}  // namespace vervet::cli
