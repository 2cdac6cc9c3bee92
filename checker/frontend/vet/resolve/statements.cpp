// Statements. Each is checked by itself, so that one run reports the errors of several.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/vet/resolve/annotations.hpp"
#include "frontend/vet/resolve/assumptions.hpp"
#include "frontend/vet/resolve/choices.hpp"
#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "frontend/vet/resolve/processes.hpp"
#include "frontend/vet/resolve/scenarios.hpp"
#include "frontend/vet/resolve/sized_collections.hpp"

namespace vervet::vet {
namespace {

using Storage = Variable::Storage;

const Term* let(Context& context, const Variable* variable, const Span& span, const Term* value) {
  return context.add({.op = Op::Let, .span = span, .operands = {value}, .variable = variable});
}

const Term* resolve_assignment(Context& context, const Syntax& syntax) {
  const Term* place = assignable(context, resolve_value(context, syntax.base()));
  const std::string_view sign = syntax.name();
  if (sign == "=")
    return context.statement(Op::Assign, syntax.span, {place, resolve_as(context, syntax.value(), place->type)});

  // The place is both read and assigned, and the calls in its indices must run once.
  Terms steps;
  if (context.lowered(place).has_effects) {
    const Variable* alias = context.build.variable(place->span.quote(), place->type, place->span, Storage::Reference);
    steps.push_back(let(context, alias, place->span, place));
    place = context.read(alias, place->span);
  }
  const bool is_collection = place->type->required()->element != nullptr;
  const Term* operand = resolve_value(context, syntax.value(),
                                      {.type = is_collection ? place->type : nullptr,
                                       .stored = is_collection && (sign == "|=" || sign == "+="),
                                       .only_matched = syntax.value().is(Expression::Braces) && sign != "|="});
  const Term* value = coerce(context, combine(context, syntax, place, operand), place->type);
  steps.push_back(context.statement(Op::Assign, syntax.span, {place, value}));
  return steps.size() == 1 ? steps[0] : context.statement(Op::Block, syntax.span, std::move(steps));
}

const Term* resolve_local(Context& context, const Syntax& syntax) {
  const bool is_mutable = syntax.is(Statement::Var);
  const Type* type = syntax.type().present() ? resolve_type(context, syntax.type()) : nullptr;
  if (!syntax.value().present() && !has_first_value(*type)) {
    throw InputError(syntax.span, "a symmetric type has no first value", "give the variable one, or make it optional");
  }
  const Term* value = syntax.value().present() ? resolve_value(context, syntax.value(), {type, type != nullptr})
                                               : context.literal(context.build.zero(type, syntax.span));
  if (type == nullptr) type = inferred_type(context, *value, is_mutable);
  Variable* local = context.build.variable(std::string(syntax.name()), type, syntax.word,
                                           is_mutable ? Storage::Mutable : Storage::Fixed);
  if (!is_mutable) local->bounds = bounds_of(context.lowered(value));
  const Term* statement = let(context, local, syntax.span, coerce(context, value, type));
  context.names.declare_local(syntax, local);
  return statement;
}

const Term* resolve_method(Context& context, const Syntax& syntax) {
  const Term* list = resolve_required(context, syntax.base());
  if (list->type->list_kind != ir::ListKind::Plain) return resolve_collection_method(context, syntax, list);
  const bool pushes = syntax.name() == "push";
  if (!list->type->is(Type::Kind::List) || (!pushes && syntax.name() != "remove")) {
    throw InputError(
        syntax.word, fmt::format("{} has no method '{}'", to_string(*list->type), syntax.name()),
        list->type->is(Type::Kind::Set) ? "write s |= {x} or s -= {x}" : "a list has push(x) and remove(i)");
  }
  const SyntaxList given = syntax.items();
  if (given.size() != 1) throw InputError(syntax.span, fmt::format("'{}' takes 1 argument", syntax.name()));
  const Term* argument =
      pushes ? resolve_as(context, given[0], list->type->element) : resolve_integer(context, given[0]);
  return context.statement(pushes ? Op::Push : Op::Remove, syntax.span, {assignable(context, list), argument});
}

const Term* resolve_call_statement(Context& context, const Syntax& call) {
  if (call.is(Expression::Method)) return resolve_method(context, call);
  // The parser reads `await (c)` as a call, because a def may have that name.
  const bool is_keyword = (call.name() == "await" || call.name() == "assume") && call.items().size() == 1 &&
                          context.names.find_global(call.name(), Symbol::Kind::Function) == nullptr;
  if (is_keyword) return (call.name() == "await" ? resolve_await : resolve_assume)(context, call, call.items()[0]);
  const Term* term = resolve_call(context, call, {}, false);
  if (term->op != Op::Call) throw InputError(call.span, "this value is not used");
  return term;
}

const Term* resolve_return(Context& context, const Syntax& syntax) {
  const ir::Function& function = *context.may.function;
  if (function.result == nullptr) {
    if (!syntax.value().present()) return context.statement(Op::Return, syntax.span);
    throw InputError(syntax.span, fmt::format("'{}' has no result", function.name), "declare one with -> TYPE");
  }
  if (!syntax.value().present())
    throw InputError(syntax.span, fmt::format("this must return {}", to_string(*function.result)));
  return context.statement(Op::Return, syntax.span, {resolve_as(context, syntax.value(), function.result)});
}

const Term* resolve_if(Context& context, const Syntax& syntax) {
  Terms parts;
  {
    const Names::Scope scope(context.names);
    const auto [test, lets] = resolve_binding_head(context, syntax.condition());
    parts = {test, with_lets(context, lets, resolve_block(context, syntax.body()))};
  }
  const Syntax& otherwise = syntax.otherwise();
  parts.push_back(otherwise.is(Statement::If) ? resolve_if(context, otherwise) : resolve_block(context, otherwise));
  return context.statement(Op::If, syntax.span, std::move(parts));
}

const Term* resolve_while(Context& context, const Syntax& syntax) {
  const Names::Scope scope(context.names);
  const auto [test, lets] = resolve_binding_head(context, syntax.condition());
  return context.statement(Op::While, syntax.word.through(syntax.condition().span),
                           {test, with_lets(context, lets, resolve_loop_body(context, syntax.body()))});
}

}  // namespace

const Term* resolve_loop_body(Context& context, const Syntax& block) {
  const bool was_in_loop = std::exchange(context.may.in_loop, true);
  const Term* body = resolve_block(context, block);
  context.may.in_loop = was_in_loop;
  return body;
}

const Term* resolve_statement(Context& context, const Syntax& syntax) {
  if (const Term* step = context.may.scenario != nullptr ? resolve_scenario_statement(context, syntax) : nullptr)
    return step;
  switch (std::get<Statement>(syntax.kind)) {
    case Statement::Assign: return resolve_assignment(context, syntax);
    case Statement::Let:
    case Statement::Var: return resolve_local(context, syntax);
    case Statement::Call: return resolve_call_statement(context, syntax.value());
    case Statement::Return: return resolve_return(context, syntax);
    case Statement::If: return resolve_if(context, syntax);
    case Statement::While: return resolve_while(context, syntax);
    case Statement::For: {
      const Names::Scope scope(context.names);
      const Term* loop = resolve_loop(context, syntax);
      return context.add({.kind = Term::Kind::For,
                          .span = syntax.span,
                          .operands = {loop, resolve_loop_body(context, syntax.body())}});
    }
    case Statement::Break:
      if (!context.may.in_loop) throw InputError(syntax.span, "'break' is only for a loop");
      return context.statement(Op::Break, syntax.span);
    case Statement::Assert:
      return context.add({.op = Op::Assert,
                          .span = syntax.span,
                          .operands = {resolve_condition(context, syntax.condition())},
                          .text = syntax.message().text});
    case Statement::Match: return resolve_match_statement(context, syntax);
    case Statement::Await: return resolve_await(context, syntax, syntax.condition());
    case Statement::Assume: return resolve_assume(context, syntax, syntax.condition());
    case Statement::Choose: return resolve_choose(context, syntax);
    case Statement::Either: return resolve_either(context, syntax);
    case Statement::Loop: return resolve_loop_statement(context, syntax);
    case Statement::Label: return resolve_label(context, syntax);
    case Statement::Annotation: return resolve_statement_annotation(context, syntax);
    case Statement::Block: break;
  }
  return resolve_block(context, syntax);
}

const Term* assignable(Context& context, const Term* place) {
  const Variable* root = root_of(context.lowered(place));
  if (root == nullptr) throw InputError(place->span, "this is not a variable, so it cannot be assigned");
  if (root->storage == Storage::State && context.may.scenario != nullptr)
    throw InputError(place->span, "a scenario changes the state only by steps", "name an action that does this");
  if (std::ranges::count(context.processes, root, &DeclaredProcess::state) > 0) {
    throw InputError(place->span, "only a copy itself can assign its variables",
                     "write the bare name there, or use a state variable");
  }
  if (root->storage == Storage::Fixed) {
    throw InputError(place->span, fmt::format("'{}' cannot be assigned", root->name),
                     "only a 'var' can; copy this into one");
  }
  return place;
}

const Term* resolve_head(Context& context, const Syntax& condition) {
  const Term* term = context.literal(context.build.boolean(true, condition.span));
  context.attempt(condition, [&] { term = resolve_condition(context, condition); });
  return term;
}

const Term* resolve_statements(Context& context, const SyntaxList& list, const Span& span) {
  const Names::Scope scope(context.names);
  Terms statements;
  for (const Syntax& syntax : list)
    context.attempt(syntax, [&] { statements.push_back(resolve_statement(context, syntax)); });
  return context.statement(Op::Block, span, std::move(statements));
}

const Term* resolve_block(Context& context, const Syntax& block) {
  return resolve_statements(context, block.items(), block.span);
}

}  // namespace vervet::vet
