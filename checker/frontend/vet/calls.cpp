// Calls: of a def, of a record's name, and of the built-in functions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/vet/lowering.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

const Node* lower_record(Context& context, const Syntax& call, const Type* record) {
  if (!record->is(Type::Kind::Record))
    throw InputError(call.word, fmt::format("'{}' is not a record or a function", call.name()));
  Nodes fields(record->parts.size());
  std::vector<size_t> written_order;
  for (const Syntax& given : call.children) {
    if (!given.is(Syntax::Kind::Labelled))
      throw InputError(given.span, "a record's fields are given by name", "write field: value");
    const auto field = static_cast<size_t>(std::ranges::find(record->names, given.name()) - record->names.begin());
    if (field == fields.size()) {
      throw InputError(given.word, fmt::format("{} has no field '{}'", record->name, given.name()),
                       suggest(given.name(), record->names));
    }
    if (fields[field] != nullptr)
      throw InputError(given.word, fmt::format("the field '{}' is given twice", given.name()));
    fields[field] = lower_as(context, given[0], record->parts[field]);
    written_order.push_back(field);
  }
  for (size_t field = 0; field < fields.size(); ++field) {
    if (fields[field] != nullptr) continue;
    if (needs_a_choice(*record->parts[field])) {
      throw InputError(call.span, fmt::format("the field '{}' must be given: a symmetric type has no first value",
                                              record->names[field]));
    }
    fields[field] = context.build.zero(record->parts[field], call.span);
  }
  ir::Builder& build = context.build;
  if (std::ranges::is_sorted(written_order) || std::ranges::none_of(fields, &Node::has_effects))
    return build.make(Op::Make, record, call.span, std::move(fields));
  // A call evaluates the fields in the order in which they are written.
  std::vector<const Variable*> parameters;
  Nodes arguments;
  for (const size_t field : written_order) {
    parameters.push_back(build.variable(record->names[field], record->parts[field], call.span));
    arguments.push_back(std::exchange(fields[field], build.read(parameters.back(), call.span)));
  }
  return build.call(build.returning(record->name, build.make(Op::Make, record, call.span, fields), parameters),
                    call.span, arguments);
}

const Node* lower_def_call(Context& context, const Syntax& call, const ir::Function* function, bool needs_value) {
  if (needs_value && function->result == nullptr) {
    throw InputError(call.span, fmt::format("'{}' has no result", function->name));
  }
  if (function->has_effects() && !context.may.must_not_assign.empty()) {
    throw InputError(call.span, fmt::format("'{}' assigns state, so it cannot be used in {}", function->name,
                                            context.may.must_not_assign));
  }
  expect_arguments(call, function->parameters.size());
  Nodes arguments;
  for (const Variable* parameter : function->parameters) {
    arguments.push_back(lower_as(context, call[arguments.size()], parameter->type));
  }
  return context.build.call(function, call.span, std::move(arguments));
}

const Node* lower_extreme(Context& context, const Syntax& call) {
  std::vector<const Syntax*> all;
  for (const Syntax& argument : call.children) all.push_back(&argument);
  const Node* extreme = nullptr;
  for (const Node* given : lower_alike(context, all)) {
    const Node* value = coerce(context, given, given->type->required());
    if (!value->type->is(Type::Kind::Integer) && !value->type->is(Type::Kind::Enum))
      fail_type(*value, "an integer or an enum");
    if (extreme != nullptr && !convertible(*value->type, *extreme->type)) fail_type(*value, to_string(*extreme->type));
    const Op op = call.name() == "min" ? Op::Minimum : Op::Maximum;
    extreme = extreme == nullptr
                  ? value
                  : context.build.with_operator(call.word, context.build.arithmetic(op, call.span, extreme, value));
  }
  return extreme;
}

const Node* lower_unary_builtin(Context& context, const Syntax& call, Expected expected) {
  ir::Builder& build = context.build;
  expect_arguments(call, 1);
  if (call.name() == "abs")
    return build.make(Op::Abs, context.types().integer(), call.span, {lower_integer(context, call[0])});
  if (call.name() == "len") {
    const Node* whole = lower_required(context, call[0]);
    if (whole->type->element == nullptr) fail_type(*whole, "a list, a set or an array");
    return build.make(Op::Length, context.types().integer(), call.span, {whole});
  }
  if (!context.may.old) throw InputError(call.word, "'old' is only for a step property or an 'after' block");
  const Node* value = lower(context, call[0], expected);
  if (value->has_effects) throw InputError(value->span, "this assigns state, so it cannot be used in 'old'");
  return build.make(Op::Old, value->type, call.span, {value});
}

}  // namespace

void expect_arguments(const Syntax& call, size_t count) {
  if (call.children.size() == count) return;
  throw InputError(call.span, fmt::format("'{}' takes {}, and is given {}", call.name(), counted(count, "argument"),
                                          call.children.size()));
}

void fail_action_as_value(const Context& context, const Syntax& syntax) {
  const std::string_view question = context.may.taken ? "taken" : "enabled";
  throw InputError(syntax.word,
                   fmt::format("'{}' is an action, and {}", syntax.name(),
                               syntax.is(Syntax::Kind::Call) ? "cannot be called" : "not a value"),
                   context.may.enabled             ? fmt::format("write {}({})", question, syntax.span.quote())
                   : syntax.is(Syntax::Kind::Call) ? "move what is shared into a def"
                                                   : "");
}

const Node* lower_call(Context& context, const Syntax& syntax, Expected expected, bool needs_value) {
  const std::string_view name = syntax.name();
  if (const auto* function = context.names.find<ir::Function>(name))
    return lower_def_call(context, syntax, function, needs_value);
  if (const auto* type = context.names.find<Type>(name)) return lower_record(context, syntax, type);
  if (name == "abs" || name == "len" || name == "old") return lower_unary_builtin(context, syntax, expected);
  if (name == "taken" || name == "enabled") return lower_taken_or_enabled(context, syntax);
  if ((name == "min" || name == "max") && syntax.children.size() > 1) return lower_extreme(context, syntax);
  const std::vector<std::string> reductions{"all", "any", "count", "sum", "min", "max"};
  if (std::ranges::count(reductions, name) > 0) return lower_reduction(context, syntax, expected);

  if (context.may.function != nullptr && context.may.function->name == name && !context.actions.contains(name)) {
    throw InputError(syntax.word, fmt::format("'{}' calls itself, and there is no recursion", name), "use a loop");
  }
  if (is_temporal_operator(name)) {
    throw InputError(
        syntax.word, fmt::format("'{}' is only for an ltl or ctl property, outside any value", name),
        name == "always" && context.may.enabled && !context.may.taken ? "an invariant needs no 'always'" : "");
  }
  if (context.actions.contains(name)) fail_action_as_value(context, syntax);
  std::vector<std::string> builtins = reductions;
  builtins.insert(builtins.end(),
                  {"abs", "len", "old", "taken", "enabled", "always", "eventually", "until", "unless", "leads_to"});
  context.names.fail_unknown(syntax.word, "function", std::move(builtins));
}

}  // namespace vervet::vet
