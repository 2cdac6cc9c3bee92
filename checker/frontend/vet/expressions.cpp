// Names, places and conversions: the core of lowering an expression.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/lowering.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;

/// Whether its meaning depends on the type that is expected.
bool needs_a_hint(Context& context, const Syntax& syntax) {
  if (syntax.is(Kind::Name)) {
    const size_t meanings =
        context.names.enums_with(syntax.name()).size() + (context.names.find<Node>(syntax.name()) != nullptr ? 1 : 0);
    return syntax.name() == "none" || meanings > 1;
  }
  if (syntax.is(Kind::Choose)) return needs_a_hint(context, syntax[1]) && needs_a_hint(context, syntax[2]);
  return syntax.is(Kind::Brackets) || syntax.is(Kind::Braces);
}

const Node* member_of(Context& context, const Type* enum_type, const Syntax& syntax) {
  const auto member = std::ranges::find(enum_type->names, syntax.name());
  if (member == enum_type->names.end()) {
    throw InputError(syntax.word, fmt::format("{} has no member '{}'", enum_type->name, syntax.name()),
                     suggest(syntax.name(), enum_type->names));
  }
  return context.build.make(Op::Literal, enum_type, syntax.span, {}, member - enum_type->names.begin());
}

const Node* lower_name(Context& context, const Syntax& syntax, Expected expected) {
  ir::Builder& build = context.build;
  const std::string_view name = syntax.name();
  if (name == "true" || name == "false") return build.boolean(name == "true", syntax.span);
  if (name == "none") return build.zero(context.types().optional(context.types().nothing()), syntax.span);
  if (name == "result" && context.may.step_result != nullptr) {
    Node result = *context.may.step_result;
    result.span = syntax.span;
    return build.add(std::move(result));
  }

  const Node* value = context.names.find<Node>(name);
  if (const auto* variable = context.names.find<Variable>(name)) value = build.read(variable, syntax.span);
  const auto enums = context.names.enums_with(name);
  const Type* wanted = expected.as(Type::Kind::Enum);
  if (std::ranges::count(enums, wanted) > 0 && (value == nullptr || value->type->required() != wanted)) {
    return member_of(context, wanted, syntax);
  }
  if (value != nullptr) return build.at(syntax.span, value);
  if (enums.size() == 1) return member_of(context, enums[0], syntax);
  if (enums.size() > 1) {
    throw InputError(syntax.span,
                     fmt::format("'{}' is a member of both {} and {}", name, enums[0]->name, enums[1]->name),
                     fmt::format("write {}.{}", enums[0]->name, name));
  }
  if (context.names.find<ir::Function>(name) != nullptr) {
    throw InputError(syntax.span, fmt::format("'{}' is a function", name), fmt::format("call it: {}(…)", name));
  }
  if (named_type(context, syntax) != nullptr)
    throw InputError(syntax.span, fmt::format("'{}' is a type, not a value", name));
  if (context.actions.contains(name)) fail_action_as_value(context, syntax);
  if (name == "result") {
    throw InputError(syntax.span, "'result' is only for a step property on actions that all have a result");
  }
  context.names.fail_unknown(syntax.span, "name", {"true", "false", "none"});
}

const Node* lower_field(Context& context, const Syntax& syntax) {
  if (const Type* type = named_type(context, syntax[0]); type != nullptr && type->is(Type::Kind::Enum)) {
    return member_of(context, type, syntax);
  }
  const Node* record = lower_required(context, syntax[0]);
  if (!record->type->is(Type::Kind::Record)) fail_type(*record, "a record");
  const auto& names = record->type->names;
  const auto field = static_cast<size_t>(std::ranges::find(names, syntax.name()) - names.begin());
  if (field == names.size()) {
    throw InputError(syntax.word, fmt::format("{} has no field '{}'", record->type->name, syntax.name()),
                     suggest(syntax.name(), names));
  }
  return context.build.make(Op::Field, record->type->parts[field], syntax.span, {record}, static_cast<int64_t>(field));
}

const Node* lower_index(Context& context, const Syntax& syntax) {
  const Node* whole = lower_required(context, syntax[0]);
  const Type& type = *whole->type;
  if ((!type.is(Type::Kind::Array) && !type.is(Type::Kind::List)) || type.element->is(Type::Kind::Nothing)) {
    fail_type(*whole, "an array or a list");
  }
  const bool numbered = type.is(Type::Kind::List) || type.index->is(Type::Kind::Integer);
  const Node* index = numbered ? lower_integer(context, syntax[1]) : lower_as(context, syntax[1], type.index);
  return context.build.make(Op::Index, type.element, syntax.span, {whole, index});
}

const Node* lower_choice(Context& context, const Syntax& syntax, Expected expected) {
  const Node* condition = lower_condition(context, syntax[0]);
  Nodes arms = lower_alike(context, {&syntax[1], &syntax[2]}, expected);
  const Type* type = unify(context, arms, expected);
  return context.build.make(Op::Choose, type, syntax.span, {condition, arms[0], arms[1]});
}

}  // namespace

