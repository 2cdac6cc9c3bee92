// Properties, as formulas over predicates.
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
  const Node* matches = pattern.for_each_match(context, build.statement(Op::Yield, condition->span, {condition}));
  const Node* on_each_match = build.add({.op = Op::All,
                                         .type = condition->type,
                                         .span = condition->span,
                                         .args = {matches},
                                         .text = syntax[2].present() ? syntax[2].span.quote() : "any step"});
  property.formula = build.atom(on_each_match, property.parameters, Scope::Transition);
}

}  // namespace

ir::Property lower_property(Context& context, const Syntax& syntax) {
  const Names::Scope scope(context.names);
  const PropertyKind kind = kind_of(syntax[0].name());
  context.may = {.must_not_assign = "a property", .enabled = true, .taken = kind == PropertyKind::Ltl};
  ir::Property property{
      .heading = {std::string(syntax.name()), syntax.text, kind, syntax.word.location(), expected_result(syntax[4])},
      .parameters = lower_parameters(context, syntax[1], true)};
  if (kind == PropertyKind::Final && !property.parameters.empty())
    throw InputError(syntax[1].span, "'final' takes no parameters");
  const bool decided_together =
      kind == PropertyKind::Invariant || kind == PropertyKind::Step || kind == PropertyKind::Initially;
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
    property.formula = context.build.atom(lower_condition(context, syntax[3]), property.parameters, Scope::State);
  }
  return property;
}

}  // namespace vervet::vet
