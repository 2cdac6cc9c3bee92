#include "frontend/vet/resolve/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::vet {
namespace {

/// Adds an assumption to the model, and returns the statement that tests it.
const Term* new_assumption(Context& context, std::string name, const Span& where, const Term* condition) {
  std::vector<Assumption>& all = context.build.model().assumptions;
  all.push_back({std::move(name), where.location()});
  return context.add({.op = Op::Assume, .span = where, .operands = {condition}, .number = std::ssize(all) - 1});
}

const Term* unnamed_assumption(Context& context, const Syntax& condition) {
  const std::string name = fmt::format("'{}' in {}", condition.span.quote(), context.may.function->name);
  return new_assumption(context, name, condition.span, resolve_head(context, condition));
}

bool is_in_after_block(const Context& context) { return context.may.old && context.may.function != nullptr; }

}  // namespace

void resolve_named_assumption(Context& context, const Syntax& declaration) {
  context.may = {.must_not_assign = "an assumption"};
  const Term* condition = resolve_condition(context, declaration.condition());
  context.program.assumptions.push_back(
      new_assumption(context, context.names.qualified(declaration.name()), declaration.word, condition));
}

const Term* resolve_action_assumption(Context& context, const Syntax& declaration) {
  context.may.must_not_assign = "an assumption";
  return unnamed_assumption(context, declaration.assumption());
}

const Term* resolve_assume(Context& context, const Syntax& statement, const Syntax& condition) {
  if (is_in_after_block(context) || context.may.function == nullptr) {
    throw InputError(statement.word, "the statement 'assume' is only for actions, processes and what they call",
                     "to bound the states, declare it by itself, as in assume few: count <= 3");
  }
  return unnamed_assumption(context, condition);
}

void refuse_misplaced_assumption(const Context& context, const Syntax& call, const ir::Function& callee) {
  const std::string_view place = is_in_after_block(context) ? "an 'after' block" : context.may.must_not_assign;
  if (place.empty() || context.build.model().assumptions.empty() || !has_assumption(callee)) return;
  throw InputError(call.span, fmt::format("'{}' uses 'assume', so it cannot be used in {}", callee.name, place),
                   "move the 'assume' to the action");
}

}  // namespace vervet::vet
