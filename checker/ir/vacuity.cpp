#include "ir/vacuity.hpp"

#include <algorithm>
#include <map>

#include "ir/choices.hpp"
#include "ir/constant_switches.hpp"
#include "system/vacuity.hpp"

namespace vervet::ir {
namespace {

struct Trigger {
  const Node* condition = nullptr;
  std::string name;
  /// The `implies` or `all` that it belongs to.
  const Node* owner = nullptr;
};
using Triggers = std::vector<Trigger>;

/// The triggers inside a condition. Each is evaluated only where the condition itself would have evaluated it.
class ConditionTriggers {
 public:
  explicit ConditionTriggers(Builder& build) : build_(build) {}

  Triggers find(const Node* node, Polarity polarity) {
    if (node->op == Op::Not) return find(node->args[0], opposite(polarity));
    if (node->op == Op::And || node->op == Op::Or) return in_junction(*node, polarity);
    if (node->op == Op::Implies) return in_implication(*node, polarity);
    if (node->op == Op::All) return in_all(*node, polarity);
    if (node->op == Op::Call && node->function->body->op == Op::Return) return in_call(*node, polarity);
    Triggers triggers;
    if (node->op == Op::Choose) {
      append(triggers, given(node->args[0], true, find(node->args[1], polarity)));
      append(triggers, given(node->args[0], false, find(node->args[2], polarity)));
    } else if (node->op == Op::LetIn) {
      triggers = find(node->args[1], polarity);
      for (Trigger& trigger : triggers) {
        Node copy = *node;
        copy.args[1] = trigger.condition;
        trigger.condition = build_.add(std::move(copy));
      }
    } else if (node->op == Op::Old) {
      triggers = find(node->args[0], polarity);
      for (Trigger& trigger : triggers) trigger.condition = build_.test(Op::Old, node->span, {trigger.condition});
    }
    return triggers;
  }

 private:
  using Use = std::pair<const Function*, Polarity>;

  static void append(Triggers& triggers, const Triggers& more) {
    triggers.insert(triggers.end(), more.begin(), more.end());
  }

  Triggers given(const Node* context, bool truth, Triggers triggers) {
    for (Trigger& trigger : triggers) {
      const Node* test = truth ? context : build_.test(Op::Not, context->span, {context});
      trigger.condition = build_.test(Op::And, trigger.condition->span, {test, trigger.condition});
      trigger.name = name_in_context(trigger.name, context->span.quote(), truth);
    }
    return triggers;
  }

  Triggers in_junction(const Node& junction, Polarity polarity) {
    const bool is_and = junction.op == Op::And;
    if (!is_and) polarity = not_required(polarity);
    Triggers triggers;
    for (size_t i = 0; i < junction.args.size(); ++i) {
      Triggers own = find(junction.args[i], polarity);
      // The operands of a required `and` are all true, so they need not be tested again.
      for (size_t before = i; polarity != Polarity::Required && !own.empty() && before > 0; --before)
        own = given(junction.args[before - 1], is_and, std::move(own));
      append(triggers, own);
    }
    return triggers;
  }

  Triggers in_implication(const Node& implication, Polarity polarity) {
    const Node* left = implication.args[0];
    Triggers triggers;
    if (polarity != Polarity::Negative) triggers.push_back({left, left->span.quote(), &implication});
    append(triggers, find(left, opposite(polarity)));
    append(triggers, given(left, true, find(implication.args[1], polarity)));
    return triggers;
  }

  /// A step property is an `all` over the ways in which a step can match its pattern, and has that as its text.
  Triggers in_all(const Node& all, Polarity polarity) {
    const Node* clauses = all.args[0];
    const Node* innermost = clauses;
    while (innermost->op == Op::ForType) innermost = innermost->args[0];
    Triggers triggers;
    if (polarity != Polarity::Negative && innermost->op != Op::Yield) {
      const Span up_to_bracket{all.span.file, clauses->span.begin, all.span.end - 1};
      triggers.push_back({build_.boolean(true), all.text.empty() ? "for " + up_to_bracket.quote() : all.text, &all});
    }
    if (const Node* element = yielded_by(*clauses)) {
      for (Trigger& inner : find(element, polarity)) {
        if (!all.text.empty()) inner.name += " on " + all.text;
        triggers.push_back(std::move(inner));
      }
    }
    for (Trigger& trigger : triggers)
      trigger.condition = build_.test(Op::Any, all.span, {yielding(clauses, trigger.condition)});
    return triggers;
  }

  /// The same loops and filters around another element.
  const Node* yielding(const Node* statement, const Node* element) {
    if (statement->type != nullptr) return statement;
    Node copy = *statement;
    for (const Node*& part : copy.args) part = copy.op == Op::Yield ? element : yielding(part, element);
    return build_.add(std::move(copy));
  }

  Triggers in_call(const Node& call, Polarity polarity) {
    const Function& callee = *call.function;
    Triggers triggers = of_function({&callee, polarity});
    for (Trigger& trigger : triggers) {
      const Function* test = build_.returning(callee.name, trigger.condition, callee.parameters);
      trigger.condition = build_.call(test, call.span, call.args);
      trigger.name += ", in " + call.span.quote();
    }
    return triggers;
  }

