// Types. Scalarsets are known by their declaration, and all others by their structure.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/murphi/lowering.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::murphi {
namespace {

int64_t lower_number(Context& context, const Syntax& syntax) {
  return constant(context, lower_integer(context, syntax))->number;
}

uint32_t lower_size(Context& context, const Syntax& syntax) {
  const int64_t size = lower_number(context, syntax);
  if (size >= 1 && static_cast<uint64_t>(size) <= ir::limits::value_bits) return static_cast<uint32_t>(size);
  throw InputError(syntax.span, fmt::format("a size must be from 1 to {}, and this is {}",
                                            with_commas(ir::limits::value_bits), size));
}

const Type* named_type(Context& context, const Span& name) {
  if (spells(name, "boolean") && context.scopes.find(name) == nullptr) return context.types().boolean();
  if (const auto* type = std::get_if<const Type*>(&context.scopes.get(name, "type"))) return *type;
  throw InputError(name, fmt::format("'{}' is not a type", name.text()));
}

const Type* enum_type(Context& context, const Syntax& syntax, const std::string& name) {
  std::vector<std::string> members;
  for (const Syntax& member : syntax.parts) members.push_back(member.name());
  const Type*& type = context.structures[{members, {}}];
  if (type == nullptr) type = context.types().new_enum(name.empty() ? syntax.span.quote() : name, std::move(members));
  context.declaration_order.emplace(type, context.declaration_order.size());
  for (Word rank = 0; const Syntax& member : syntax.parts)
    context.scopes.declare(member.word, context.build.literal(type, {rank++}, member.word));
  return type;
}

const Type* scalarset_type(Context& context, const Syntax& syntax, const std::string& name) {
  const uint32_t size = lower_size(context, syntax[0]);
  const Type*& latest = context.scalarset_of_size[size];
  if (latest == nullptr || context.scalarsets == Scalarsets::ByDeclaration) {
    latest = context.types().new_symmetric({name.empty() ? "scalarset" : name, size});
    context.declaration_order.emplace(latest, context.declaration_order.size());
  } else {
    context.model().warnings.emplace_back(syntax.span,
                                          fmt::format("this is taken to be the same type as '{}'", latest->name),
                                          "the model mixes scalarsets of one size, which only Rumur allows");
  }
  return latest;
}

void add_members(const Type* type, std::vector<const Type*>& members) {
  for (const Type* member : type->is(Kind::Union) ? type->parts : std::vector{type}) {
    if (std::ranges::count(members, member) == 0) members.push_back(member);
  }
}

const Type* union_of(Context& context, const std::string& name, std::vector<const Type*> members) {
  std::ranges::sort(members, {}, [&](const Type* member) { return context.declaration_order.at(member); });
  const Type*& type = context.structures[{{}, members}];
  if (type == nullptr) type = context.types().new_union(name, members);
  return type;
}

const Type* union_type(Context& context, const Syntax& syntax, const std::string& name) {
  if (context.scalarsets == Scalarsets::BySize)
    throw InputError(syntax.span, "a union needs its scalarsets kept apart");
  std::vector<const Type*> members;
  uint64_t values = 0;
  for (const Syntax& part : syntax.parts) {
    const Type* member = lower_type(context, part);
    if (!can_be_in_union(*member))
      throw InputError(part.span, "a union is made of enums and scalarsets, and this is " + describe(member));
    values += member->count;
    if (values > ir::limits::value_bits)
      throw InputError(part.span,
                       "with this a union has more values than the limit of " + with_commas(ir::limits::value_bits));
    add_members(member, members);
  }
  return union_of(context, name.empty() ? syntax.span.quote() : name, members);
}

const Type* record_type(Context& context, const Syntax& syntax, const std::string& name) {
  std::vector<std::string> names;
  std::vector<const Type*> fields;
  Scopes seen;
  for (const Syntax& group : syntax.parts) {
    const Type* field = stored(context, lower_type(context, group[1]));
    for (const Syntax& field_name : group[0].parts) {
      seen.declare(field_name.word, field);
      names.push_back(field_name.name());
      fields.push_back(field);
    }
  }
  const Type*& type = context.structures[{names, fields}];
  if (type == nullptr) type = context.types().new_record(name, std::move(names), std::move(fields));
  return type;
}

const Type* lower_unchecked(Context& context, const Syntax& syntax, const std::string& name) {
  switch (syntax.form) {
    case Form::Name: return named_type(context, syntax.word);
    case Form::Enum: return enum_type(context, syntax, name);
    case Form::Union: return union_type(context, syntax, name);
    case Form::Record: return record_type(context, syntax, name);
    case Form::Scalarset: return scalarset_type(context, syntax, name);
    case Form::Multiset: {
      const uint32_t size = lower_size(context, syntax[0]);
      return context.types().multiset(size, stored(context, lower_type(context, syntax[1])));
    }
    case Form::Array: {
      const Type* index = lower_type(context, syntax[0]);
      if (!index->is_scalar()) throw InputError(syntax[0].span, "an array cannot be indexed by " + describe(index));
      return context.types().array(index, stored(context, lower_type(context, syntax[1])));
    }
    default: {
      const ir::Interval values{lower_number(context, syntax[0]), lower_number(context, syntax[1])};
      if (values.low <= values.high) return context.types().range(values);
      throw InputError(syntax.span, fmt::format("the range {}..{} is empty", values.low, values.high));
    }
  }
}

void set_lowest(const Type& type, Word* words, uint64_t offset) {
  if (type.is(Kind::Optional)) {
    set_bits(words, offset, 1, 1);
    // A range as wide as a word is packed as itself, and not from its lowest value.
    if (type.element->is_unbounded()) set_bits(words, offset + 1, 64, Word{1} << 63);
  }
  for (size_t i = 0; type.is(Kind::Record) && i < type.parts.size(); ++i)
    set_lowest(*type.parts[i], words, offset + type.offsets[i]);
  for (uint64_t i = 0; type.is(Kind::Array) && type.bits > 0 && i < type.length; ++i)
    set_lowest(*type.element, words, offset + (i * type.stride()));
}

}  // namespace

