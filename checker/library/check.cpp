#include "check/check.hpp"

#include <algorithm>

#include "library/bridge.hpp"
#include "library/machine_system.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace vervet::api::detail {
namespace {

vervet::CheckOptions engine_options(const CheckOptions& options) {
  constexpr unsigned most_threads = 1024;
  if (options.threads < 1 || options.threads > most_threads) throw Misuse("threads must be from 1 to 1,024");
  if (!options.deadlock && std::ranges::count(options.only, "deadlock") > 0) {
    throw Misuse("'only' asks for the property deadlock, which 'deadlock = false' leaves out");
  }
  return {.strategy = options.search == Search::DepthFirst ? Strategy::DepthFirst : Strategy::BreadthFirst,
          .threads = options.threads,
          .only = options.only,
          .deadlock = options.deadlock,
          .fail_fast = options.fail_fast,
          .limits = limits_from(options.limits)};
}

CheckSummary summarise(const MachineSystem& system, const CheckResult& result, const RunSink& sink) {
  CheckSummary summary;
  summary.result = result_from(result.result());
  summary.text = written_by([&](std::ostream& out) { write_text(out, system, result); });
  summary.json = written_by([&](std::ostream& out) { write_json(out, system, result); });
  summary.states = result.states;
  summary.transitions = result.transitions;
  summary.depth = result.depth;
  for (const PropertyResult& property : result.properties) {
    const Trace* trace = trace_of(property.verdict);
    if (trace != nullptr) system.send(*trace, summary.properties.size(), sink);
    summary.properties.push_back({property.heading.name, result_from(result_of(property.verdict)),
                                  trace != nullptr ? trace->loop() : std::nullopt});
  }
  return summary;
}

}  // namespace

size_t CheckSummary::index_of(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &PropertyReport::name);
  if (found == properties.end()) throw Misuse("no property '" + std::string(name) + "' was checked");
  return static_cast<size_t>(found - properties.begin());
}

CheckSummary check(const Blueprint& machine, const CheckOptions& options, const RunSink& sink) {
  vervet::CheckOptions engine = engine_options(options);
  for (;; engine.threads = 1) {
    const MachineSystem system(machine, engine.threads > 1, options.limits.max_memory);
    const CheckResult result = as_library([&] { return vervet::check(system, engine); });
    // A weak std::hash lets the race between threads choose among equally short traces. One thread has no race.
    const auto has_trace = [](const PropertyResult& property) { return trace_of(property.verdict) != nullptr; };
    const bool may_vary = engine.threads > 1 && system.shelf().had_collision() && !result.cut_short;
    if (!may_vary || std::ranges::none_of(result.properties, has_trace)) return summarise(system, result, sink);
  }
}

}  // namespace vervet::api::detail
