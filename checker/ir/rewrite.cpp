#include "ir/rewrite.hpp"

#include <algorithm>
#include <vector>

namespace vervet::ir {

const Node* Rewriter::rewrite_parts(const Node& node) {
  std::vector<const Node*> args;
  args.reserve(node.args.size());
  for (const Node* argument : node.args) args.push_back(rewrite(*argument));
  if (args == node.args && !copies_.contains(node.function)) return &node;
  Node& copy = owner_.nodes.emplace_back(node);
  copy.args = std::move(args);
  copy.function = copy_of(node.function);
  copy.has_effects = calls_with_effects(copy);
  return &copy;
}

void Rewriter::rewrite_model() {
  std::vector<Action*> actions;
  for (Action& start : owner_.starts) actions.push_back(&start);
  for (Action& action : owner_.actions) actions.push_back(&action);
  std::vector<const Function*> roots;
  for (const Action* action : actions) {
    roots.push_back(action->effect);
    roots.insert(roots.end(), action->hooks.begin(), action->hooks.end());
    add_callees(*action->guard, roots);
  }
  for (const Predicate& predicate : owner_.predicates) roots.push_back(predicate.function);
  for (const Fairness& fairness : owner_.fairness)
    roots.insert(roots.end(), fairness.matchers.begin(), fairness.matchers.end());
  roots.insert(roots.end(), owner_.observables.begin(), owner_.observables.end());
  std::vector<const Function**> of_scenarios;
  for (Scenario& scenario : owner_.scenarios) {
    of_scenarios.push_back(&scenario.code);
    for (Scenario::Stop& stop : scenario.stops) {
      if (stop.condition != nullptr) of_scenarios.push_back(&stop.condition);
    }
  }
  for (const Function** function : of_scenarios) roots.push_back(*function);
  for (const Function* function : with_callees(std::move(roots))) rewrite_function(*function);

  for (Action* action : actions) {
    action->guard = rewrite(*action->guard);
    action->effect = copy_of(action->effect);
    for (const Function*& hook : action->hooks) hook = copy_of(hook);
    if (action->names_members != nullptr) action->names_members = rewrite(*action->names_members);
    for (const Node*& member : action->members) member = member != nullptr ? rewrite(*member) : nullptr;
  }
  for (Fairness& fairness : owner_.fairness) {
    for (const Function*& matcher : fairness.matchers) matcher = copy_of(matcher);
  }
  for (const Function** function : of_scenarios) *function = copy_of(*function);
  for (Predicate& predicate : owner_.predicates) predicate.function = copy_of(predicate.function);
  for (Refinement& refinement : owner_.refinements) {
    for (const Function*& value : refinement.mapping) value = copy_of(value);
  }
  for (const Function*& observable : owner_.observables) observable = copy_of(observable);
}

/// The functions that it calls have been rewritten already.
void Rewriter::rewrite_function(const Function& function) {
  const Node* body = rewrite(*function.body);
  if (body == function.body) return;
  Function& copy =
      owner_.functions.emplace_back(Function{function.name, function.span, function.parameters, function.result});
  copies_[&function] = &copy;
  // Recursive calls must lead to the copy, which did not exist during the first pass.
  define(copy, function.recursive ? rewrite(*function.body) : body);
}

const Function* Rewriter::copy_of(const Function* function) const {
  const auto found = copies_.find(function);
  return found != copies_.end() ? found->second : function;
}

const Node* substitute(Model& owner, const Node& expression, std::span<const Variable* const> variables,
                       std::span<const Node* const> values) {
  const auto rule = [&](const Node& node, Rewriter& rewriter) {
    const auto found = std::ranges::find(variables, node.variable);
    return node.op == Op::Read && found != variables.end() ? values[static_cast<size_t>(found - variables.begin())]
                                                           : rewriter.rewrite_parts(node);
  };
  return Rewriter(owner, rule).rewrite(expression);
}

std::shared_ptr<Model> variant_of(const Model& original) {
  auto variant = std::make_shared<Model>();
  variant->state = original.state;
  variant->state_bits = original.state_bits;
  variant->machine_bits = original.machine_bits;
  variant->starts = original.starts;
  variant->actions = original.actions;
  variant->predicates = original.predicates;
  variant->properties = original.properties;
  variant->scenarios = original.scenarios;
  variant->fairness = original.fairness;
  variant->refinements = original.refinements;
  variant->assumptions = original.assumptions;
  variant->expected_disabled = original.expected_disabled;
  variant->expected_deadlock = original.expected_deadlock;
  variant->expected_errors = original.expected_errors;
  variant->observables = original.observables;
  variant->imposed_bound = original.imposed_bound;
  return variant;
}

}  // namespace vervet::ir
