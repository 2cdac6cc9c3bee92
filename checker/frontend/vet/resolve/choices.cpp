#include "frontend/vet/resolve/choices.hpp"

#include <fmt/core.h>

#include <utility>

#include "frontend/vet/resolve/payloads.hpp"

namespace vervet::vet {
namespace {

/// The names that a statement's condition binds are known for the rest of its block.
const Term* followed_by(Context& context, const Term* statement, Terms lets) {
  if (lets.empty()) return statement;
  lets.insert(lets.begin(), statement);
  return context.statement(Op::Block, statement->span, std::move(lets));
}

}  // namespace

void require_may_wait(const Context& context, const Span& span, std::string_view what) {
  const Permissions& may = context.may;
  const std::string_view place = !may.must_not_assign.empty() ? may.must_not_assign : may.must_not_wait;
  if (place.empty()) return;
  throw InputError(span, fmt::format("{} cannot be used in {}", what, place),
                   place == "'init'" ? "for several initial states, give 'init' parameters and a 'when'"
                                     : "only the body of an action or a process can wait or choose");
}

const Term* resolve_await(Context& context, const Syntax& statement, const Syntax& condition) {
  require_may_wait(context, statement.word, "'await'");
  const auto [test, lets] = resolve_binding_condition(context, condition);
  const Terms branches{test, context.statement(Op::Block, {}), context.statement(Op::Discard, {})};
  return followed_by(context, context.statement(Op::If, statement.span, branches), lets);
}

const Term* resolve_choose(Context& context, const Syntax& syntax) {
  require_may_wait(context, syntax.span, "'choose'");
  Terms operands{resolve_loop(context, syntax, true)};
  const auto [filter, lets] =
      syntax.condition().present() ? resolve_binding_head(context, syntax.condition()) : Condition{};
  if (filter != nullptr) operands.push_back(filter);
  const Term* choice = context.add({.kind = Term::Kind::Choice, .span = syntax.span, .operands = std::move(operands)});
  return followed_by(context, choice, lets);
}

const Term* resolve_either(Context& context, const Syntax& syntax) {
  require_may_wait(context, syntax.word, "'either'");
  Terms branches;
  for (const Syntax& block : syntax.items()) branches.push_back(resolve_block(context, block));
  const Type* numbers = context.types().range({1, std::ssize(branches)});
  const Variable* number = context.build.variable("either", numbers, syntax.word);
  const Term* chain = branches.back();
  for (size_t i = branches.size() - 1; i > 0; --i) {
    const Term* is_this_one = context.operation(Op::Equal, context.types().boolean(), {},
                                                {context.read(number, {}), context.integer(static_cast<int64_t>(i))});
    chain = context.statement(Op::If, {}, {is_this_one, branches[i - 1], chain});
  }
  const Term* pick = context.operation(Op::Pick, numbers, syntax.word, {});
  return context.statement(
      Op::Block, syntax.span,
      {context.add({.op = Op::Let, .span = syntax.word, .operands = {pick}, .variable = number}),
       context.add({.op = Op::Chosen, .span = syntax.word, .operands = {context.read(number, {})}, .text = "either"}),
       chain});
}

const Variable* resolve_member_parameter(Context& context, const Syntax& syntax) {
  if (!context.may.member_parameters) {
    throw InputError(syntax.span, "only an action's parameter can range over a collection",
                     fmt::format("give it a type, as in '{}: TYPE'", syntax.name()));
  }
  const std::string_view outer = std::exchange(context.may.must_not_assign, "the domain of a parameter");
  const Term* loop = resolve_loop(context, syntax, true);
  context.may.must_not_assign = outer;
  context.program.domains[loop->variable] = loop;
  return loop->variable;
}

}  // namespace vervet::vet
