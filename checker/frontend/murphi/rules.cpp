#include "frontend/murphi/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::murphi {
namespace {

/// Murphi's names are optional and may repeat, but a trace must tell its steps apart.
std::string unique_name(std::map<std::string, unsigned>& taken, const std::string& wanted) {
  const unsigned uses = ++taken[wanted];
  return uses == 1 ? wanted : unique_name(taken, fmt::format("{} {}", wanted, uses));
}

void check_instances(const Syntax& syntax, const Variables& parameters, uint64_t limit) {
  if (count_argument_lists(parameters) > limit)
    throw InputError(syntax.word, "this has more instances than the limit of " + with_commas(limit));
}

}  // namespace

void Rules::add(const Syntax& syntax) {
  const size_t parameters = parameters_.size();
  const size_t enclosing = enclosing_.size();
  context_.errors.attempt([&] {
    switch (syntax.form) {
      case Form::Rule:
      case Form::Start: return add_action(syntax);
      case Form::Ruleset:
      case Form::Alias:
      case Form::Choose: return add_within(syntax);
      default: return add_property(syntax);
    }
  });
  parameters_.resize(parameters);
  enclosing_.resize(enclosing);
}

void Rules::add_within(const Syntax& syntax) {
  const Scopes::Inner scope(context_.scopes);
  for (const Syntax& part : syntax[0].parts) {
    if (part.form == Form::Quantifier) {
      enter_quantifier(part);
    } else if (part.form == Form::Binding) {
      declare_alias(context_, part, enclosing_);
    } else {
      const Slot slot = declare_slot(context_, part.word, lower(context_, part[0]), enclosing_);
      parameters_.push_back(slot.position);
      enclosing_.push_back(occupied(context_, slot));
    }
  }
  for (const Syntax& rule : syntax[1].parts) add(rule);
}

void Rules::enter_quantifier(const Syntax& syntax) {
  ir::Builder& build = context_.build;
  const auto [variable, bounds] = declare_quantifier(context_, syntax, true);
  parameters_.push_back(variable);
  if (bounds.empty()) return;
  const int64_t first = bounds[0]->number;
  const int64_t last = bounds[1]->number;
  const Node* step = bounds[2];
  const Node* distance =
      build.arithmetic(Op::Subtract, syntax.span, build.read(variable, syntax.word), build.integer(first));
  const Node* is_on_a_step = build.test(
      Op::Equal, syntax.span, {build.arithmetic(Op::Remainder, syntax.span, distance, step), build.integer(0)});
  const bool is_empty = step->number > 0 ? first > last : first < last;
  enclosing_.push_back(is_empty ? build.boolean(false, syntax.span) : is_on_a_step);
}

const Node* Rules::enclosed(const Node* condition, bool otherwise) {
  ir::Builder& build = context_.build;
  const Span span = condition->span;
  for (auto outer = enclosing_.rbegin(); outer != enclosing_.rend(); ++outer) {
    if ((*outer)->op == Op::Let) {
      const Node* steps = context_.build.block({*outer, build.statement(Op::Yield, span, {condition})});
      condition = build.test(otherwise ? Op::All : Op::Any, span, {steps});
    } else if (otherwise) {
      condition = junction(context_, Op::Or, span, {build.test(Op::Not, (*outer)->span, {*outer}), condition});
    } else {
      condition = junction(context_, Op::And, span, {*outer, condition});
    }
  }
  return condition;
}

void Rules::add_action(const Syntax& syntax) {
  const bool is_start = syntax.form == Form::Start;
  const Node* guard = context_.build.boolean(true, syntax.word);
  context_.errors.attempt([&] {
    guard = without_effects(context_, enclosed(syntax[0] ? lower_condition(context_, syntax[0]) : guard, false));
  });
  Nodes steps;
  std::ranges::copy_if(enclosing_, std::back_inserter(steps), [](const Node* outer) { return outer->op == Op::Let; });
  steps.push_back(lower_body(context_, syntax[1], syntax[2]));
  const std::string wanted = !syntax.text.empty() ? syntax.text : is_start ? "start" : "rule";
  ir::Function* effect = context_.build.function(unique_name(action_names_, wanted), syntax.word, parameters_);
  define(*effect, context_.build.block(std::move(steps)));
  (is_start ? context_.model().starts : context_.model().actions).push_back({.effect = effect, .guard = guard});
  if (!is_start) priorities_.push_back(syntax.number);
}

ir::Property& Rules::new_property(const Syntax& syntax, PropertyKind kind, std::string_view keyword) {
  const std::string name = unique_name(property_names_, syntax.text.empty() ? std::string(keyword) : syntax.text);
  return context_.model().properties.emplace_back(ir::Property{.heading = {name, {}, kind, syntax.word.location()}});
}

void Rules::add_property(const Syntax& syntax) {
  constexpr auto scope = PredicateInfo::Scope::State;
  ir::Builder& build = context_.build;
  const Node* condition =
      without_effects(context_, enclosed(lower_condition(context_, syntax[0]), syntax.form != Form::Cover));
  if (may_assume(context_, *condition))
    throw InputError(syntax[0].span, "a property cannot call a function that uses 'assume'");
  const bool is_liveness = syntax.form == Form::Liveness;
  check_instances(syntax, parameters_, is_liveness ? ir::limits::separate_instances : ir::limits::argument_lists);
  if (syntax.form == Form::Assume) {
    assumptions_.push_back(quantify(context_, Op::All, parameters_, condition));
  } else if (syntax.form == Form::Cover) {
    new_property(syntax, PropertyKind::Reachable, "cover").formula =
        build.atom(quantify(context_, Op::Any, parameters_, condition), {}, scope);
  } else {
    ir::Property& property = is_liveness ? new_property(syntax, PropertyKind::Ctl, "liveness")
                                         : new_property(syntax, PropertyKind::Invariant, "invariant");
    property.parameters = parameters_;
    property.formula = build.atom(condition, parameters_, scope);
    for (const Node* outer : enclosing_) {
      // Only a ruleset without values encloses its contents in a literal false.
      if (!outer->is_literal() || outer->number != 0) continue;
      property.triggers.push_back(build.atom(outer, parameters_, scope));
      property.triggers.back().text = "ruleset " + outer->span.quote();
    }
    if (!is_liveness) return;
    property.formula = Formula::of(Formula::Op::EF, std::move(property.formula));
    property.formula.text = fmt::format("EF({})", condition->span.quote());
    property.formula = Formula::of(Formula::Op::AG, std::move(property.formula));
    property.formula.text = fmt::format("AG({})", property.formula.operands[0].text);
  }
}

void Rules::finish() {
  apply_priorities(context_, priorities_);
  if (!assumptions_.empty())
    apply_assumption(context_, junction(context_, Op::And, assumptions_[0]->span, assumptions_));
  sort_multisets_after_each_step(context_);
  const Nodes hits = cover_conditions(context_);
  for (size_t i = 0; i < hits.size(); ++i) {
    const Syntax& cover = *context_.covers[i];
    Formula formula = context_.build.atom(hits[i], {}, PredicateInfo::Scope::State);
    formula.text = "a step that covers " + cover[0].span.quote();
    new_property(cover, PropertyKind::Reachable, "cover").formula = std::move(formula);
  }
}

}  // namespace vervet::murphi
