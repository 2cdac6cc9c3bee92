// Declaring an enum with payloads, and building the members of any enum.
#include "frontend/vet/resolve/payloads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace vervet::vet {
namespace {

const Type* resolve_payload(Context& context, const Syntax& member) {
  const SyntaxList fields = member.parameters().items();
  if (member.parameters().present() && fields.empty())
    throw InputError(member.parameters().span, "these brackets hold no field", "leave them out");
  std::vector<std::string> names = distinct_names(fields);
  std::vector<const Type*> types;
  for (const Syntax& field : fields) {
    if (field.modifier().present() || !field.type().present())
      throw InputError(field.span, "expected a field and its type", fmt::format("write {}: TYPE", field.name()));
    types.push_back(resolve_finite_type(context, field.type()));
  }
  const Type* payload = context.types().new_payload(std::string(member.name()), std::move(names), std::move(types));
  for (size_t i = 0; i < fields.size(); ++i) context.names.declare_part(payload, fields[i], i);
  return payload;
}

Terms resolve_fields(Context& context, const Syntax& call, const Type* payload) {
  const SyntaxList given = call.items();
  const auto is_named = [](const Syntax& field) { return field.is(Expression::Labelled); };
  if (std::ranges::all_of(given, is_named)) return resolve_record(context, call, payload)->operands;
  if (std::ranges::any_of(given, is_named))
    throw InputError(call.span, "some fields are given by name, and some by position", "give all of them in one way");
  if (given.size() != payload->parts.size()) {
    throw InputError(call.span,
                     fmt::format("'{}' has {}, and is given {}", payload->name, counted(payload->parts.size(), "field"),
                                 given.size()),
                     fmt::format("write {}({})", payload->name, join(payload->names)));
  }
  Terms fields;
  for (const Syntax& field : given) fields.push_back(resolve_as(context, field, payload->parts[fields.size()]));
  return fields;
}

}  // namespace

const Type* resolve_enum_with_payloads(Context& context, const Syntax& declaration) {
  const SyntaxList members = declaration.items();
  distinct_names(members);
  std::vector<const Type*> payloads;
  for (const Syntax& member : members) payloads.push_back(resolve_payload(context, member));
  const Type* type = context.types().new_variant(std::string(declaration.name()), std::move(payloads));
  ir::Builder::checked(type, declaration.word);
  for (size_t i = 0; i < members.size(); ++i) context.names.declare_part(type, members[i], i);
  return type;
}

const Type* expected_enum(Expected expected) {
  const Type* plain = expected.as(Type::Kind::Enum);
  return plain != nullptr ? plain : expected.as(Type::Kind::Variant);
}

const Symbol* find_member(Context& context, const Syntax& syntax, Expected expected) {
  const std::string_view name = syntax.name();
  if (const Symbol* wanted = context.names.find_part(expected_enum(expected), name)) return wanted;
  const std::vector<const Symbol*> members = context.names.members_named(name);
  if (members.size() < 2) return members.empty() ? nullptr : members[0];
  const std::string& first = members[0]->type->name;
  throw InputError(syntax.word, fmt::format("'{}' is a member of both {} and {}", name, first, members[1]->type->name),
                   fmt::format("write {}.{}", first, name));
}

const Term* resolve_member(Context& context, const Type* enum_type, const Syntax& syntax) {
  const size_t member = context.names.part(enum_type, syntax.word).index;
  const auto number = static_cast<int64_t>(member);
  const Type* payload = enum_type->is(Type::Kind::Variant) ? enum_type->parts[member] : nullptr;
  const bool is_call = syntax.is(Expression::Call) || syntax.is(Expression::Method);
  if (payload == nullptr || payload->parts.empty()) {
    if (is_call)
      throw InputError(syntax.span, fmt::format("'{}' has no fields", syntax.name()), "leave out the brackets");
    return context.literal(
        context.build.make(payload != nullptr ? Op::Make : Op::Literal, enum_type, syntax.span, {}, number));
  }
  if (!is_call) {
    throw InputError(
        syntax.span, fmt::format("'{}' has fields, and they are not given", syntax.name()),
        fmt::format("write {0}({1}), or test for any {0} with 'is {0}'", payload->name, join(payload->names)));
  }
  return context.add({.kind = Term::Kind::Record,
                      .op = Op::Make,
                      .type = enum_type,
                      .span = syntax.span,
                      .operands = resolve_fields(context, syntax, payload),
                      .number = number});
}

}  // namespace vervet::vet
