// Checks a machine with the engine of `vervet check`, and audits it.
#include "verify/check/check.hpp"

#include <algorithm>
#include <optional>

#include "api/audit.hpp"
#include "api/conversions.hpp"
#include "api/machine_system.hpp"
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
          .fail_fast = options.fail_fast};
}

CheckSummary summarise(const MachineSystem& system, const vervet::CheckOptions& options, const CheckResult& result,
                       const RunSink& sink) {
  const Conditions conditions{.properties = options.only, .deadlock_off = !options.deadlock};
  CheckSummary summary;
  summary.result = result_from(result.result());
  summary.text = written_by([&](std::ostream& out) { write_text(out, system, result, conditions); });
  summary.json = written_by([&](std::ostream& out) { write_json(out, system, result, conditions); });
  summary.states = result.states;
  summary.transitions = result.transitions;
  summary.depth = result.depth;
  for (const PropertyResult& property : result.properties) {
    const Trace* trace = trace_of(property.verdict);
    std::vector<StepId> steps;
    while (trace != nullptr && steps.size() <= trace->length()) steps.push_back(trace->step(steps.size()));
    if (trace != nullptr) system.send(steps, summary.properties.size(), sink);
    summary.properties.push_back({property.heading.name, result_from(result_of(property.verdict)),
                                  trace != nullptr ? trace->loop() : std::nullopt});
  }
  return summary;
}

bool has_trace(const PropertyResult& property) { return trace_of(property.verdict) != nullptr; }

/// Makes `result` that of a machine which did not pass the audit. Only violations can still stand.
void overrule(CheckResult& result, PropertyResult errors) {
  const Incomplete* limit = std::get_if<Incomplete>(&errors.verdict);
  result.cut_short = limit != nullptr ? limit->why : "the machine failed the audit";
  result.never_enabled.clear();
  std::erase_if(result.properties, [](const auto& property) { return property.heading.kind == PropertyKind::Action; });
  for (PropertyResult& property : result.properties) {
    // Without a trace, a violation may only mean that the search missed some states.
    const bool is_violated = result_of(property.verdict) == vervet::Result::Violated;
    if (!is_violated || (limit == nullptr && !has_trace(property))) property.verdict = Incomplete{*result.cut_short};
  }
  const auto is_errors = [](const PropertyResult& property) { return property.heading.kind == PropertyKind::Errors; };
  const auto old = std::ranges::find_if(result.properties, is_errors);
  if (old == result.properties.end()) {
    result.properties.push_back(std::move(errors));
  } else if (limit == nullptr) {
    *old = std::move(errors);
  }
}

}  // namespace

size_t CheckSummary::index_of(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &PropertyReport::name);
  if (found == properties.end()) throw Misuse("no property '" + std::string(name) + "' was checked");
  return static_cast<size_t>(found - properties.begin());
}

CheckSummary check(const MachineSpec& machine, const CheckOptions& options, const RunSink& sink) {
  vervet::CheckOptions engine = engine_options(options);
  Budget budget(limits_from(options.limits));
  std::optional<MachineSystem> system(std::in_place, machine, engine.threads > 1, &budget);
  CheckResult result = not_searched(system->signature(), engine);
  const auto search = [&]() -> std::optional<uint64_t> {
    result = as_library([&] { return vervet::check(*system, engine, budget); });
    // With a weak std::hash, the race between threads chooses among equally short traces. One thread has no race.
    const bool may_vary = engine.threads > 1 && system->table().had_collision() && !result.cut_short;
    if (may_vary && std::ranges::any_of(result.properties, has_trace)) {
      engine.threads = 1;
      result = vervet::check(system.emplace(machine, false, &budget), engine, budget);
    }
    return result.cut_short ? std::nullopt : std::optional(result.states);
  };
  if (auto errors = search_with_audit(options.audit, machine, {}, budget, search)) overrule(result, std::move(*errors));
  for (PropertyResult& property : result.properties) {
    // The engine's own advice is in the syntax of a .vet file.
    if (property.heading.kind == PropertyKind::Action)
      property.verdict = Vacuous{"it is never enabled. If that is meant, pass it to expect_disabled"};
  }
  result.seconds = budget.seconds();
  return summarise(*system, engine, result, sink);
}

}  // namespace vervet::api::detail
