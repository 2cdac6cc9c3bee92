// Statements. Each is checked by itself, so that one run reports the errors of several.
#include <fmt/core.h>

#include <utility>

#include "frontend/vet/lowering.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;
using Storage = Variable::Storage;

const Node* lower_statement(Context& context, const Syntax& syntax);

const Node* assignable(const Node* place) {
  const Variable* root = root_of(*place);
  if (root == nullptr) throw InputError(place->span, "this is not a variable, so it cannot be assigned");
  if (root->storage == Storage::Fixed) {
    throw InputError(place->span, fmt::format("'{}' cannot be assigned", root->name),
                     "only a 'var' can; copy this into one");
  }
  return place;
}

const Node* lower_assignment(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  const Node* place = assignable(lower(context, syntax[0]));
  const std::string_view sign = syntax.name().substr(0, syntax.name().size() - 1);
  if (sign.empty()) return build.statement(Op::Assign, syntax.span, {place, lower_as(context, syntax[1], place->type)});

  Nodes steps;
  if (place->has_effects) {
    const Variable* alias = build.variable(place->span.quote(), place->type, place->span, Storage::Reference);
    steps.push_back(build.binding(Op::Let, alias, place->span, {place}));
    place = build.read(alias, place->span);
  }
  const bool is_collection = place->type->required()->element != nullptr;
  const Node* operand = lower(context, syntax[1],
                              {is_collection ? place->type : nullptr, is_collection && (sign == "|" || sign == "+"),
                               syntax[1].is(Kind::Braces) && sign != "|"});
  const Node* value = coerce(
      context, build.with_operator(syntax.word, combine(context, sign, syntax.span, place, operand)), place->type);
  steps.push_back(build.statement(Op::Assign, syntax.span, {place, value}));
  return steps.size() == 1 ? steps[0] : build.statement(Op::Block, syntax.span, std::move(steps));
}

const Node* lower_local(Context& context, const Syntax& syntax) {
  const bool is_mutable = syntax.is(Kind::Var);
  const Type* type = syntax[0].present() ? lower_type(context, syntax[0]) : nullptr;
  if (!syntax[1].present() && needs_a_choice(*type)) {
    throw InputError(syntax.span, "a symmetric type has no first value", "give the variable one, or make it optional");
  }
  const Node* value =
      syntax[1].present() ? lower(context, syntax[1], {type, type != nullptr}) : context.build.zero(type, syntax.span);
  if (type == nullptr) type = inferred_type(context, *value, is_mutable);
  Variable* local = context.build.variable(std::string(syntax.name()), type, syntax.word,
                                           is_mutable ? Storage::Mutable : Storage::Fixed);
  if (!is_mutable) local->bounds = bounds_of(*value);
  const Node* let = context.build.binding(Op::Let, local, syntax.span, {coerce(context, value, type)});
  context.names.declare_local(syntax.word, local);
  return let;
}

const Node* lower_method(Context& context, const Syntax& syntax) {
  const Node* list = lower_required(context, syntax[0]);
  const bool pushes = syntax.name() == "push";
  if (!list->type->is(Type::Kind::List) || (!pushes && syntax.name() != "remove")) {
    throw InputError(
        syntax.word, fmt::format("{} has no method '{}'", to_string(*list->type), syntax.name()),
        list->type->is(Type::Kind::Set) ? "write s |= {x} or s -= {x}" : "a list has push(x) and remove(i)");
  }
  if (syntax.children.size() != 2) throw InputError(syntax.span, fmt::format("'{}' takes 1 argument", syntax.name()));
  const Node* argument = pushes ? lower_as(context, syntax[1], list->type->element) : lower_integer(context, syntax[1]);
  return context.build.statement(pushes ? Op::Push : Op::Remove, syntax.span, {assignable(list), argument});
}

const Node* lower_loop_body(Context& context, const Syntax& block) {
  const bool was_in_loop = std::exchange(context.may.in_loop, true);
  const Node* body = lower_block(context, block);
  context.may.in_loop = was_in_loop;
  return body;
}

const Node* lower_return(Context& context, const Syntax& syntax) {
  const Type* result = context.may.function->result;
  if (syntax[0].present() != (result != nullptr)) {
    throw InputError(syntax.span,
                     result != nullptr ? fmt::format("this must return {}", to_string(*result))
                                       : fmt::format("'{}' has no result", context.may.function->name),
                     result != nullptr ? "" : "declare one with -> TYPE");
  }
  return context.build.statement(Op::Return, syntax.span,
                                 result != nullptr ? Nodes{lower_as(context, syntax[0], result)} : Nodes{});
}

/// A condition with an error does not keep the block under it from being checked.
const Node* lower_head(Context& context, const Syntax& syntax) {
  const Node* condition = context.build.boolean(false, syntax.span);
  context.errors.attempt([&] { condition = lower_condition(context, syntax); });
  return condition;
}

const Node* lower_statement(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  switch (syntax.kind) {
    case Kind::Assign: return lower_assignment(context, syntax);
    case Kind::Let:
    case Kind::Var: return lower_local(context, syntax);
    case Kind::Method: return lower_method(context, syntax);
    case Kind::Return: return lower_return(context, syntax);
    case Kind::If:
      return build.statement(
          Op::If, syntax.span,
          {lower_head(context, syntax[0]), lower_block(context, syntax[1]), lower_statement(context, syntax[2])});
    case Kind::While:
      return build.statement(Op::While, syntax.word.through(syntax[0].span),
                             {lower_head(context, syntax[0]), lower_loop_body(context, syntax[1])});
    case Kind::For: {
      const Names::Scope scope(context.names);
      const Loop loop = lower_loop(context, syntax.word, syntax[0]);
      context.names.declare_local(syntax.word, loop.variable);
      return loop.around(build, lower_loop_body(context, syntax[1]));
    }
    case Kind::Break:
      if (!context.may.in_loop) throw InputError(syntax.span, "'break' is only for a loop");
      return build.statement(Op::Break, syntax.span);
    case Kind::Assert:
      return build.with_text(Op::Assert, syntax.span, syntax[1].text, {lower_condition(context, syntax[0])});
    case Kind::Call: {
      const Node* call = lower_call(context, syntax, {}, false);
      if (call->op != Op::Call) throw InputError(syntax.span, "this value is not used");
      return call;
    }
    default: return lower_block(context, syntax);
  }
}

}  // namespace

const Node* lower_block(Context& context, const Syntax& block) {
  const Names::Scope scope(context.names);
  Nodes statements;
  for (const Syntax& syntax : block.children) {
    const bool lowered = context.errors.attempt([&] { statements.push_back(lower_statement(context, syntax)); });
    if (!lowered && (syntax.is(Kind::Let) || syntax.is(Kind::Var))) context.names.give_up_on(syntax.word, true);
  }
  return context.build.statement(Op::Block, block.span, std::move(statements));
}

}  // namespace vervet::vet
