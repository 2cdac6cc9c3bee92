#include "verify/check/explain_finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "support/text.hpp"
#include "system/expansion.hpp"
#include "system/shown_trace.hpp"

namespace vervet {
namespace {

uint32_t first_instance_with(const TransitionSystem& system, PredicateId predicate, const PredicateBatch& one,
                             Truth sought) {
  const std::vector<Truth> truths = system.test_instances(predicate, one);
  const auto found = std::ranges::find(truths, sought);
  if (found == truths.end()) throw std::logic_error("a trace does not end as it did in the search");
  return static_cast<uint32_t>(found - truths.begin());
}

StepId first_enabled_among(const TransitionSystem& system, const PredicateBatch& one,
                           const std::vector<Range>& ranges) {
  Successors next(system.signature(), 1);
  next.stop = one.stop;
  for (const Range steps : ranges) {
    if (const auto step = first_enabled(system, one.states, steps, next)) return *step;
  }
  throw std::logic_error("a trace does not end as it did in the search");
}

std::vector<std::string> explain_predicate(const TransitionSystem& system, const Presenter& presenter,
                                           const Finding& finding, PredicateId predicate, const PredicateBatch& one) {
  const PropertyInfo& property = system.signature().properties[finding.property];
  if (finding.target.kind == Target::Kind::Witness) {
    if (property.parameters.empty()) return {};
    return {property.show(finding.target.instance) + " was the last to be reached"};
  }
  if (finding.target.kind == Target::Kind::Error) {
    const uint32_t instance = first_instance_with(system, predicate, one, Truth::Error);
    const Fault fault = presenter.predicate_fault(predicate, instance, one);
    throw_if_set(one.stop);
    if (std::ranges::count(system.signature().state_fairness, std::optional(predicate), &StateFairness::condition) > 0)
      return {fmt::format("{}: in the condition of a 'fair' line: {}", to_string(fault.where), fault.message)};
    return {fmt::format("{}: in the property {}: {}", to_string(fault.where),
                        property.show(instance % property.instances), fault.message)};
  }
  if (property.heading.kind == PropertyKind::Disabled) {
    const StepId step = first_enabled_among(system, one, property.steps);
    return {show_step(system, one.states, step).label() + " is enabled here, but is expected to be disabled"};
  }
  const uint32_t instance = first_instance_with(system, predicate, one, Truth::False);
  std::vector<std::string> notes;
  if (!property.parameters.empty()) notes.push_back(property.show(instance) + " is false");
  if (auto values = presenter.explain(predicate, instance, one); !values.empty())
    notes.push_back(as_sentence(std::move(values)));
  return notes;
}

std::vector<std::string> explain_finding(const TransitionSystem& system, const Presenter& presenter,
                                         const Finding& finding, const Budget& budget) {
  if (!finding.trace) return {note_on_lost_trace(finding.why_no_trace)};
  if (finding.target.kind == Target::Kind::Deadlock)
    return {"no action can change this state, and the model does not call it a proper end"};
  if (!finding.predicate) return {};

  const Trace& trace = *finding.trace;
  const size_t last = trace.length();
  const TransitionSource origin{0, finding.on_last_step ? trace.step(last) : no_step};
  const PredicateBatch one{.states = trace.state(finding.on_last_step ? last - 1 : last),
                           .count = 1,
                           .origins = &origin,
                           .targets = trace.state(last),
                           .results = trace.result(last),
                           .stop = &budget.grace_flag()};
  try {
    return explain_predicate(system, presenter, finding, *finding.predicate, one);
  } catch (const Stopped&) {
    return {};
  }
}

}  // namespace

Evidence evidence_from(const TransitionSystem& system, const Presenter* presenter, Finding finding,
                       const std::string& how_to_allow_an_end, const Budget& budget) {
  std::vector<std::string> notes;
  if (presenter != nullptr) notes = explain_finding(system, *presenter, finding, budget);
  if (finding.target.kind == Target::Kind::Deadlock && !how_to_allow_an_end.empty())
    notes.push_back(how_to_allow_an_end);
  return {std::move(finding.trace), std::move(notes)};
}

}  // namespace vervet
