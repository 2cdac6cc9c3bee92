// From the syntax of types to ir::Type.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/resolve/choices.hpp"
#include "frontend/vet/resolve/clocks.hpp"
#include "frontend/vet/resolve/context.hpp"
#include "ir/limits.hpp"
#include "support/alphabet.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

int64_t constant_integer(Context& context, const Syntax& syntax) {
  return context.evaluate(resolve_integer(context, syntax))->number;
}

ir::Interval resolve_bounds(Context& context, const Syntax& range) {
  if (!range.is(Expression::Binary, "..")) throw InputError(range.span, "expected a range, such as 1..10");
  const ir::Interval values{constant_integer(context, range.left()), constant_integer(context, range.right())};
  if (values.low > values.high) {
    throw InputError(range.span, fmt::format("the range {}..{} has no values", values.low, values.high));
  }
  return values;
}

uint64_t resolve_size(Context& context, const Syntax& syntax, int64_t least) {
  const int64_t size = constant_integer(context, syntax);
  if (size < least || size > static_cast<int64_t>(ir::limits::value_bits)) {
    throw InputError(syntax.span, fmt::format("this size is {}, and must be from {} to the limit of {}", size, least,
                                              with_commas(ir::limits::value_bits)));
  }
  return static_cast<uint64_t>(size);
}

const Type* resolve_index_type(Context& context, const Syntax& syntax) {
  if (std::holds_alternative<Expression>(syntax.kind) && !syntax.is(Expression::Binary, "..") &&
      named_type(context, syntax) == nullptr) {
    return context.types().range({0, static_cast<int64_t>(resolve_size(context, syntax, 1)) - 1});
  }
  const Type* index = resolve_finite_type(context, syntax);
  if (index->is_scalar()) return index;
  if (index->is(Type::Kind::Variant))
    throw InputError(syntax.span, "an enum with payloads cannot index an array",
                     "use a set of it, or an array for each member");
  throw InputError(syntax.span, "an array's index must be a count, or a bool, range, enum or symmetric type");
}

std::u32string alphabet_of(const Syntax& text) {
  try {
    return expand_alphabet(text.text);
  } catch (const std::invalid_argument& error) {
    throw InputError(text.span, error.what());
  }
}

uint64_t count_texts(const ValueGenerator& generator) {
  constexpr uint64_t unicode_characters = 1000;  // a lower bound
  const uint64_t letters =
      generator.kind == ValueGenerator::Kind::Unicode ? unicode_characters : generator.alphabet.size();
  uint64_t total = 0;
  uint64_t of_length = 1;
  for (int64_t length = 0; length <= generator.high; ++length) {
    if (length >= generator.low) total = ir::saturating_add(total, of_length);
    of_length = ir::saturating_multiply(of_length, letters);
  }
  return total;
}

ValueGenerator resolve_generator(Context& context, const Syntax& call, uint64_t size) {
  constexpr int64_t longest_text = 100'000;
  const bool is_text = call.is(Expression::Call, "text");
  if (!is_text && !call.is(Expression::Call, "number")) {
    throw InputError(call.span, "expected text(ALPHABET, LO..HI), number(LO..HI) or opaque");
  }
  const SyntaxList arguments = expect_arguments(call, is_text ? 2 : 1);
  const Syntax& alphabet = arguments.front();
  const Syntax& range = arguments.back();
  const ir::Interval bounds = resolve_bounds(context, range);
  ValueGenerator generator{.low = bounds.low, .high = bounds.high};
  if (is_text) {
    if (!ir::Interval{0, longest_text}.contains(bounds)) {
      throw InputError(range.span, fmt::format("a text's length must be from 0 to {}", with_commas(longest_text)));
    }
    generator.kind =
        alphabet.is(Expression::Name, "unicode") ? ValueGenerator::Kind::Unicode : ValueGenerator::Kind::Text;
    if (generator.kind == ValueGenerator::Kind::Text) {
      if (!alphabet.is(Expression::String))
        throw InputError(alphabet.span, "expected unicode, or an alphabet such as \"A-Z\"");
      generator.alphabet = alphabet_of(alphabet);
    }
  }
  if ((is_text ? count_texts(generator) : ir::saturating_add(bounds.span(), 1)) < size) {
    throw InputError(call.span, fmt::format("this allows fewer than {} different values", size));
  }
  return generator;
}

const Type* resolve_symmetric(Context& context, const Syntax& syntax, std::string_view name) {
  SymmetricType symmetric_type{name.empty() ? "symmetric" : std::string(name),
                               static_cast<uint32_t>(resolve_size(context, syntax.size(), 1))};
  symmetric_type.is_opaque = syntax.generator().is(Expression::Name, "opaque");
  if (syntax.generator().present() && !symmetric_type.is_opaque)
    symmetric_type.generator = resolve_generator(context, syntax.generator(), symmetric_type.size);
  return context.types().new_symmetric(std::move(symmetric_type));
}