const Type* lower_type(Context& context, const Syntax& syntax, const std::string& name) {
  return ir::Builder::checked(lower_unchecked(context, syntax, name), syntax.span);
}

const Type* stored(Context& context, const Type* type) {
  return type->is_scalar() ? context.types().optional(type) : type;
}

bool can_be_in_union(const Type& type) {
  return type.is(Kind::Enum) || type.is(Kind::Symmetric) || type.is(Kind::Union);
}

const Type* common_type(Context& context, const Type* a, const Type* b) {
  if (a->is(Kind::Integer) && b->is(Kind::Integer)) return context.types().integer();
  if (a == b) return a;
  if (!a->is_scalar() || !b->is_scalar() || !convertible(*a, *b)) return nullptr;
  if (const Type* joined = context.types().join(a, b)) return joined;
  std::vector<const Type*> members = a->parts;
  add_members(b, members);
  return union_of(context, fmt::format("union {{{}, {}}}", a->name, b->name), members);
}

const Node* lowest_value(Context& context, const Type* type, const Span& span) {
  std::vector<Word> packed(words_for(type->bits));
  set_lowest(*type, packed.data(), 0);
  return context.build.literal(type, std::move(packed), span);
}

std::string describe(const Type* type) {
  type = type->required();
  if (type->is(Kind::Bool)) return "boolean";
  if (type->is_unbounded()) return "an integer";
  if (type->is(Kind::Array)) return fmt::format("array [{}] of {}", describe(type->index), describe(type->element));
  if (type->is(Kind::Multiset)) return fmt::format("multiset [{}] of {}", type->length, describe(type->element));
  return to_string(*type);
}

}  // namespace vervet::murphi
