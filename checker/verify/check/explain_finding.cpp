#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"
#include "verify/check/check.hpp"

namespace vervet {
namespace {

/// "a, b, and c": the parts are clauses, with commas of their own.
std::string sentence(std::vector<std::string> clauses) {
  constexpr size_t most = 12;
  if (clauses.size() > most) {
    clauses.resize(most);
    return join(clauses) + ", …";
  }
  if (clauses.size() > 1) clauses.back().insert(0, "and ");
  return join(clauses);
}

uint32_t first_instance_with(const System& system, PredicateId predicate, const PredicateBatch& one, Truth sought) {
  std::vector<Truth> truths(system.signature().predicate(predicate).instances);
  system.test(predicate, {0, static_cast<uint32_t>(truths.size())}, one, truths.data());
  const auto found = std::ranges::find(truths, sought);
  if (found == truths.end()) throw std::logic_error("a trace does not end as it did in the search");
  return static_cast<uint32_t>(found - truths.begin());
}

/// The first of these steps that is enabled in a state, whether or not it is an error there.
StepId first_enabled(const System& system, const Word* state, const std::vector<Range>& ranges) {
  Successors successors(system.signature(), 1);
  for (Range steps : ranges) {
    while (!steps.empty()) {
      system.expand({state, 1}, steps, successors);
      if (!successors.faults.empty()) return successors.faults[0].step;
      if (successors.count > 0) return successors.origins[0].step;
    }
  }
  throw std::logic_error("a trace does not end as it did in the search");
}

}  // namespace

std::vector<std::string> explain_finding(const System& system, const Finding& finding) {
  if (!finding.why_no_trace.empty())
    return {"it was found, but its trace could not be rebuilt: " + finding.why_no_trace};
  if (!finding.trace) return {};
  const Trace& trace = *finding.trace;
  if (finding.target.kind == Target::Kind::Deadlock)
    return {"no action can change this state, and the model does not call it a proper end"};
  if (!finding.predicate) return {};

  const size_t last = trace.length();
  const TransitionSource origin{0, finding.on_last_step ? trace.step(last) : no_step};
  const PredicateBatch one{trace.state(finding.on_last_step ? last - 1 : last), 1, &origin, trace.state(last),
                           trace.result(last)};
  const PropertyInfo& property = system.signature().properties[finding.property];
  if (property.heading.kind == PropertyKind::Disabled && finding.target.kind == Target::Kind::Violation) {
    const StepId step = first_enabled(system, trace.state(last), property.steps);
    return {system.signature().show(step) + " is enabled here, but is expected to be disabled"};
  }
  const uint32_t instance =
      finding.target.kind == Target::Kind::Witness
          ? finding.target.instance
          : first_instance_with(system, *finding.predicate, one,
                                finding.target.kind == Target::Kind::Error ? Truth::Error : Truth::False);
  const std::string name = show_call(property.heading.name, property.parameters, instance % property.instances);
  if (finding.target.kind == Target::Kind::Error) {
    const Fault fault = system.predicate_fault(*finding.predicate, instance, one);
    return {fmt::format("{}: in the property {}: {}", to_string(fault.where), name, fault.message)};
  }
  if (finding.target.kind == Target::Kind::Witness) {
    return property.parameters.empty() ? std::vector<std::string>{} : std::vector{name + " was the last to be reached"};
  }
  std::vector<std::string> notes;
  if (!property.parameters.empty()) notes.push_back(name + " is false");
  if (auto values = system.explain(*finding.predicate, instance, one); !values.empty())
    notes.push_back(sentence(std::move(values)));
  return notes;
}

}  // namespace vervet
