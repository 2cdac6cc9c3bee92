#include "ir/signature.hpp"

#include <map>

#include "ir/builder.hpp"
#include "ir/choices.hpp"
#include "ir/generated_types.hpp"
#include "ir/marks.hpp"
#include "ir/unpack.hpp"

namespace vervet::ir {
namespace {

std::vector<Parameter> parameters_of(const std::vector<const Variable*>& variables) {
  std::vector<Parameter> parameters;
  parameters.reserve(variables.size());
  for (const Variable* variable : variables) {
    parameters.push_back({variable->name, static_cast<uint32_t>(variable->type->count), variable->observed,
                          [type = variable->type](uint32_t rank) { return value_at_rank(*type, rank); }});
  }
  return parameters;
}

/// Those that the user sees.
std::vector<Parameter> parameters_of(const Action& action) {
  std::vector<Parameter> parameters = parameters_of(action.effect->parameters);
  if (choice_of(*action.effect) != nullptr) parameters.pop_back();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (action.member(i) == nullptr) continue;
    parameters[i].is_slot = true;
    parameters[i].value = [type = action.member(i)->type](uint32_t) {
      return unpack(*type, std::vector<Word>(words_for(type->bits) + 1).data());
    };
  }
  return parameters;
}

void add_actions(ModelSignature& signature, const std::vector<Action>& actions, bool are_starts) {
  for (const Action& action : actions) {
    const Function& effect = *action.effect;
    signature.add_action({.name = effect.name,
                          .description = action.description,
                          .where = effect.span.location(),
                          .parameters = parameters_of(action),
                          .outcomes = static_cast<uint32_t>(count_outcomes(effect)),
                          .has_result = effect.result != nullptr,
                          .excuse = action.is_switched_off ? Excuse::ConstantSwitch : Excuse::None,
                          .traits = action.traits,
                          .interned = action.interned},
                         are_starts);
    if (effect.result != nullptr)
      signature.result_words = std::max(signature.result_words, words_for(effect.result->bits));
  }
}

using PatternNames = std::optional<std::map<size_t, std::string>>;

/// Without the step's `members`, what depends on the state is not compared, and matches if `members_match`.
PatternNames match_arguments(const std::vector<Fairness::Argument>& arguments, const ActionInfo& action, StepId step,
                             const std::vector<Value>* members, bool members_match) {
  std::map<size_t, std::string> names;
  const std::vector<uint32_t> ranks = argument_ranks(action, step);
  for (size_t i = 0, slot = 0; i < arguments.size(); ++i) {
    const auto& [constant, bound_name] = arguments[i];
    const bool is_unknown = action.parameters[i].is_slot && members == nullptr;
    if (is_unknown && constant != nullptr && !members_match) return std::nullopt;
    if (is_unknown) continue;
    const Value value = action.parameters[i].is_slot ? (*members)[slot++] : action.parameters[i].value(ranks[i]);
    if (constant != nullptr && value != unpack(*constant->type, packed_form(*constant).data())) return std::nullopt;
    if (bound_name && names.emplace(*bound_name, to_string(value)).first->second != to_string(value))
      return std::nullopt;
  }
  return names;
}

/// The values that a step gives to the names of a pattern, if it matches in some state.
PatternNames match(const Fairness::Alternative& pattern, const ActionInfo& action, uint32_t list,
                   const std::vector<Value>* members = nullptr) {
  const StepId step{action.steps.begin + list};
  for (const std::vector<Fairness::Argument>& arguments : pattern.excepted) {
    if (match_arguments(arguments, action, step, members, false)) return std::nullopt;
  }
  return match_arguments(pattern.arguments, action, step, members, true);
}

/// A `fair` line gives one constraint for each value of the names that it binds.
void add_fairness_constraints(ModelSignature& signature, const Fairness& fairness, size_t starts) {
  const size_t line = signature.state_fairness.size();
  for (size_t i = 0; i < fairness.matchers.size(); ++i) {
    signature.state_fairness.push_back({fairness.strong, line, starts + fairness.alternatives[i].action,
                                        fairness.matchers[i]->span.location(),
                                        i == 0 ? fairness.condition : std::nullopt});
  }
  if (!fairness.matchers.empty()) return;
  std::map<std::map<size_t, std::string>, size_t> constraint_for;
  for (const Fairness::Alternative& alternative : fairness.alternatives) {
    const ActionInfo& action = signature.actions[starts + alternative.action];
    for (uint32_t list = 0; list < action.steps.size(); list += action.outcomes) {
      const auto names = match(alternative, action, list);
      if (!names) continue;
      const auto [entry, is_new] = constraint_for.emplace(*names, signature.fairness.size());
      if (is_new) signature.fairness.push_back({.strong = fairness.strong});
      for (uint32_t outcome = 0; outcome < action.outcomes; ++outcome)
        signature.fairness[entry->second].steps.push_back(StepId{action.steps.begin + list + outcome});
    }
  }
}

/// Returns the steps that `expect disabled` matches, and excuses each action that has no others.
std::vector<Range> expect_disabled(ModelSignature& signature, const Model& model) {
  std::vector<bool> is_matched(signature.steps.end);
  for (const Fairness::Alternative& pattern : model.expected_disabled) {
    ActionInfo& action = signature.actions[model.starts.size() + pattern.action];
    if (action.interned) {
      // Such a model is never checked, so only the excuse matters.
      const auto is_any = [](const Fairness::Argument& argument) { return argument.constant == nullptr; };
      if (pattern.excepted.empty() && std::ranges::all_of(pattern.arguments, is_any))
        action.excuse = Excuse::ExpectedDisabled;
      continue;
    }
    bool matches_all = !pattern.names_a_member_of(model.actions[pattern.action]);
    for (uint32_t step = action.steps.begin; step < action.steps.end; ++step) {
      if ((pattern.arguments.empty() && pattern.excepted.empty()) || match(pattern, action, step - action.steps.begin))
        is_matched[step] = true;
      matches_all = matches_all && is_matched[step];
    }
    if (matches_all) action.excuse = Excuse::ExpectedDisabled;
  }
  std::vector<Range> steps;
  for (uint32_t step = 0; step < is_matched.size(); ++step) {
    if (!is_matched[step]) continue;
    if (steps.empty() || steps.back().end != step) steps.push_back({step, step});
    ++steps.back().end;
  }
  return steps;
}

}  // namespace