  /// A chain of calls has no limit, so this keeps a stack of its own. A function that calls one whose triggers are not
  /// known yet is looked at again after that one.
  Triggers of_function(const Use& wanted) {
    if (const auto known = of_functions_.find(wanted); known != of_functions_.end()) return known->second;
    pending_.push_back(wanted);
    if (pending_.size() > 1) return {};
    while (!pending_.empty()) {
      const Use use = pending_.back();
      const size_t height = pending_.size();
      if (!of_functions_.contains(use)) {
        Triggers triggers = find(use.first->body->args[0], use.second);
        if (pending_.size() > height) continue;
        of_functions_[use] = merged_if_many(std::move(triggers));
      }
      pending_.pop_back();
    }
    return of_functions_[wanted];
  }

  /// Each call has triggers of its own, so nested functions can have exponentially many. Then the calls share them.
  Triggers merged_if_many(Triggers triggers) {
    constexpr size_t most_apart = 256;
    if (triggers.size() <= most_apart) return triggers;
    Triggers merged;
    for (Trigger& trigger : triggers) {
      const auto same = std::ranges::find(merged, trigger.owner, &Trigger::owner);
      if (same == merged.end()) {
        merged.push_back(std::move(trigger));
      } else {
        same->condition = build_.test(Op::Or, same->condition->span, {same->condition, trigger.condition});
      }
    }
    return merged;
  }

  Builder& build_;
  std::map<Use, Triggers> of_functions_;
  std::vector<Use> pending_;
};

class PredicateAnalysis {
 public:
  PredicateAnalysis(Builder& build, const Evaluator& evaluator)
      : build_(build), evaluator_(evaluator), finder_(build) {}

  std::vector<Formula> triggers_of(const Property& property) {
    return find_triggers(property.formula, property.heading.kind,
                         {[&](const Formula& atom, Polarity polarity) { return triggers(atom.predicate, polarity); },
                          [&](const Formula& atom) { return constant_value(atom.predicate); }});
  }

 private:
  std::vector<Formula> triggers(PredicateId id, Polarity polarity) {
    const auto [known, is_new] = triggers_.try_emplace({id, polarity});
    if (!is_new) return known->second;
    const Predicate predicate = build_.model().predicates[number_of(id)];
    for (const Trigger& trigger : finder_.find(predicate.function->body->args[0], polarity)) {
      known->second.push_back(build_.atom(trigger.condition, predicate.function->parameters, predicate.scope));
      known->second.back().text = trigger.name;
    }
    return known->second;
  }

  Ternary constant_value(PredicateId id) {
    const auto [known, is_new] = values_.try_emplace(id, Ternary::Unknown);
    const Function& function = *build_.model().predicates[number_of(id)].function;
    const auto cannot_be = [&](bool truth) {
      return constants_rule_out(function.body->args[0], truth, function.parameters, build_, evaluator_);
    };
    if (is_new && cannot_be(true)) {
      known->second = Ternary::False;
    } else if (is_new && cannot_be(false)) {
      known->second = Ternary::True;
    }
    return known->second;
  }

  Builder& build_;
  const Evaluator& evaluator_;
  ConditionTriggers finder_;
  std::map<std::pair<PredicateId, Polarity>, std::vector<Formula>> triggers_;
  std::map<PredicateId, Ternary> values_;
};

/// Whether some step that matches the pattern is enabled.
const Node* has_enabled_match(const Fairness::Alternative& pattern, const Span& span, Builder& build) {
  const Action& action = build.model().actions[pattern.action];
  std::map<size_t, const Variable*> names;
  Nodes arguments;
  for (const auto& [constant, name] : pattern.arguments) {
    const Variable* parameter = action.effect->parameters[arguments.size()];
    const Node* member = action.member(arguments.size());
    const bool is_repeated = name && std::ranges::count(pattern.arguments, name, &Fairness::Argument::bound_name) > 1;
    if (is_repeated && !names.contains(*name))
      names[*name] = build.variable(parameter->name, member != nullptr ? member->type : parameter->type, span);
    arguments.push_back(is_repeated ? build.read(names[*name], span) : constant);
  }
  std::vector<Nodes> excepted;
  for (const std::vector<Fairness::Argument>& list : pattern.excepted) {
    excepted.emplace_back();
    for (const Fairness::Argument& argument : list) excepted.back().push_back(argument.constant);
  }
  const Node* search = build.statement(Op::Yield, span, {is_enabled(build, action, arguments, excepted, span)});
  for (const auto& entry : names) search = build.binding(Op::ForType, entry.second, span, {search});
  return build.test(Op::Any, span, {search});
}

Property disabled_property(const Span& span, Builder& build) {
  Nodes cases;
  for (const Fairness::Alternative& pattern : build.model().expected_disabled)
    cases.push_back(has_enabled_match(pattern, span, build));
  const Node* none = build.test(Op::Not, span, {build.test(Op::Or, span, std::move(cases))});
  return {.heading = {.name = "disabled", .kind = PropertyKind::Disabled, .where = span.location()},
          .formula = build.atom(none, {}, PredicateInfo::Scope::State)};
}

}  // namespace

void add_vacuity_checks(Model& model, const Span& first_expect_disabled, const Evaluator& evaluator) {
  Builder build(model);
  model.requires_enabled_actions = true;
  for (Action& action : model.actions)
    action.is_switched_off = constants_rule_out(action.guard, true, action.effect->parameters, build, evaluator);
  PredicateAnalysis analysis(build, evaluator);
  for (Property& property : model.properties) {
    if (property.heading.kind != PropertyKind::Final) property.triggers = analysis.triggers_of(property);
  }
  if (!model.expected_disabled.empty()) model.properties.push_back(disabled_property(first_expect_disabled, build));
}

}  // namespace vervet::ir
