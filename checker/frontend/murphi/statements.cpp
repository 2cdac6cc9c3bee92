// Lowers Murphi statements to the IR.
#include <algorithm>
#include <utility>

#include "frontend/murphi/lowering.hpp"

namespace vervet::murphi {
namespace {

using Storage = Variable::Storage;

/// A condition with an error is reported, and stands in as true so that the block after it is checked too.
const Node* lower_branch_condition(Context& context, const Syntax& syntax) {
  const Node* condition = context.build.boolean(true, syntax.span);
  context.errors.attempt([&] { condition = lower_condition(context, syntax); });
  return condition;
}

/// `arms` are conditions and blocks in turn, and `rest` is the block for when none holds.
const Node* nest_arms(Context& context, std::span<const Node* const> arms, const Node* rest) {
  for (size_t i = arms.size(); i > 0; i -= 2) {
    const Node* condition = arms[i - 2];
    if (!condition->is_literal()) {
      rest = context.build.when(condition, arms[i - 1], rest);
    } else if (condition->number != 0) {
      rest = arms[i - 1];
    }
  }
  return rest;
}

/// `arms` are conditions and blocks in turn, and then the block for when no condition holds. Where there are too many
/// to nest, they are tried in groups, one after another.
const Node* lower_arms(Context& context, std::span<const Node* const> arms) {
  constexpr size_t group = 2 * most_nested_arms;
  const Node* otherwise = arms.back();
  arms = arms.first(arms.size() - 1);
  if (arms.size() <= group) return nest_arms(context, arms, otherwise);
  ir::Builder& build = context.build;
  const Span& span = arms[0]->span;
  const Variable* missed = build.variable("missed", build.types().integer(), span, Storage::Mutable);
  Nodes steps{build.binding(Op::Let, missed, span, {build.integer(0)})};
  const auto after_missing = [&](size_t count, const Node* step) {
    const Node* number = build.integer(static_cast<int64_t>(count));
    steps.push_back(build.when(build.test(Op::Equal, span, {build.read(missed, span), number}), step));
  };
  for (size_t first = 0, end = 0; first < arms.size(); first = end) {
    end = std::min(first + group, arms.size());
    const Node* miss = build.assign(missed, build.integer(static_cast<int64_t>(end)), span);
    after_missing(first, nest_arms(context, arms.subspan(first, end - first), miss));
  }
  after_missing(arms.size(), otherwise);
  return context.build.block(std::move(steps));
}

const Node* lower_if(Context& context, const Syntax& syntax) {
  Nodes arms;
  for (const Syntax& part : syntax.parts)
    arms.push_back(part.form == Form::List ? lower_block(context, part) : lower_branch_condition(context, part));
  return lower_arms(context, arms);
}

const Node* lower_switch(Context& context, const Syntax& syntax) {
  const Node* value = as_operand(context, lower(context, syntax[0]));
  if (!value->type->required()->is_scalar()) fail_type(value, "a boolean, range, enum, scalarset or union");
  Nodes steps;
  value = bind_once(context, value, value->span, steps);
  Nodes arms;
  for (size_t i = 1; i + 1 < syntax.parts.size(); i += 2) {
    Nodes matches;
    for (const Syntax& label : syntax[i].parts)
      context.errors.attempt(
          [&] { matches.push_back(equality(context, Op::Equal, label.span, value, lower(context, label))); });
    arms.push_back(junction(context, Op::Or, syntax[i].span, matches));
    arms.push_back(lower_block(context, syntax[i + 1]));
  }
  arms.push_back(lower_block(context, syntax.parts.back()));
  steps.push_back(lower_arms(context, arms));
  return context.build.block(std::move(steps));
}

const Node* lower_alias(Context& context, const Syntax& syntax) {
  const Scopes::Inner scope(context.scopes);
  Nodes steps;
  for (const Syntax& binding : syntax[0].parts) declare_alias(context, binding, steps);
  steps.push_back(lower_block(context, syntax[1]));
  return context.build.block(std::move(steps));
}

const Node* lower_assignment(Context& context, const Syntax& syntax) {
  const Node* place = lower_assignable(context, syntax[0]);
  const Node* value = syntax.form == Form::Assign  ? lower_as(context, syntax[1], place->type)
                      : syntax.form == Form::Clear ? lowest_value(context, place->type, syntax.span)
                                                   : context.build.zero(place->type, syntax.span);
  return context.build.statement(Op::Assign, syntax.span, {place, value});
}

const Node* lower_return(Context& context, const Syntax& syntax) {
  if (!syntax[0] && context.result != nullptr)
    throw InputError(syntax.span, "this must return " + describe(context.result));
  if (!syntax[0]) return context.build.statement(Op::Return, syntax.span);
  if (context.result == nullptr) throw InputError(syntax[0].span, "only a function returns a value");
  return context.build.statement(Op::Return, syntax.span, {lower_as(context, syntax[0], context.result)});
}

const Node* lower_remove(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  const Node* multiset = require_multiset(lower_assignable(context, syntax[1]));
  const Nodes element{multiset, lower_slot(context, syntax[0], multiset)};
  return context.build.block({build.with_text(Op::Assert, syntax.span, "the element is still there to remove",
                                              {build.test(Op::Occupied, syntax.span, element)}),
                              build.statement(Op::Remove, syntax.span, element)});
}

const Node* lower_remove_if(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  return lower_slot_loop(
      context, syntax, lower_assignable(context, syntax[0][0]), [&](const Slot& slot, const Node* matches) {
        return build.when(
            matches, build.statement(Op::Remove, syntax.span, {slot.multiset, build.read(slot.position, syntax.span)}));
      });
}

const Node* lower_statement(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  switch (syntax.form) {
    case Form::Call: return lower_call(context, syntax);
    case Form::If: return lower_if(context, syntax);
    case Form::Switch: return lower_switch(context, syntax);
    case Form::Alias: return lower_alias(context, syntax);
    case Form::Return: return lower_return(context, syntax);
    case Form::Remove: return lower_remove(context, syntax);
    case Form::RemoveIf: return lower_remove_if(context, syntax);
    case Form::For: return lower_loops(context, syntax[0], [&] { return lower_block(context, syntax[1]); });
    case Form::While:
      return build.statement(Op::While, syntax.word.through(syntax[0].span),
                             {lower_branch_condition(context, syntax[0]), lower_block(context, syntax[1])});
    case Form::Add: {
      const Node* multiset = require_multiset(lower_assignable(context, syntax[1]));
      return build.statement(Op::Push, syntax.span, {multiset, lower_as(context, syntax[0], multiset->type->element)});
    }
    case Form::Put: {
      // Nothing is printed during a search, but working the value out may still fail, or assign.
      Nodes steps;
      if (syntax[0]) bind_once(context, lower(context, syntax[0]), syntax.word, steps);
      return context.build.block(std::move(steps));
    }
    case Form::Error:
      return build.add({.op = Op::Assert,
                        .span = syntax.span,
                        .args = {build.boolean(false, syntax.span)},
                        .number = ir::RaisedError,
                        .text = syntax.text});
    case Form::Assert:
      return build.with_text(Op::Assert, syntax.span, syntax.text, {lower_condition(context, syntax[0])});
    case Form::Assume:
      return build.when(lower_condition(context, syntax[0]), context.build.block({}),
                        build.statement(Op::Discard, syntax.span));
    case Form::Cover: {
      const Node* condition = lower_condition(context, syntax[0]);
      const int64_t goal = std::ssize(context.covers);
      context.covers.push_back(&syntax);
      context.model().goals.push_back({.kind = GoalKind::Statement, .name = "cover " + std::to_string(goal + 1)});
      return build.make(Op::Mark, nullptr, syntax.span, {condition}, goal);
    }
    default: return lower_assignment(context, syntax);
  }
}

}  // namespace

const Node* lower_block(Context& context, const Syntax& syntax) {
  Nodes statements;
  ++context.block_depth;
  for (const Syntax& statement : syntax.parts)
    context.errors.attempt([&] { statements.push_back(lower_statement(context, statement)); });
  --context.block_depth;
  return context.build.statement(Op::Block, syntax.span, std::move(statements));
}

}  // namespace vervet::murphi