bool matches_pattern(const Fairness::Alternative& pattern, const ActionInfo& action, StepId step,
                     const std::vector<Value>* members) {
  return match(pattern, action, number_of(step) - action.steps.begin, members).has_value();
}

ModelSignature signature_of(const Model& model) {
  ModelSignature signature{.state_bits = model.state_bits,
                           .machine_bits = model.machine_bits,
                           .requires_enabled_actions = model.requires_enabled_actions};
  signature.deadlock.expected = model.expected_deadlock;
  signature.errors.expected = model.expected_errors;
  add_actions(signature, model.starts, true);
  add_actions(signature, model.actions, false);
  signature.has_opaque_types =
      std::ranges::any_of(as_types(model), [](const Type* type) { return type->symmetric_type.is_opaque; });
  signature.goals = model.goals;
  signature.requirement_checks = model.requirement_checks;
  signature.assumptions = model.assumptions;
  for (size_t index = 0; index < signature.actions.size(); ++index) {
    const size_t starts = model.starts.size();
    const Action& action = index < starts ? model.starts[index] : model.actions[index - starts];
    if (!model.goals.empty()) signature.actions[index].marks = marks_of(action);
    if (action.is_excused) signature.actions[index].excuse = Excuse::Option;
  }
  for (const Predicate& predicate : model.predicates) {
    const auto instances = static_cast<uint32_t>(count_argument_lists(predicate.function->parameters));
    signature.predicates.push_back({predicate.scope, instances});
  }
  // Walks and tests drop the properties, and still need the excuses.
  const std::vector<Range> disabled =
      model.expected_disabled.empty() ? std::vector<Range>{} : expect_disabled(signature, model);
  for (const Property& property : model.properties) {
    signature.properties.push_back({.heading = property.heading,
                                    .parameters = parameters_of(property.parameters),
                                    .instances = static_cast<uint32_t>(count_argument_lists(property.parameters)),
                                    .formula = property.formula,
                                    .triggers = property.triggers});
    if (property.heading.kind == PropertyKind::Disabled) signature.properties.back().steps = disabled;
    for (const size_t action : property.actions) {
      signature.properties.back().steps.push_back(signature.actions[model.starts.size() + action].steps);
    }
  }
  for (const Fairness& fairness : model.fairness) add_fairness_constraints(signature, fairness, model.starts.size());
  return signature;
}

}  // namespace vervet::ir
