// From the syntax of types to ir::Type.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/lowering.hpp"
#include "ir/limits.hpp"
#include "support/alphabet.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;

ir::Interval lower_bounds(Context& context, const Syntax& range) {
  if (!range.is(Kind::Binary, "..")) throw InputError(range.span, "expected a range, such as 1..10");
  const ir::Interval values{lower_constant_integer(context, range[0]), lower_constant_integer(context, range[1])};
  if (values.low > values.high) {
    throw InputError(range.span, fmt::format("the range {}..{} has no values", values.low, values.high));
  }
  return values;
}

uint64_t lower_size(Context& context, const Syntax& syntax, int64_t least) {
  const int64_t size = lower_constant_integer(context, syntax);
  if (size < least || size > static_cast<int64_t>(ir::limits::value_bits)) {
    throw InputError(syntax.span, fmt::format("this size is {}, and must be from {} to the limit of {}", size, least,
                                              with_commas(ir::limits::value_bits)));
  }
  return static_cast<uint64_t>(size);
}

const Type* lower_index_type(Context& context, const Syntax& syntax) {
  if (syntax.kind < Kind::ArrayType && !syntax.is(Kind::Binary, "..") && named_type(context, syntax) == nullptr) {
    return context.types().range({0, static_cast<int64_t>(lower_size(context, syntax, 1)) - 1});
  }
  const Type* index = lower_finite_type(context, syntax);
  if (index->is_scalar()) return index;
  throw InputError(syntax.span, "an array's index must be a count, or a bool, range, enum or symmetric type");
}

std::u32string alphabet_of(const Syntax& text) {
  try {
    return expand_alphabet(text.text);
  } catch (const std::invalid_argument& error) {
    throw InputError(text.span, error.what());
  }
}

uint64_t count_texts(const ValueGenerator& look) {
  constexpr uint64_t unicode_characters = 1000;  // fewer than are drawn from
  const uint64_t letters = look.kind == ValueGenerator::Kind::Unicode ? unicode_characters : look.alphabet.size();
  uint64_t total = 0;
  uint64_t of_length = 1;
  for (int64_t length = 0; length <= look.high; ++length, of_length = ir::saturating_multiply(of_length, letters)) {
    if (length >= look.low) total = ir::saturating_add(total, of_length);
  }
  return total;
}

ValueGenerator lower_appearance(Context& context, const Syntax& call, uint64_t size) {
  constexpr int64_t longest_text = 100'000;
  const bool is_text = call.is(Kind::Call, "text");
  if (!is_text && !call.is(Kind::Call, "number")) {
    throw InputError(call.span, "expected text(ALPHABET, LO..HI) or number(LO..HI)");
  }
  expect_arguments(call, is_text ? 2 : 1);
  const ir::Interval bounds = lower_bounds(context, call.children.back());
  ValueGenerator look{.low = bounds.low, .high = bounds.high};
  if (is_text) {
    if (!ir::Interval{0, longest_text}.contains(bounds)) {
      throw InputError(call[1].span, fmt::format("a text's length must be from 0 to {}", with_commas(longest_text)));
    }
    look.kind = call[0].is(Kind::Name, "unicode") ? ValueGenerator::Kind::Unicode : ValueGenerator::Kind::Text;
    if (look.kind == ValueGenerator::Kind::Text) {
      if (!call[0].is(Kind::String)) throw InputError(call[0].span, "expected unicode, or an alphabet such as \"A-Z\"");
      look.alphabet = alphabet_of(call[0]);
    }
  }
  if ((is_text ? count_texts(look) : ir::saturating_add(bounds.span(), 1)) < size) {
    throw InputError(call.span, fmt::format("this allows fewer than {} different values", size));
  }
  return look;
}

const Type* lower_symmetric(Context& context, const Syntax& syntax, std::string_view name) {
  SymmetricType symmetric_type{name.empty() ? "symmetric" : std::string(name),
                               static_cast<uint32_t>(lower_size(context, syntax[0], 1))};
  if (syntax[1].present()) symmetric_type.generator = lower_appearance(context, syntax[1], symmetric_type.size);
  return context.types().new_symmetric(std::move(symmetric_type));
}

