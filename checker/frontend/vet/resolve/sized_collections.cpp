#include "frontend/vet/resolve/sized_collections.hpp"

#include <fmt/core.h>

#include "frontend/vet/resolve/choices.hpp"
#include "ir/analysis/may_fail.hpp"

namespace vervet::vet {
namespace {

const Term* length_of(Context& context, const Term* list) {
  return context.operation(Op::Length, context.types().integer(), {}, {list});
}

const Term* wait_until(Context& context, const Syntax& call, Op comparison, const Term* channel, uint64_t length) {
  require_may_wait(context, call.word, fmt::format("'{}'", call.name()));
  const Term* is_ready = context.test(Term::Kind::Operation, comparison, {},
                                      {length_of(context, channel), context.integer(static_cast<int64_t>(length))});
  return context.statement(Op::If, call.span,
                           {is_ready, context.statement(Op::Block, {}), context.statement(Op::Discard, {})});
}

/// Evaluates a value or locates a place in a step of its own, and returns what then stands for it.
const Term* held(Context& context, const Term* term, Variable::Storage storage, Terms& steps) {
  const Variable* local = context.build.variable(term->span.quote(), term->type, term->span, storage);
  steps.push_back(context.add({.op = Op::Let, .span = term->span, .operands = {term}, .variable = local}));
  return context.read(local, term->span);
}

/// A method names its collection twice, and the indices must be evaluated once, before the argument.
const Term* located_once(Context& context, const Term* place, const Term* argument, Terms& steps) {
  const bool may_move = context.lowered(place).has_effects ||
                        (place->op != Op::Read && argument != nullptr && context.lowered(argument).has_effects);
  return may_move ? held(context, place, Variable::Storage::Reference, steps) : place;
}

/// Joins the steps of a method. If some of them evaluate its operands, a mutant drops all of them, and not the last.
const Term* method_statement(Context& context, const Syntax& call, Terms steps, Term write) {
  const bool holds_operands = !steps.empty() && steps[0]->op == Op::Let;
  write.span = holds_operands ? Span{} : call.span;
  steps.push_back(context.add(std::move(write)));
  if (steps.size() == 1) return steps[0];
  return context.operation(Op::Block, nullptr, call.span, std::move(steps), holds_operands ? call.word : Span{});
}

const Term* sole_argument(Context& context, const Syntax& call, const Type* type) {
  return resolve_as(context, expect_arguments(call, 1)[0], type);
}

const Term* change_bag(Context& context, const Syntax& call, const Term* bag) {
  const Type& type = *bag->type;
  const Term* member = sole_argument(context, call, type.element);
  Terms steps;
  bag = located_once(context, bag, member, steps);
  if (context.lowered(member).has_effects) member = held(context, member, Variable::Storage::Fixed, steps);
  const Term* one =
      context.operation(Op::Make, context.types().list(1, type.element, ir::ListKind::Bag), member->span, {member});
  const bool adds = call.name() == "add";
  Term changed = *combine_members(context, adds ? Op::Union : Op::Difference, call.span, {bag, one});
  if (!adds) {
    changed.number = 1;
    changed.text = fmt::format("'{}' is not in '{}', so it cannot be removed", member->span.quote(), bag->span.quote());
  }
  const Term* value = coerce(context, context.add(std::move(changed)), &type);
  return method_statement(context, call, std::move(steps), {.op = Op::Assign, .operands = {bag, value}});
}

const Term* send(Context& context, const Syntax& call, const Term* channel) {
  const Term* message = sole_argument(context, call, channel->type->element);
  Terms steps;
  channel = located_once(context, channel, message, steps);
  // The argument comes before the wait, unless nothing can tell. A step that starts with its wait is filtered faster.
  if (const Node& value = context.lowered(message); value.has_effects || may_fail(value))
    message = held(context, message, Variable::Storage::Fixed, steps);
  steps.push_back(wait_until(context, call, Op::Less, channel, channel->type->length));
  return method_statement(context, call, std::move(steps),
                          {.op = Op::Push, .operands = {channel, message}, .number = 1});
}

const Term* drop_oldest(Context& context, const Syntax& call, const Term* channel) {
  expect_arguments(call, 0);
  Terms steps;
  channel = located_once(context, channel, nullptr, steps);
  steps.push_back(wait_until(context, call, Op::Greater, channel, 0));
  return method_statement(context, call, std::move(steps),
                          {.op = Op::Remove, .operands = {channel, context.integer(0)}});
}

/// The same place, as a function sees it that is given its indices. A state variable keeps its own name there.
const Term* passed_by_indices(Context& context, const Term* place, std::vector<const Variable*>& parameters,
                              Terms& arguments) {
  const auto pass = [&](const Term* argument, Variable::Storage storage) {
    parameters.push_back(context.build.variable(argument->span.quote(), argument->type, argument->span, storage));
    arguments.push_back(argument);
    return context.read(parameters.back(), argument->span);
  };
  if (place->op == Op::Read)
    return place->variable->storage == Variable::Storage::State ? place : pass(place, Variable::Storage::Reference);
  Term copy = *place;
  copy.operands[0] = passed_by_indices(context, copy.operands[0], parameters, arguments);
  if (place->op == Op::Index && !context.lowered(copy.operands[1]).is_literal())
    copy.operands[1] = pass(copy.operands[1], Variable::Storage::Fixed);
  return context.add(std::move(copy));
}

/// Only a call can assign inside an expression, so each `receive` gets a function.
const Term* receive(Context& context, const Syntax& call, const Term* channel) {
  expect_arguments(call, 0);
  std::vector<const Variable*> parameters;
  Terms arguments;
  channel = passed_by_indices(context, channel, parameters, arguments);
  const Type* type = channel->type->element;
  Terms steps{wait_until(context, call, Op::Greater, channel, 0)};
  const Term* first = context.operation(Op::Index, type, {}, {channel, context.integer(0)});
  const Term* oldest = held(context, first, Variable::Storage::Fixed, steps);
  steps.push_back(context.statement(Op::Remove, {}, {channel, context.integer(0)}));
  steps.push_back(context.statement(Op::Return, {}, {oldest}));
  ir::Function* function = context.build.function(call.span.quote(), call.span, std::move(parameters));
  function->result = type;
  define(*function, &context.lowered(context.statement(Op::Block, call.span, std::move(steps))));
  return context.add(
      {.op = Op::Call, .type = type, .span = call.span, .operands = std::move(arguments), .function = function});
}

}  // namespace

const Type* as_unordered(Expected expected) {
  return expected.type != nullptr && expected.type->required()->is_unordered() ? expected.type->required() : nullptr;
}

const Term* combine_members(Context& context, Op op, const Span& span, Terms sides) {
  ir::Types& types = context.types();
  const Type* common = types.join(sides[0]->type, sides[1]->type);
  if (common == nullptr || !common->is_sorted()) {
    common = unify(context, sides, {});
    return context.operation(op, common, span, std::move(sides));
  }
  const auto with_room_for = [&](uint64_t members) {
    return ir::Builder::checked(types.list(members, common->element, common->list_kind), span);
  };
  for (const Term*& side : sides) side = coerce(context, side, with_room_for(side->type->most_elements()));
  const Type* type = op == Op::Union ? with_room_for(sides[0]->type->length + sides[1]->type->length) : sides[0]->type;
  return context.operation(op, type, span, std::move(sides));
}

const Term* resolve_collection_method(Context& context, const Syntax& call, const Term* collection) {
  const Type& type = *collection->type;
  const std::string_view name = call.name();
  if (type.is_bag() && (name == "add" || name == "remove"))
    return change_bag(context, call, assignable(context, collection));
  if (type.is_channel() && name == "send") return send(context, call, assignable(context, collection));
  if (type.is_channel() && name == "receive") return drop_oldest(context, call, assignable(context, collection));
  throw InputError(call.word, fmt::format("{} has no method '{}'", to_string(type), name),
                   type.is_bag()       ? "a bag has add(x) and remove(x)"
                   : type.is_channel() ? "a channel has send(x) and receive()"
                                       : "write s |= {x} or s -= {x}");
}

const Term* resolve_method_value(Context& context, const Syntax& call) {
  if (call.name() != "receive")
    throw InputError(call.word, "this method has no value", "only a channel's receive() has one");
  const Term* channel = resolve_required(context, call.base());
  if (!channel->type->is_channel()) fail_type(*channel, "a channel");
  if (!context.may.must_not_assign.empty()) {
    throw InputError(
        call.span,
        fmt::format("'receive' changes the channel, so it cannot be used in {}", context.may.must_not_assign),
        fmt::format("{}[0] reads the oldest element", channel->span.quote()));
  }
  return receive(context, call, assignable(context, channel));
}

}  // namespace vervet::vet
