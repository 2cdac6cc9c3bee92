// Names, the places that they lead to, aliases and calls. An alias that can neither move nor fail is replaced by
// its place, which leaves guards as plain tests of bits.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/murphi/lowering.hpp"
#include "support/text.hpp"

namespace vervet::murphi {
namespace {

using Storage = Variable::Storage;

const Node* lower_name(Context& context, const Span& name) {
  if (context.scopes.find(name) == nullptr) {
    if (spells(name, "true") || spells(name, "false")) return context.build.boolean(spells(name, "true"), name);
    if (spells(name, "undefined"))
      throw InputError(name, "'undefined' can only be assigned, passed or returned", "test for it with 'isundefined'");
  }
  const Meaning& meaning = context.scopes.get(name, "name");
  if (const auto* node = std::get_if<const Node*>(&meaning)) {
    Node use = **node;
    use.span = name;
    return context.build.add(std::move(use));
  }
  std::string_view what = "a routine";
  if (std::holds_alternative<Slot>(meaning)) what = "a position in a multiset";
  if (std::holds_alternative<const Type*>(meaning)) what = "a type";
  throw InputError(name, fmt::format("'{}' is {}, and not a value", name.text(), what));
}

const Node* lower_field(Context& context, const Syntax& syntax, const Node* record) {
  const Type& type = *record->type;
  if (!type.is(Kind::Record)) fail_type(record, "a record");
  const int64_t field = std::ranges::find(type.names, syntax.word.text()) - type.names.begin();
  if (field == std::ssize(type.names)) {
    throw InputError(syntax.word, fmt::format("'{}' has no field '{}'", record->span.quote(), syntax.name()),
                     suggest(syntax.name(), type.names));
  }
  return context.build.make(Op::Field, type.parts[static_cast<size_t>(field)], syntax.span, {record}, field);
}

const Node* lower_index(Context& context, const Syntax& syntax, const Node* whole) {
  if (whole->type->is(Kind::Multiset)) return lower_slot(context, syntax, whole);
  if (!whole->type->is(Kind::Array)) fail_type(whole, "an array");
  const Node* index = defined(context, lower(context, syntax));
  if (!convertible(*index->type, *whole->type->index)) fail_type(index, describe(whole->type->index));
  return index->type->is(Kind::Integer) ? index : context.build.convert(index, whole->type->index);
}

/// A slot is known to hold an element only in its own multiset, and only until a statement has run.
bool may_be_vacant(const Context& context, const Slot& slot, const Node& multiset) {
  return context.block_depth != slot.block_depth || !are_same(*slot.multiset, multiset);
}

bool is_assignable(const Node& place) { return root_of(place) != nullptr && root_of(place)->storage != Storage::Fixed; }

/// Whether this value never changes, and working it out cannot fail.
bool is_invariable(const Node& value) {
  if (value.op == Op::Convert)
    return value.type->is(Kind::Union) && member_index(*value.type, value[0].type) && is_invariable(value[0]);
  return value.is_literal() || (value.op == Op::Read && value.variable->storage == Storage::Fixed);
}

bool has_fixed_address(const Node& place) {
  if (place.op == Op::Field) return has_fixed_address(place[0]);
  if (place.op != Op::Index) return place.op == Op::Read;
  const Type& whole = *place[0].type;
  // An alias checks its slot once, when it is bound, and not at each use.
  if (whole.is(Kind::Multiset) && place.number == 1) return false;
  return has_fixed_address(place[0]) && is_invariable(place[1]) &&
         (whole.is(Kind::Multiset) || whole.index->values.contains(bounds_of(place[1])));
}

const Node* bind_variable(Context& context, const Node* value, const Span& name, Storage storage, Nodes& lets) {
  const Variable* variable = context.build.variable(std::string(name.text()), value->type, name, storage);
  lets.push_back(context.build.binding(Op::Let, variable, name, {value}));
  return context.build.read(variable, value->span);
}

const Node* bind_place(Context& context, const Node* place, const Span& name, Nodes& lets) {
  if (has_fixed_address(*place)) return place;
  return is_assignable(*place) ? bind_variable(context, place, name, Storage::Reference, lets)
                               : bind_once(context, place, name, lets);
}

const Node* lower_argument(Context& context, const Syntax& syntax, const Variable& parameter) {
  if (parameter.storage != Storage::Reference) return lower_as(context, syntax, parameter.type);
  const Node* place = lower_assignable(context, syntax);
  if (place->type != parameter.type)
    fail_type(place, fmt::format("exactly {} for 'var {}'", describe(parameter.type), parameter.name));
  return place;
}

}  // namespace

const Node* lower_designator(Context& context, const Syntax& syntax) {
  if (syntax.form == Form::Name) return lower_name(context, syntax.word);
  const Node* whole = lower_designator(context, syntax[0]);
  if (syntax.form == Form::Field) return lower_field(context, syntax, whole);
  const Node* index = lower_index(context, syntax[1], whole);
  const bool checks_slot =
      whole->type->is(Kind::Multiset) && may_be_vacant(context, *slot_named_by(context, syntax[1]), *whole);
  return context.build.make(Op::Index, whole->type->element, syntax.span, {whole, index}, checks_slot ? 1 : 0);
}

const Node* lower_assignable(Context& context, const Syntax& syntax) {
  const Node* place = lower(context, syntax);
  if (syntax.is_designator() && is_assignable(*place)) return place;
  throw InputError(
      syntax.span, fmt::format("'{}' cannot be changed", syntax.span.quote()),
      root_of(*place) != nullptr ? "only variables and 'var' parameters can" : "a variable is needed here");
}

const Node* lower_call(Context& context, const Syntax& syntax) {
  const auto* routine = std::get_if<const ir::Function*>(&context.scopes.get(syntax.word, "routine"));
  if (routine == nullptr)
    throw InputError(syntax.word, fmt::format("'{}' is not a procedure or function", syntax.name()));
  const Variables& parameters = (*routine)->parameters;
  if (parameters.size() != syntax.parts.size()) {
    throw InputError(syntax.span, fmt::format("'{}' takes {}, and is given {}", syntax.name(),
                                              counted(parameters.size(), "argument"), syntax.parts.size()));
  }
  Nodes arguments;
  for (size_t i = 0; i < parameters.size(); ++i)
    arguments.push_back(lower_argument(context, syntax[i], *parameters[i]));
  return context.build.call(*routine, syntax.span, std::move(arguments));
}

const Node* bind_once(Context& context, const Node* value, const Span& name, Nodes& lets) {
  return is_invariable(*value) ? value : bind_variable(context, value, name, Storage::Fixed, lets);
}

void declare_alias(Context& context, const Syntax& binding, Nodes& lets) {
  const Syntax& target = binding[0];
  if (const Slot* slot = slot_named_by(context, target)) return context.scopes.declare(binding.word, *slot);
  const Node* value = lower(context, target);
  context.scopes.declare(binding.word, target.is_designator() ? bind_place(context, value, binding.word, lets)
                                                              : bind_once(context, value, binding.word, lets));
}

const Node* require_multiset(const Node* value) {
  if (!value->type->is(Kind::Multiset)) fail_type(value, "a multiset");
  return value;
}

Slot declare_slot(Context& context, const Span& name, const Node* multiset, Nodes& lets) {
  const Type* positions =
      context.types().range({0, static_cast<int64_t>(require_multiset(multiset)->type->length) - 1});
  const Slot slot{context.build.variable(std::string(name.text()), positions, name),
                  bind_place(context, multiset, multiset->span, lets), context.block_depth};
  context.scopes.declare(name, slot);
  return slot;
}

const Slot* slot_named_by(const Context& context, const Syntax& syntax) {
  return syntax.form == Form::Name ? std::get_if<Slot>(context.scopes.find(syntax.word)) : nullptr;
}

const Node* lower_slot(Context& context, const Syntax& syntax, const Node* multiset) {
  const Slot* slot = slot_named_by(context, syntax);
  if (slot == nullptr || slot->multiset->type != multiset->type) {
    throw InputError(syntax.span,
                     fmt::format("'{}' is not a position in '{}'", syntax.span.quote(), multiset->span.quote()),
                     "a multiset has no order, so only 'choose' and the multiset operators name its elements");
  }
  return context.build.read(slot->position, syntax.span);
}

const Node* occupied(Context& context, const Slot& slot) {
  return context.build.test(Op::Occupied, slot.position->span,
                            {slot.multiset, context.build.read(slot.position, slot.position->span)});
}

}  // namespace vervet::murphi