const Type* lower_unchecked(Context& context, const Syntax& syntax, std::string_view name) {
  ir::Types& types = context.types();
  switch (syntax.kind) {
    case Kind::ArrayType: {
      const Type* index = lower_index_type(context, syntax[0]);
      return types.array(index, lower_type(context, syntax[1]));
    }
    case Kind::ListType: {
      const uint64_t capacity = lower_size(context, syntax[0], 0);
      return types.list(capacity, lower_type(context, syntax[1]));
    }
    case Kind::SetType: return types.set(lower_type(context, syntax[0]));
    case Kind::OptionalType: return types.optional(lower_type(context, syntax[0]));
    case Kind::SymmetricType: return lower_symmetric(context, syntax, name);
    default: break;
  }
  if (syntax.is(Kind::Binary, "..")) return types.range(lower_bounds(context, syntax));
  if (const Type* type = named_type(context, syntax)) return type;
  if (!syntax.is(Kind::Name) || context.names.is_value(syntax.name())) {
    throw InputError(syntax.span, "expected a type",
                     syntax.is(Kind::Braces)  ? "declare its values first, as in enum Colour { Red, Green }"
                     : syntax.is(Kind::Index) ? "an array is written array[3] of bool"
                                              : "a range of integers is written LO..HI");
  }
  context.names.fail_unknown(syntax.span, "type", {"bool", "int"});
}

template <class Test>
bool any_part(const Type& type, const Test& test) {
  return test(type) || (type.element != nullptr && any_part(*type.element, test)) ||
         std::ranges::any_of(type.parts, [&](const Type* part) { return any_part(*part, test); });
}

/// A `var` whose type comes from literals is likely to be given other integers later.
const Type* widened(Context& context, const Type* type) {
  ir::Types& types = context.types();
  if (type->is(Type::Kind::Integer)) return types.integer();
  if (type->element == nullptr || context.written_types.contains(type)) return type;
  if (type->is(Type::Kind::Array)) return types.array(type->index, widened(context, type->element));
  if (type->is(Type::Kind::List)) return types.list(type->length, widened(context, type->element));
  if (type->is(Type::Kind::Optional)) return types.optional(widened(context, type->element));
  constexpr auto half = static_cast<int64_t>(ir::limits::set_values / 2);
  const ir::Interval wide{-half, half - 1};
  return type->element->is(Type::Kind::Integer) && wide.contains(type->element->values) ? types.set(types.range(wide))
                                                                                        : type;
}

}  // namespace

const Type* lower_type(Context& context, const Syntax& syntax, std::string_view name) {
  return *context.written_types.insert(ir::Builder::checked(lower_unchecked(context, syntax, name), syntax.span)).first;
}

const Type* lower_finite_type(Context& context, const Syntax& syntax) {
  const Type* type = lower_type(context, syntax);
  if (!any_part(*type, std::mem_fn(&Type::is_unbounded))) return type;
  throw InputError(syntax.span, "'int' is only for locals, constants and a def's parameters and result",
                   "use a range, such as 0..9");
}

const Type* named_type(Context& context, const Syntax& syntax) {
  if (!syntax.is(Kind::Name) || context.names.find<Variable>(syntax.name()) != nullptr) return nullptr;
  if (const Type* type = context.names.find<Type>(syntax.name())) return type;
  if (syntax.name() == "int") return context.types().integer();
  return syntax.name() == "bool" ? context.types().boolean() : nullptr;
}

const Type* inferred_type(Context& context, const Node& value, bool is_mutable) {
  if (value.type->is(Type::Kind::Integer)) return context.types().integer();
  if (!is_mutable) return value.type;
  if (any_part(*value.type, [](const Type& part) { return part.is(Type::Kind::Nothing); })) {
    throw InputError(value.span, "this value does not say what the variable will hold", "state its type: var x: T = …");
  }
  return ir::Builder::checked(widened(context, value.type), value.span);
}

bool needs_a_choice(const Type& type) {
  if (type.is(Type::Kind::Array)) return needs_a_choice(*type.element);
  return type.is(Type::Kind::Symmetric) ||
         std::ranges::any_of(type.parts, [](const Type* part) { return needs_a_choice(*part); });
}

std::vector<const Variable*> lower_parameters(Context& context, const Syntax& group, bool finite) {
  std::vector<const Variable*> parameters;
  for (const Syntax& syntax : group.children) {
    const Type* type = finite ? lower_finite_type(context, syntax[0]) : lower_type(context, syntax[0]);
    Variable* parameter = context.build.variable(std::string(syntax.name()), type, syntax.word);
    parameter->observed = syntax.marked;
    context.names.declare_local(syntax.word, parameter);
    parameters.push_back(parameter);
  }
  return parameters;
}

}  // namespace vervet::vet