void fail_type(const Node& value, std::string_view wanted) {
  const std::string found = value.type->is(Type::Kind::Integer) ? "an integer" : to_string(*value.type);
  throw InputError(value.span, fmt::format("expected {}, found {}", wanted, found),
                   value.type->is(Type::Kind::Symmetric) ? "symmetric values have only ==, != and indexing" : "");
}

const Node* lower(Context& context, const Syntax& syntax, Expected expected) {
  ir::Builder& build = context.build;
  switch (syntax.kind) {
    case Kind::Number: return build.integer(syntax.number, syntax.span);
    case Kind::Name: return lower_name(context, syntax, expected);
    case Kind::Unary:
      if (syntax.name() == "not")
        return build.with_operator(syntax.word,
                                   build.test(Op::Not, syntax.span, {lower_condition(context, syntax[0])}));
      return build.arithmetic(Op::Subtract, syntax.span, build.integer(0), lower_integer(context, syntax[0]));
    case Kind::Binary: return lower_binary(context, syntax, expected);
    case Kind::Choose: return lower_choice(context, syntax, expected);
    case Kind::Index: return lower_index(context, syntax);
    case Kind::Field: return lower_field(context, syntax);
    case Kind::Call: return lower_call(context, syntax, expected);
    case Kind::Brackets: return lower_brackets(context, syntax, expected);
    case Kind::Braces: return lower_braces(context, syntax, expected);
    case Kind::Method: throw InputError(syntax.word, "a method has no value", "push and remove are statements");
    case Kind::String: throw InputError(syntax.span, "there are no string values", "use an enum");
    case Kind::Labelled: throw InputError(syntax.word, "only the fields of a record are given by name");
    case Kind::Comprehension:
      throw InputError(syntax.span, "a comprehension stands alone in […], {…}, all, any, count, sum, min or max");
    default: throw InputError(syntax.span, "expected a value, found a type");
  }
}

const Node* coerce(Context& context, const Node* value, const Type* type) {
  if (!convertible(*value->type, *type)) fail_type(*value, type->is_unbounded() ? "an integer" : to_string(*type));
  return context.build.convert(value, type);
}

const Node* lower_as(Context& context, const Syntax& syntax, const Type* type) {
  return coerce(context, lower(context, syntax, {type, true}), type);
}

const Node* lower_condition(Context& context, const Syntax& syntax) {
  return lower_as(context, syntax, context.types().boolean());
}

const Node* lower_required(Context& context, const Syntax& syntax, Expected expected) {
  const Node* value = lower(context, syntax, expected);
  if (value->type->required()->is(Type::Kind::Nothing)) fail_type(*value, "a value");
  return context.build.convert(value, value->type->required());
}

const Node* lower_integer(Context& context, const Syntax& syntax) {
  const Node* value = lower_required(context, syntax);
  if (!value->type->is(Type::Kind::Integer)) fail_type(*value, "an integer");
  return value;
}

int64_t lower_constant_integer(Context& context, const Syntax& syntax) {
  return context.build.evaluate(lower_integer(context, syntax), context.evaluator)->number;
}

const Node* require_equality(Context& context, Op op, const Span& span, const Node* left, const Node* right) {
  if (const Node* comparison = context.build.equality(op, span, left, right)) return comparison;
  fail_type(*right, left->type->is(Type::Kind::Integer) ? "an integer" : to_string(*left->type));
}

Nodes lower_alike(Context& context, const std::vector<const Syntax*>& all, Expected expected) {
  Nodes values(all.size());
  for (const bool hinted : {false, true}) {
    for (size_t i = 0; i < all.size(); ++i) {
      if (needs_a_hint(context, *all[i]) != hinted) continue;
      values[i] = lower(context, *all[i], expected);
      if (expected.type == nullptr && (values[i]->type->count > 1 || values[i]->type->is(Type::Kind::Enum)))
        expected = {values[i]->type, false};
    }
  }
  return values;
}

const Type* unify(Context& context, Nodes& values, Expected expected) {
  const Type* common = context.types().nothing();
  for (const Node* value : values) {
    const Type* joined = context.types().join(common, context.build.tight_type(*value));
    if (joined == nullptr && !expected.stored) fail_type(*value, to_string(*common));
    if (joined != nullptr) common = joined;
  }
  const bool fits = expected.type != nullptr && context.types().join(common, expected.type) == expected.type;
  if (expected.stored || (fits && !common->is(Type::Kind::Integer) && !expected.type->is(Type::Kind::Optional))) {
    common = expected.type;
  }
  for (const Node*& value : values) value = coerce(context, value, ir::Builder::checked(common, value->span));
  return common;
}

}  // namespace vervet::vet
