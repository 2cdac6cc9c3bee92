// Calls: of a def, of a record's name, and of the built-in functions.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/vet/resolve/assumptions.hpp"
#include "frontend/vet/resolve/choices.hpp"
#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "frontend/vet/resolve/processes.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

constexpr auto reductions = std::to_array<std::string_view>({"all", "any", "count", "sum", "min", "max"});

const Term* resolve_def_call(Context& context, const Syntax& call, const ir::Function* function, bool needs_value) {
  if (needs_value && function->result == nullptr) {
    throw InputError(call.span, fmt::format("'{}' has no result", function->name));
  }
  if (function->may_discard)
    require_may_wait(context, call.span, fmt::format("'{}' waits or chooses, so it", function->name));
  if (function->has_effects() && !context.may.must_not_assign.empty()) {
    throw InputError(call.span, fmt::format("'{}' assigns state, so it cannot be used in {}", function->name,
                                            context.may.must_not_assign));
  }
  refuse_misplaced_assumption(context, call, *function);
  Terms arguments;
  for (const Syntax& argument : expect_arguments(call, function->parameters.size()))
    arguments.push_back(resolve_as(context, argument, function->parameters[arguments.size()]->type));
  return context.add({.op = Op::Call,
                      .type = function->result,
                      .span = call.span,
                      .operands = std::move(arguments),
                      .function = function});
}

const Term* resolve_min_or_max(Context& context, const Syntax& call) {
  const Op op = call.name() == "min" ? Op::Minimum : Op::Maximum;
  const Term* extreme = nullptr;
  for (const Term* given : resolve_alike(context, call.items())) {
    const Term* value = coerce(context, given, given->type->required());
    const bool is_integer = value->type->is(Type::Kind::Integer);
    if (!is_integer && !value->type->is(Type::Kind::Enum)) fail_type(*value, "an integer or an enum");
    if (extreme != nullptr && !convertible(*value->type, *extreme->type)) fail_type(*value, to_string(*extreme->type));
    const Type* type = is_integer ? context.types().integer() : value->type;
    extreme = extreme == nullptr ? value : context.operation(op, type, call.span, {extreme, value}, call.word);
  }
  return extreme;
}

const Term* resolve_unary_builtin(Context& context, const Syntax& call, Expected expected) {
  const Syntax& argument = expect_arguments(call, 1)[0].get();
  const Type* integer = context.types().integer();
  if (call.name() == "abs") return context.operation(Op::Abs, integer, call.span, {resolve_integer(context, argument)});
  if (call.name() == "len") {
    const Term* whole = resolve_required(context, argument);
    if (whole->type->element == nullptr) fail_type(*whole, "a list, a set or an array");
    return context.operation(Op::Length, integer, call.span, {whole});
  }
  if (!context.may.old) throw InputError(call.word, "'old' is only for a step property or an 'after' block");
  const Term* value = resolve_value(context, argument, expected);
  if (context.lowered(value).has_effects)
    throw InputError(value->span, "this assigns state, so it cannot be used in 'old'");
  return context.operation(Op::Old, value->type, call.span, {value});
}

[[noreturn]] void fail_not_a_function(const Context& context, const Syntax& call) {
  const std::string_view name = call.name();
  if (context.may.function != nullptr && context.may.function->name == name && !context.names.is_action(name)) {
    throw InputError(call.word, fmt::format("'{}' calls itself, and there is no recursion", name), "use a loop");
  }
  context.names.fail_quietly_if_suspected(name);
  if (is_temporal_operator(name)) {
    throw InputError(
        call.word, fmt::format("'{}' is only for an ltl or ctl property, outside any value", name),
        name == "always" && context.may.enabled && !context.may.taken ? "an invariant needs no 'always'" : "");
  }
  if (context.names.is_action(name)) fail_action_as_value(context, call);
  std::vector<std::string> builtins(reductions.begin(), reductions.end());
  builtins.insert(builtins.end(),
                  {"abs", "len", "old", "taken", "enabled", "always", "eventually", "until", "unless", "leads_to"});
  context.names.fail_unknown(call.word, "function", std::move(builtins));
}

}  // namespace

const Term* resolve_record(Context& context, const Syntax& call, const Type* record) {
  if (!record->is(Type::Kind::Record))
    throw InputError(call.word, fmt::format("'{}' is not a record or a function", call.name()));
  Terms fields(record->parts.size());
  for (const Syntax& given : call.items()) {
    if (!given.is(Expression::Labelled))
      throw InputError(given.span, "a record's fields are given by name", "write field: value");
    const Symbol& field = context.names.part(record, given.word);
    if (fields[field.index] != nullptr)
      throw InputError(given.word, fmt::format("the field '{}' is given twice", given.name()));
    fields[field.index] = resolve_as(context, given.value(), field.type);
  }
  for (size_t field = 0; field < fields.size(); ++field) {
    if (fields[field] != nullptr) continue;
    if (!has_first_value(*record->parts[field])) {
      throw InputError(call.span, fmt::format("the field '{}' must be given: a symmetric type has no first value",
                                              record->names[field]));
    }
    fields[field] = context.literal(context.build.zero(record->parts[field], call.span));
  }
  return context.add({Term::Kind::Record, Op::Make, record, call.span, std::move(fields)});
}

SyntaxList expect_arguments(const Syntax& call, size_t count) {
  SyntaxList arguments = call.items();
  if (arguments.size() == count) return arguments;
  throw InputError(call.span, fmt::format("'{}' takes {}, and is given {}", call.name(), counted(count, "argument"),
                                          arguments.size()));
}

void fail_action_as_value(const Context& context, const Syntax& syntax) {
  const bool is_call = syntax.is(Expression::Call);
  std::string hint = is_call ? "move what is shared into a def" : "";
  if (context.may.enabled)
    hint = fmt::format("write {}({})", context.may.taken ? "taken" : "enabled", syntax.span.quote());
  if (context.may.scenario != nullptr) hint += fmt::format(", or take the step first: let r = {}", syntax.span.quote());
  throw InputError(
      syntax.word,
      fmt::format("'{}' is an action, and {}", syntax.name(), is_call ? "cannot be called" : "not a value"), hint);
}

const Term* resolve_call(Context& context, const Syntax& call, Expected expected, bool needs_value) {
  const std::string_view name = call.name();
  if (const Symbol* def = context.names.find_global(name, Symbol::Kind::Function))
    return resolve_def_call(context, call, context.names.use(call.word, *def).function, needs_value);
  // A member may have the name of the record that it carries.
  if (const Symbol* member = context.names.find_part(expected.as(Type::Kind::Variant), name))
    return resolve_member(context, member->type, call);
  if (const Symbol* type = context.names.find_global(name, Symbol::Kind::Type))
    return resolve_record(context, call, context.names.use(call.word, *type).type);
  if (name == "abs" || name == "len" || name == "old") return resolve_unary_builtin(context, call, expected);
  if (name == "taken" || name == "enabled") return resolve_taken_or_enabled(context, call);
  if (name == "at" || name == "finished") return resolve_at_or_finished(context, call);
  if ((name == "min" || name == "max") && call.items().size() > 1) return resolve_min_or_max(context, call);
  if (std::ranges::count(reductions, name) > 0) return resolve_reduction(context, call, expected);
  if (const Symbol* member = find_member(context, call, expected)) return resolve_member(context, member->type, call);
  fail_not_a_function(context, call);
}

}  // namespace vervet::vet
