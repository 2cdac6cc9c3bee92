// Names, places and conversions: the core of checking an expression.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "frontend/vet/resolve/processes.hpp"
#include "frontend/vet/resolve/sized_collections.hpp"

namespace vervet::vet {
namespace {

/// Whether its meaning depends on the type that is expected.
bool needs_a_hint(Context& context, const Syntax& syntax) {
  if (syntax.is(Expression::Name)) {
    const Symbol* value = context.names.find_value(syntax.name());
    const bool is_constant = value != nullptr && value->kind == Symbol::Kind::Constant;
    return syntax.name() == "none" || context.names.members_named(syntax.name()).size() + (is_constant ? 1 : 0) > 1;
  }
  if (syntax.is(Expression::Call)) {
    const bool is_a_type = context.names.find_global(syntax.name(), Symbol::Kind::Type) != nullptr;
    return context.names.members_named(syntax.name()).size() + (is_a_type ? 1 : 0) > 1;
  }
  if (syntax.is(Expression::Match)) {
    return std::ranges::all_of(syntax.items(), [&](const Syntax& arm) { return needs_a_hint(context, arm.value()); });
  }
  if (syntax.is(Expression::Conditional))
    return needs_a_hint(context, syntax.value()) && needs_a_hint(context, syntax.otherwise());
  return syntax.is(Expression::Brackets) || syntax.is(Expression::Braces);
}

[[noreturn]] void fail_not_a_value(Context& context, const Syntax& syntax) {
  const std::string_view name = syntax.name();
  context.names.fail_quietly_if_suspected(name);
  if (context.names.find_global(name, Symbol::Kind::Function) != nullptr) {
    throw InputError(syntax.span, fmt::format("'{}' is a function", name), fmt::format("call it: {}(…)", name));
  }
  if (named_type(context, syntax) != nullptr)
    throw InputError(syntax.span, fmt::format("'{}' is a type, not a value", name));
  if (context.names.is_action(name)) fail_action_as_value(context, syntax);
  if (name == "result") {
    throw InputError(syntax.span, "'result' is only for a step property on actions that all have a result");
  }
  context.names.fail_unknown(syntax.span, "name", {"true", "false", "none"});
}

const Term* resolve_name(Context& context, const Syntax& syntax, Expected expected) {
  ir::Builder& build = context.build;
  const std::string_view name = syntax.name();
  if (name == "true" || name == "false") return context.literal(build.boolean(name == "true", syntax.span));
  if (name == "none")
    return context.literal(build.zero(context.types().optional(context.types().nothing()), syntax.span));
  if (name == "result" && context.may.step_result != nullptr) {
    Term result = *context.may.step_result;
    result.span = syntax.span;
    return context.add(std::move(result));
  }

  const Symbol* value = context.names.find_value(name);
  const Type* wanted = expected_enum(expected);
  if (context.names.find_part(wanted, name) != nullptr && (value == nullptr || value->type->required() != wanted)) {
    return resolve_member(context, wanted, syntax);
  }
  if (value != nullptr) {
    context.names.use(syntax.word, *value);
    if (value->kind == Symbol::Kind::Constant) return context.literal(build.at(syntax.span, value->literal));
    return context.read(*value, syntax.span);
  }
  const Symbol* member = find_member(context, syntax, expected);
  if (member == nullptr) fail_not_a_value(context, syntax);
  return resolve_member(context, member->type, syntax);
}

const Term* resolve_field(Context& context, const Syntax& syntax) {
  if (const Type* type = named_type(context, syntax.base()); type != nullptr && type->has_members()) {
    return resolve_member(context, type, syntax);
  }
  if (const Term* variable = resolve_process_variable(context, syntax)) return variable;
  const Term* record = resolve_required(context, syntax.base());
  if (record->type->is(Type::Kind::Variant)) {
    throw InputError(syntax.word, fmt::format("which fields a {} has depends on its member", record->type->name),
                     "name the field with 'match' or 'is'");
  }
  if (!record->type->is(Type::Kind::Record)) fail_type(*record, "a record");
  const Symbol& field = context.names.part(record->type, syntax.word);
  return context.add({.op = Op::Field,
                      .type = field.type,
                      .span = syntax.span,
                      .operands = {record},
                      .number = static_cast<int64_t>(field.index)});
}

const Term* resolve_index(Context& context, const Syntax& syntax) {
  const Term* whole = resolve_required(context, syntax.base());
  const Type& type = *whole->type;
  if (type.is_sorted()) {
    throw InputError(syntax.span, fmt::format("the members of a {} have no positions", to_string(type.list_kind)),
                     "reach them with 'for' or 'choose'");
  }
  if ((!type.is(Type::Kind::Array) && !type.is(Type::Kind::List)) || type.element->is(Type::Kind::Nothing)) {
    fail_type(*whole, "an array or a list");
  }
  const bool numbered = type.is(Type::Kind::List) || type.index->is(Type::Kind::Integer);
  const Term* index =
      numbered ? resolve_integer(context, syntax.index()) : resolve_as(context, syntax.index(), type.index);
  return context.operation(Op::Index, type.element, syntax.span, {whole, index});
}

const Term* resolve_unary(Context& context, const Syntax& syntax) {
  if (syntax.name() == "not") {
    const Term* operand = resolve_condition(context, syntax.value());
    return context.operation(Op::Not, operand->type, syntax.span, {operand}, syntax.word);
  }
  return context.operation(Op::Subtract, context.types().integer(), syntax.span,
                           {context.integer(0), resolve_integer(context, syntax.value())});
}

const Term* resolve_conditional(Context& context, const Syntax& syntax, Expected expected) {
  Condition condition;
  std::vector<const Symbol*> bound_names;
  {
    const Names::Scope scope(context.names);
    condition = resolve_binding_condition(context, syntax.condition());
    for (const Term* let : condition.lets) bound_names.push_back(context.names.find_value(let->variable->name));
  }
  const SyntaxList written{syntax.value(), syntax.otherwise()};
  Terms arms = resolve_alike(context, written, expected, [&](size_t arm, Expected hint) {
    const Names::Scope scope(context.names);
    for (const Symbol* name : std::span(bound_names).first(arm == 0 ? bound_names.size() : 0))
      context.names.enter(*name);
    return resolve_value(context, written[arm], hint);
  });
  const Type* type = unify(context, arms, expected);
  return context.operation(Op::Choose, type, syntax.span,
                           {condition.test, with_lets(context, condition.lets, arms[0]), arms[1]});
}

}  // namespace

const Node* Context::evaluate(const Term* term) {
  const Node& node = lowered(term);
  for_each_node_and_callee(node, [&](const Node& part) {
    if (incomplete_functions.contains(part.function)) fail_quietly();
  });
  return build.evaluate(&node, evaluator);
}

void fail_type(const Term& value, std::string_view wanted) {
  const std::string found = value.type->is(Type::Kind::Integer) ? "an integer" : to_string(*value.type);
  throw InputError(value.span, fmt::format("expected {}, found {}", wanted, found),
                   value.type->is(Type::Kind::Symmetric) ? "symmetric values have only ==, != and indexing" : "");
}

const Term* resolve_value(Context& context, const Syntax& syntax, Expected expected) {
  if (&syntax == context.may.step_taken) return context.may.its_result;
  const auto* kind = std::get_if<Expression>(&syntax.kind);
  if (kind == nullptr) throw InputError(syntax.span, "expected a value, found a type");
  if (*kind == Expression::Method) {
    const Type* type = named_type(context, syntax.base());
    if (type != nullptr && type->has_members()) return resolve_member(context, type, syntax);
  }
  switch (*kind) {
    case Expression::Number: return context.integer(syntax.number, syntax.span);
    case Expression::Name: return resolve_name(context, syntax, expected);
    case Expression::Parenthesised: return resolve_value(context, syntax.value(), expected);
    case Expression::Unary: return resolve_unary(context, syntax);
    case Expression::Binary: return resolve_binary(context, syntax, expected);
    case Expression::Conditional: return resolve_conditional(context, syntax, expected);
    case Expression::Index: return resolve_index(context, syntax);
    case Expression::Field: return resolve_field(context, syntax);
    case Expression::Call: return resolve_call(context, syntax, expected);
    case Expression::Brackets: return resolve_brackets(context, syntax, expected);
    case Expression::Braces: return resolve_braces(context, syntax, expected);
    case Expression::Match: return resolve_match_value(context, syntax, expected);
    case Expression::Is: return resolve_is(context, syntax);
    case Expression::Method: return resolve_method_value(context, syntax);
    case Expression::String: throw InputError(syntax.span, "there are no string values", "use an enum");
    case Expression::Labelled: throw InputError(syntax.word, "only the fields of a record are given by name");
    case Expression::Comprehension: break;
  }
  throw InputError(syntax.span, "a comprehension stands alone in […], {…}, all, any, count, sum, min or max");
}

const Term* coerce(Context& context, const Term* value, const Type* type) {
  if (value->type == type) return value;
  if (type->is(Type::Kind::Nothing)) fail_type(*value, "a value");
  if (type->is_unordered() && value->type->is_unordered() && type->is_bag() != value->type->is_bag() &&
      !convertible(*value->type, *type)) {
    throw InputError(value->span, fmt::format("expected {}, found {}", to_string(*type), to_string(*value->type)),
                     fmt::format("to turn one into the other, write {{x for x in {}}}", value->span.quote()));
  }
  if (!convertible(*value->type, *type)) fail_type(*value, type->is_unbounded() ? "an integer" : to_string(*type));
  return context.add({.kind = Term::Kind::Conversion, .type = type, .span = value->span, .operands = {value}});
}

const Term* resolve_as(Context& context, const Syntax& syntax, const Type* type) {
  return coerce(context, resolve_value(context, syntax, {type, true}), type);
}

const Term* resolve_condition(Context& context, const Syntax& syntax) {
  return resolve_as(context, syntax, context.types().boolean());
}

const Term* resolve_required(Context& context, const Syntax& syntax, Expected expected) {
  const Term* value = resolve_value(context, syntax, expected);
  return coerce(context, value, value->type->required());
}

const Term* resolve_integer(Context& context, const Syntax& syntax) {
  const Term* value = resolve_required(context, syntax);
  if (!value->type->is(Type::Kind::Integer)) fail_type(*value, "an integer");
  return value;
}

void require_comparable(Context& context, const Type* type, const Term& value, const Span& comparison) {
  const Type* common = context.types().join(type, value.type);
  if (common == nullptr) fail_type(value, type->is(Type::Kind::Integer) ? "an integer" : to_string(*type));
  ir::Builder::checked(common, comparison);
}

Terms resolve_alike(Context& context, const SyntaxList& all, Expected expected) {
  return resolve_alike(context, all, expected,
                       [&](size_t i, Expected hint) { return resolve_value(context, all[i], hint); });
}

Terms resolve_alike(Context& context, const SyntaxList& all, Expected expected,
                    const std::function<const Term*(size_t, Expected)>& resolve_one) {
  Terms values(all.size());
  for (const bool hinted : {false, true}) {
    for (size_t i = 0; i < all.size(); ++i) {
      if (needs_a_hint(context, all[i]) != hinted) continue;
      values[i] = resolve_one(i, expected);
      if (expected.type == nullptr && (values[i]->type->count > 1 || values[i]->type->has_members()))
        expected = {values[i]->type, false};
    }
  }
  return values;
}

const Type* unify(Context& context, Terms& values, Expected expected) {
  const Type* common = context.types().nothing();
  for (const Term* value : values) {
    const Type* own = value->type->is_unbounded() ? context.build.tight_type(context.lowered(value)) : value->type;
    const Type* joined = context.types().join(common, own);
    if (joined == nullptr && !expected.stored) fail_type(*value, to_string(*common));
    if (joined != nullptr) common = joined;
  }
  const bool fits = expected.type != nullptr && context.types().join(common, expected.type) == expected.type;
  if (expected.stored || (fits && !common->is(Type::Kind::Integer) && !expected.type->is(Type::Kind::Optional))) {
    common = expected.type;
  }
  for (const Term*& value : values) value = coerce(context, value, ir::Builder::checked(common, value->span));
  return common;
}

}  // namespace vervet::vet
