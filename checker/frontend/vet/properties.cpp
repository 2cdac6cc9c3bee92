// Properties, as predicates, and the triggers without which they check nothing.
#include <fmt/core.h>

#include "frontend/vet/lowering.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Scope = PredicateInfo::Scope;

PropertyKind kind_of(std::string_view keyword) {
  auto kind = PropertyKind::Invariant;
  while (to_string(kind) != keyword) kind = static_cast<PropertyKind>(static_cast<int>(kind) + 1);
  return kind;
}

Result expected_result(const Syntax& word) {
  if (!word.present()) return Result::Holds;
  return word.name() == "vacuous" ? Result::Vacuous : Result::Violated;
}

/// The loops of an `all`, yielding the trigger of what they yielded, if that has one.
const Node* yield_triggers(Context& context, const Node* statement) {
  Node copy = *statement;
  const Node*& inner = copy.args[copy.op == Op::If ? 1 : copy.args.size() - 1];
  inner = copy.op == Op::Yield ? trigger_of(context, inner) : yield_triggers(context, inner);
  if (inner == nullptr) return nullptr;
  copy.span = inner->span;
  return context.build.add(std::move(copy));
}

/// What the step returned, if all the actions have results, and one type holds them all.
const Node* result_of(Context& context, const std::vector<size_t>& actions, const Span& span) {
  ir::Builder& build = context.build;
  const Node* result = nullptr;
  for (const size_t action : actions) {
    const Type* type = context.model().actions[action].effect->result;
    if (type == nullptr) return nullptr;
    const Node* own = build.make(Op::Result, type, span);
    if (result != nullptr && (result->op != Op::Result || result->type != type)) {
      const Type* common = context.types().join(result->type, type);
      if (common == nullptr) return nullptr;
      const Node* took = build.make(Op::Took, context.types().boolean(), span, {}, static_cast<int64_t>(action));
      own = build.make(Op::Choose, common, span, {took, build.convert(own, common), build.convert(result, common)});
    }
    result = own;
  }
  return result;
}

void lower_step(Context& context, const Syntax& syntax, ir::Property& property) {
  ir::Builder& build = context.build;
  const Pattern pattern = lower_pattern(context, syntax[2], true);
  property.actions = pattern.actions();
  context.may.old = true;
  context.may.step_result = result_of(context, property.actions, syntax.word);
  const Node* condition = lower_condition(context, syntax[3]);
  const auto on_match = [&](Op op, const Node* value) {
    const Node* matches = pattern.for_each_match(context, build.statement(Op::Yield, value->span, {value}));
    return build.atom(build.test(op, value->span, {matches}), property.parameters, Scope::Transition);
  };
  const Node* trigger = trigger_of(context, condition);
  property.formula = on_match(Op::All, condition);
  property.trigger = on_match(Op::Any, trigger != nullptr ? trigger : build.boolean(true));
  const std::string steps = syntax[2].present() ? syntax[2].span.quote() : "any step";
  property.trigger->text = trigger != nullptr ? fmt::format("{} on {}", trigger->span.quote(), steps) : steps;
}

}  // namespace

const Node* trigger_of(Context& context, const Node* condition) {
  if (condition->op == Op::Implies) return condition->args[0];
  const Node* search = condition->op == Op::All ? yield_triggers(context, condition->args[0]) : nullptr;
  return search != nullptr ? context.build.test(Op::Any, search->span, {search}) : nullptr;
}

ir::Property lower_property(Context& context, const Syntax& syntax) {
  const Names::Scope scope(context.names);
  const PropertyKind kind = kind_of(syntax[0].name());
  context.may = {.must_not_assign = "a property", .enabled = true, .taken = kind == PropertyKind::Ltl};
  ir::Property property{
      .heading = {std::string(syntax.name()), syntax.text, kind, syntax.word.location(), expected_result(syntax[4])},
      .parameters = lower_parameters(context, syntax[1], true)};
  if (kind == PropertyKind::Final && !property.parameters.empty())
    throw InputError(syntax[1].span, "'final' takes no parameters");
  const bool decided_together = kind == PropertyKind::Invariant || kind == PropertyKind::Step;
  const uint64_t limit = decided_together ? ir::limits::argument_lists : ir::limits::separate_instances;
  if (count_argument_lists(property.parameters) > limit) {
    throw InputError(syntax[1].span,
                     fmt::format("there are more argument lists here than the limit of {}", with_commas(limit)));
  }

  if (kind == PropertyKind::Step) {
    lower_step(context, syntax, property);
  } else if (kind == PropertyKind::Ltl || kind == PropertyKind::Ctl) {
    lower_temporal(context, syntax[3], property);
  } else {
    const Node* condition = lower_condition(context, syntax[3]);
    property.formula = context.build.atom(condition, property.parameters, Scope::State);
    if (const Node* trigger = kind == PropertyKind::Invariant ? trigger_of(context, condition) : nullptr) {
      property.trigger = context.build.atom(trigger, property.parameters, Scope::State);
    }
  }
  return property;
}

}  // namespace vervet::vet
