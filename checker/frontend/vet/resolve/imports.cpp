#include "frontend/vet/resolve/imports.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::vet {
namespace {

bool is_fixed_place(const Node& node) {
  if (node.op == Op::Read) return node.variable->storage == Variable::Storage::State;
  if (node.op == Op::Field) return is_fixed_place(node[0]);
  if (node.op != Op::Index || !node[0].type->is(Type::Kind::Array) || !node[1].is_literal()) return false;
  return node[0].type->index->values.contains(node[1].number) && is_fixed_place(node[0]);
}

/// Each `clock` in the text is a type of its own, because each stops at its own largest constant.
bool differ_only_in_clocks(const Type* a, const Type* b) {
  if (a == b || (a->is_clock && b->is_clock)) return true;
  return a->element != nullptr && a->kind == b->kind && a->length == b->length && a->list_kind == b->list_kind &&
         a->index == b->index && differ_only_in_clocks(a->element, b->element);
}

bool are_same_literal(const Node& a, const Node& b) { return a.type == b.type && packed_form(a) == packed_form(b); }

/// Whether each name in a type's declaration means here what it did in another namespace.
bool means_the_same(Names& names, const Syntax& syntax, const Namespace& other) {
  if (syntax.is(Expression::Name) || syntax.is(Expression::Call)) {
    const Symbol* ours = names.find_any_global(syntax.name());
    const Names::Visit visit(names, other);
    const Symbol* theirs = names.find_any_global(syntax.name());
    if (ours != theirs) {
      if (ours == nullptr || theirs == nullptr || !ours->resolved || !theirs->resolved) return false;
      const bool is_same_type = ours->kind == Symbol::Kind::Type && ours->type == theirs->type;
      const bool is_same_constant =
          ours->literal != nullptr && theirs->literal != nullptr && are_same_literal(*ours->literal, *theirs->literal);
      if (!is_same_type && !is_same_constant) return false;
    }
  }
  return std::ranges::all_of(syntax.children, [&](const Syntax& part) { return means_the_same(names, part, other); });
}

/// The statements of one `init`, as part of a longer one.
const Term* as_part_of_start(Context& context, const Program::Action& init) {
  const Span& span = init.function->span;
  const Node& code = context.lowered(init.body);
  bool returns = false;
  for_each_node(code, [&](const Node& node) { returns |= node.op == Op::Return; });
  const Term* body = init.body;
  if (returns) {
    define(*init.function, &code);
    Terms arguments;
    for (const Variable* parameter : init.function->parameters) arguments.push_back(context.read(parameter, span));
    body = context.add({.op = Op::Call, .span = span, .operands = std::move(arguments), .function = init.function});
  }
  return context.statement(Op::If, span, {init.guard, body, context.statement(Op::Discard, init.guard->span)});
}

}  // namespace

const Replacement* Imports::replacement_here() const {
  const auto found = declarations_.replacements.find(context_.names.position());
  return found != declarations_.replacements.end() ? &found->second : nullptr;
}

const Term* Imports::replaced_constant(Expected expected) {
  const Replacement* replacement = replacement_here();
  if (replacement == nullptr) return nullptr;
  const Names::Visit visit(context_.names, *replacement->importer);
  return resolve_value(context_, replacement->syntax->value(), expected);
}

const Term* Imports::replaced_variable(const Type* type) {
  const Replacement* replacement = replacement_here();
  if (replacement == nullptr) return nullptr;
  const Names::Visit visit(context_.names, *replacement->importer);
  const std::string_view name = replacement->syntax->name();
  const Term* place = resolve_value(context_, replacement->syntax->value());
  if (!is_fixed_place(context_.lowered(place))) {
    throw InputError(place->span, fmt::format("'{}' is a variable, and this is not one", name),
                     "give a variable, one of its fields, or an array's element at a constant index");
  }
  if (differ_only_in_clocks(place->type, type)) return place;
  const std::string wanted = to_string(*type);
  const std::string found = to_string(*place->type);
  throw InputError(place->span,
                   fmt::format("'{}' has the type {}, and this has {}", name, wanted,
                               wanted == found ? "another type of that name" : "the type " + found),
                   "both must have the same type; declare it in a file that both import");
}

bool Imports::share_type(Symbol& symbol) {
  std::vector<const Symbol*>& earlier = types_[symbol.declaration];
  const auto twin = std::ranges::find_if(earlier, [&](const Symbol* other) {
    return other->resolved &&
           means_the_same(context_.names, *symbol.declaration, *declarations_.namespace_at[other->position]);
  });
  if (twin == earlier.end()) {
    earlier.push_back(&symbol);
    return false;
  }
  symbol.type = (*twin)->type;
  if (!symbol.declaration->is(Declaration::TypeAlias)) context_.names.share_members(symbol.type);
  return true;
}

void Imports::add_init(const Program::Action& init) {
  const Namespace* space = &context_.names.current_namespace();
  for (const auto& [other_space, other] : inits_) {
    if (other_space == space) fail_redeclared(init.function->span, other.function->span);
  }
  inits_.emplace_back(space, init);
  for (Variable& variable : context_.build.model().variables) {
    if (std::ranges::count(init.function->parameters, &variable) > 0) variable.name.insert(0, space->prefix);
  }
  if (inits_.size() == 1) {
    context_.program.init = init;
    return;
  }
  std::vector<const Variable*> parameters;
  Terms parts;
  for (const auto& [unused, part] : inits_) {
    parameters.insert(parameters.end(), part.function->parameters.begin(), part.function->parameters.end());
    parts.push_back(as_part_of_start(context_, part));
  }
  const Span& span = init.function->span;
  context_.program.init = {init.description, context_.build.function("init", span, std::move(parameters)),
                           context_.literal(context_.build.boolean(true, span)),
                           context_.statement(Op::Block, span, std::move(parts))};
}

void Imports::check_import(std::span<Symbol* const> symbols, const ir::LoadOptions& options) {
  const size_t position = context_.names.position();
  for (const auto& [target, replacement] : declarations_.replacements) {
    if (replacement.import == position) context_.names.use(replacement.syntax->word, *symbols[target]);
  }
  context_.may.must_not_assign = "a constant";
  for (const Replacement& late : declarations_.late_replacements) {
    if (late.import != position) continue;
    const Symbol& constant = context_.names.use(late.syntax->word, *symbols[late.target]);
    if (!constant.resolved) fail_quietly();
    const auto in_force = declarations_.replacements.find(late.target);
    const std::string name = declarations_.namespace_at[late.target]->prefix + std::string(constant.name().text());
    const bool is_overridden = options.defines.contains(name) ||
                               (in_force != declarations_.replacements.end() && in_force->second.import > position);
    const Term* value = resolve_as(context_, late.syntax->value(), constant.type);
    if (is_overridden || are_same_literal(*context_.evaluate(value), *constant.literal)) continue;
    throw InputError(late.syntax->span, fmt::format("an earlier import has read '{}', with another value", name),
                     "put this import first, or make a copy with 'as'");
  }
}

}  // namespace vervet::vet
