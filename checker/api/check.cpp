#include "verify/check/check.hpp"

#include <algorithm>
#include <cmath>

#include "api/conversions.hpp"
#include "api/machine_system.hpp"
#include "api/narrowing.hpp"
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

/// `system` is what was searched: the machine, or a narrowed form of it.
CheckSummary summarise(const MachineSystem& machine, const System& system, const CheckResult& result,
                       const RunSink& sink) {
  CheckSummary summary;
  summary.result = result_from(result.result());
  summary.text = written_by([&](std::ostream& out) { write_text(out, system, result); });
  summary.json = written_by([&](std::ostream& out) { write_json(out, system, result); });
  summary.states = result.states;
  summary.transitions = result.transitions;
  summary.depth = result.depth;
  for (const PropertyResult& property : result.properties) {
    const Trace* trace = trace_of(property.verdict);
    std::vector<StepId> steps;
    while (trace != nullptr && steps.size() <= trace->length()) steps.push_back(trace->step(steps.size()));
    if (trace != nullptr) machine.send(steps, summary.properties.size(), sink);
    summary.properties.push_back({property.heading.name, result_from(result_of(property.verdict)),
                                  trace != nullptr ? trace->loop() : std::nullopt});
  }
  return summary;
}

CheckResult search(const System& system, vervet::CheckOptions options, const Budget& clock) {
  if (auto& timeout = options.limits.timeout_seconds; timeout && clock.seconds() > *timeout / 100) {
    timeout = std::max(0.001, std::round((*timeout - clock.seconds()) * 1000) / 1000);
  }
  CheckResult result = as_library([&] { return vervet::check(system, options); });
  result.seconds = clock.seconds();
  return result;
}

/// Returns nothing where narrowing would not pay, or its guesses were wrong.
std::optional<CheckSummary> check_narrowed(const MachineSystem& machine, const vervet::CheckOptions& options,
                                           const Budget& clock, const RunSink& sink) {
  constexpr uint64_t small = 20'000;
  constexpr int guesses = 2;
  if (!can_narrow(machine.signature()) || options.limits.max_states.value_or(UINT64_MAX) <= small) return std::nullopt;
  vervet::CheckOptions first_look = options;
  first_look.limits.max_states = small;
  const CheckResult glimpse = search(machine, first_look, clock);
  if (!glimpse.cut_short || glimpse.states < small) return summarise(machine, machine, glimpse, sink);

  BitsInUse bits = sample_bits(machine);
  for (int guess = 0; guess < guesses; ++guess) {
    const std::unique_ptr<System> narrowed = narrow(machine, bits);
    if (!narrowed) break;
    try {
      return summarise(machine, *narrowed, search(*narrowed, options, clock), sink);
    } catch (const TooNarrow& miss) {
      bits.add(miss.state.data());
    }
  }
  return std::nullopt;
}

}  // namespace

size_t CheckSummary::index_of(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &PropertyReport::name);
  if (found == properties.end()) throw Misuse("no property '" + std::string(name) + "' was checked");
  return static_cast<size_t>(found - properties.begin());
}

CheckSummary check(const MachineSpec& machine, const CheckOptions& options, const RunSink& sink) {
  vervet::CheckOptions engine = engine_options(options);
  const Budget clock;
  for (;; engine.threads = 1) {
    const MachineSystem system(machine, engine.threads > 1, options.limits.max_memory);
    if (auto summary = check_narrowed(system, engine, clock, sink)) return std::move(*summary);
    const CheckResult result = search(system, engine, clock);
    // A weak std::hash lets the race between threads choose among equally short traces. One thread has no race.
    const auto has_trace = [](const PropertyResult& property) { return trace_of(property.verdict) != nullptr; };
    const bool may_vary = engine.threads > 1 && system.table().had_collision() && !result.cut_short;
    if (!may_vary || std::ranges::none_of(result.properties, has_trace)) return summarise(system, system, result, sink);
  }
}

}  // namespace vervet::api::detail