const Type* resolve_list_type(Context& context, const Syntax& syntax, ir::ListKind kind) {
  const uint64_t capacity = resolve_size(context, syntax.size(), 0);
  if (capacity == 0 && kind == ir::ListKind::Channel) {
    throw InputError(syntax.size().span, "nothing could ever be sent on a channel of size 0",
                     "for a rendezvous, write one action that does the work of both sides");
  }
  return context.types().list(capacity, resolve_type(context, syntax.type()), kind);
}

const Type* resolve_type_form(Context& context, const Syntax& syntax, std::string_view name) {
  ir::Types& types = context.types();
  switch (std::get<TypeForm>(syntax.kind)) {
    case TypeForm::Array: {
      const Type* index = resolve_index_type(context, syntax.index());
      return types.array(index, resolve_type(context, syntax.type()));
    }
    case TypeForm::List: return resolve_list_type(context, syntax, ir::ListKind::Plain);
    case TypeForm::Set: return types.set(resolve_type(context, syntax.type()));
    case TypeForm::SizedSet: return resolve_list_type(context, syntax, ir::ListKind::Set);
    case TypeForm::Bag: return resolve_list_type(context, syntax, ir::ListKind::Bag);
    case TypeForm::Channel: return resolve_list_type(context, syntax, ir::ListKind::Channel);
    case TypeForm::Optional: return types.optional(resolve_type(context, syntax.type()));
    case TypeForm::Symmetric: break;
  }
  return resolve_symmetric(context, syntax, name);
}

const Type* resolve_name_or_range(Context& context, const Syntax& syntax) {
  if (syntax.is(Expression::Binary, "..")) return context.types().range(resolve_bounds(context, syntax));
  if (const Type* type = named_type(context, syntax)) return type;
  if (syntax.is(Expression::Name, "clock")) return resolve_clock_type(context, syntax);
  if (!syntax.is(Expression::Name) || context.names.is_value(syntax.name())) {
    std::string hint = "a range of integers is written LO..HI";
    if (syntax.is(Expression::Braces)) hint = "declare its values first, as in enum Colour { Red, Green }";
    if (syntax.is(Expression::Index)) hint = "an array is written array[3] of bool";
    throw InputError(syntax.span, "expected a type", hint);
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
  if (type->is(Type::Kind::List)) return types.list(type->length, widened(context, type->element), type->list_kind);
  if (type->is(Type::Kind::Optional)) return types.optional(widened(context, type->element));
  constexpr auto half = static_cast<int64_t>(ir::limits::set_values / 2);
  const ir::Interval wide{-half, half - 1};
  return type->element->is(Type::Kind::Integer) && wide.contains(type->element->values) ? types.set(types.range(wide))
                                                                                        : type;
}

}  // namespace

const Type* resolve_type(Context& context, const Syntax& syntax, std::string_view name) {
  const Type* type = std::holds_alternative<TypeForm>(syntax.kind) ? resolve_type_form(context, syntax, name)
                                                                   : resolve_name_or_range(context, syntax);
  context.written_types.insert(ir::Builder::checked(type, syntax.span));
  return type;
}

const Type* resolve_finite_type(Context& context, const Syntax& syntax) {
  const Type* type = resolve_type(context, syntax);
  if (!any_part(*type, std::mem_fn(&Type::is_unbounded))) return type;
  throw InputError(syntax.span, "'int' is only for locals, constants and a def's parameters and result",
                   "use a range, such as 0..9");
}

const Type* named_type(Context& context, const Syntax& syntax) {
  if (!syntax.is(Expression::Name)) return nullptr;
  const Symbol* value = context.names.find_value(syntax.name());
  if (value != nullptr && value->variable != nullptr) return nullptr;
  if (const Symbol* type = context.names.find_global(syntax.name(), Symbol::Kind::Type))
    return context.names.use(syntax.word, *type).type;
  if (syntax.name() == "int") return context.types().integer();
  return syntax.name() == "bool" ? context.types().boolean() : nullptr;
}

const Type* inferred_type(Context& context, const Term& value, bool is_mutable) {
  if (value.type->is(Type::Kind::Integer)) return context.types().integer();
  if (!is_mutable) return value.type;
  if (any_part(*value.type, [](const Type& part) { return part.is(Type::Kind::Nothing); })) {
    throw InputError(value.span, "this value does not say what the variable will hold", "state its type: var x: T = …");
  }
  return ir::Builder::checked(widened(context, value.type), value.span);
}

std::vector<const Variable*> resolve_parameters(Context& context, const Syntax& list, bool finite) {
  std::vector<const Variable*> parameters;
  for (const Syntax& syntax : list.items()) {
    if (syntax.domain().present()) {
      parameters.push_back(resolve_member_parameter(context, syntax));
      continue;
    }
    const Type* type = finite ? resolve_finite_type(context, syntax.type()) : resolve_type(context, syntax.type());
    Variable* parameter = context.build.variable(std::string(syntax.name()), type, syntax.word);
    parameter->observed = syntax.modifier().present();
    context.names.declare_local(syntax, parameter);
    parameters.push_back(parameter);
  }
  return parameters;
}

}  // namespace vervet::vet
