#include "verify/check/weaker_fairness.hpp"

#include <algorithm>
#include <set>

#include "temporal/temporal_checker.hpp"

namespace vervet {
namespace {

/// Whether each run on which the formula has this value has a finite prefix that shows it (Kupferman and Vardi, 2001).
bool is_shown_by_prefix(const Formula& formula, bool value) {
  using Op = Formula::Op;
  if (formula.op == Op::Not) return is_shown_by_prefix(formula.operands[0], !value);
  const bool needs_whole_run = value ? formula.op == Op::Always || formula.op == Op::Unless
                                     : formula.op == Op::Eventually || formula.op == Op::Until;
  return !needs_whole_run &&
         std::ranges::all_of(formula.operands, [&](const Formula& part) { return is_shown_by_prefix(part, value); });
}

}  // namespace

bool fairness_ignores_order(const ModelSignature& signature) {
  return signature.state_fairness.empty() &&
         std::ranges::all_of(signature.fairness, [&](const FairnessConstraint& constraint) {
           return std::set(constraint.steps.begin(), constraint.steps.end()).size() == signature.steps.size();
         });
}

WeakerFairness::WeakerFairness(const TransitionSystem& original)
    : ForwardingSystem(original), signature_(original.signature()) {
  std::set<StepId> fair;
  for (const FairnessConstraint& constraint : signature_.fairness)
    fair.insert(constraint.steps.begin(), constraint.steps.end());
  signature_.fairness.clear();
  if (fair.size() == signature_.steps.size()) signature_.fairness.push_back({.steps = {fair.begin(), fair.end()}});
}

bool WeakerFairness::may_decide(std::span<const size_t> properties) const {
  // The condition of a `fair` line may be an error in a state that the reduction leaves out.
  return signature_.state_fairness.empty() && std::ranges::all_of(properties, [&](size_t index) {
           const PropertyInfo& property = signature_.properties[index];
           const auto is_finite = [](const Formula& trigger) { return is_shown_by_prefix(trigger, true); };
           // Without fairness a run may stop anywhere, which breaks nearly every formula that asks for progress.
           return std::ranges::all_of(property.triggers, is_finite) &&
                  (signature_.has_fairness() || is_shown_by_prefix(property.formula, false));
         });
}

bool WeakerFairness::decides(std::span<const size_t> properties, const Exploration& reduced, Budget& budget) const {
  if (reduced.bound_met() != nullptr) return false;
  if (reduced.states == 0 || reduced.graph == nullptr) return true;
  bool all_carry_over = false;
  budget.attempt([&] {
    TemporalChecker checker(*this, nullptr, reduced, budget);
    all_carry_over = std::ranges::all_of(properties, [&](size_t index) {
      if (!signature_.properties[index].is_temporal()) return true;
      const Verdict verdict = checker.decide(signature_.properties[index]);
      if (result_of(verdict) != Result::Violated) return true;
      const Trace* trace = trace_of(verdict);
      return trace != nullptr && (!trace->loop() || (signature_.has_fairness() && trace->loop() == trace->length()));
    });
  });
  return all_carry_over;
}

}  // namespace vervet
