// The rules for statements.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/syntax/parser.hpp"

namespace vervet::vet::parsing {

void Parser::block(Role role, bool returns_value) {
  const TokenCursor::Nesting nesting(in_);
  if (in_.at("=")) in_.fail("'{'", "write == to compare");
  const Start start = here();
  in_.expect("{");
  while (!in_.accept("}")) {
    refuse_if_unclosed(start.first);
    if (!in_.accept(";")) statement(returns_value);
  }
  finish(start, Statement::Block, role);
}

void Parser::refuse_if_unclosed(const Span& brace) const {
  const bool starts_declaration = at_declaration() && !in_.at("var") && !in_.at("assume") &&
                                  in_.peek(1).kind == Token::Kind::Word && !at_bare_action();
  if (in_.at_end() || starts_declaration)
    in_.fail("'}'", fmt::format("the '{{' on line {} is still open", brace.location().line));
}

/// In a scenario, a name that stands alone is an action, whatever else that word may mean.
bool Parser::at_bare_action() const {
  return kind_ == Declaration::Scenario &&
         (in_.at(";", 1) || in_.at("}", 1) || starts_line(in_.peek().span, in_.peek(1).span));
}

/// Takes a word that is not reserved, if the statement that it starts cannot be an assignment or a call.
/// `await (c)` can be a call, so it is left for the second pass, which knows whether there is such a def.
bool Parser::accept_statement(std::string_view keyword) {
  if (!in_.at(keyword) || in_.at(".", 1) || at_assignment(1) || at_bare_action()) return false;
  if (in_.at("[", 1)) {
    const size_t end = after_postfix(0);
    if (at_assignment(end) || in_.at(")", end - 1)) return false;
  } else if (in_.at("(", 1)) {
    const size_t end = after_brackets(1);
    if (!operator_level(end) && !in_.at(".", end) && !in_.at("[", end) && !in_.at("{", end)) return false;
  }
  in_.take();
  return true;
}

bool Parser::at_assignment(size_t ahead) const {
  return std::ranges::any_of(words("=", "+=", "-=", "|=", "&="), [&](auto sign) { return in_.at(sign, ahead); });
}

void Parser::statement(bool returns_value) {
  const Start start = here();
  if (at_name() && in_.at(":", 1)) {
    in_.take();
    in_.take();
    finish(start, Statement::Label, Role::Item);
  } else if (in_.at("@")) {
    annotation(Statement::Annotation, Role::Item);
    if (in_.at("}") || in_.at(";")) in_.fail("a statement", "an annotation stands before what it is about");
    if (at_name() && in_.at(":", 1)) in_.fail("a statement", "put the label before the annotation");
  } else if (in_.at("let") || in_.at("var")) {
    const bool is_mutable = in_.take().text() == "var";
    const Span word = name();
    type_and_value(is_mutable);
    finish(start, is_mutable ? Statement::Var : Statement::Let, Role::Item, word);
  } else if (in_.at("if")) {
    conditional(returns_value);
  } else if (in_.at("break")) {
    leaf(Statement::Break, Role::Item);
  } else if (in_.accept("for")) {
    const Span word = name_in_domain();
    block(Role::Body, returns_value);
    finish(start, Statement::For, Role::Item, word);
  } else if (in_.accept("while")) {
    expression(Role::Condition);
    block(Role::Body, returns_value);
    finish(start, Statement::While, Role::Item);
  } else if (in_.accept("return")) {
    const bool ends = in_.at("}") || in_.at(";") || in_.at(",") || at_arm(0);
    if (!ends && (returns_value || in_.peek().span.location().line == start.first.location().line))
      expression(Role::Value);
    finish(start, Statement::Return, Role::Item);
  } else if (in_.accept("assert")) {
    expression(Role::Condition);
    if (!at_arm(1) && in_.accept(",")) string(Role::Message);
    finish(start, Statement::Assert, Role::Item);
  } else if (accept_statement("await") || accept_statement("assume")) {
    expression(Role::Condition);
    finish(start, start.first.text() == "await" ? Statement::Await : Statement::Assume, Role::Item);
  } else if (accept_statement("choose")) {
    const Span word = name_in_domain();
    filter_of_choice();
    finish(start, Statement::Choose, Role::Item, word);
  } else if (accept_statement("either")) {
    block(Role::Item, returns_value);
    if (!in_.at("or")) in_.fail("'or'", "write either { … } or { … }");
    while (in_.accept("or")) block(Role::Item, returns_value);
    finish(start, Statement::Either, Role::Item);
  } else if (accept_statement("loop")) {
    block(Role::Body, returns_value);
    finish(start, Statement::Loop, Role::Item);
  } else if (accept_statement("match")) {
    subject_and_arms([&] { arm_body(returns_value); });
    finish(start, Statement::Match, Role::Item);
  } else {
    assignment_or_call();
  }
}

/// An `if` whose condition is followed by a block is the next statement.
void Parser::filter_of_choice() {
  const size_t position = in_.position();
  if (!in_.accept("if")) return;
  expression(Role::Condition);
  if (!in_.at("{")) return;
  stack_.pop_back();
  in_.rewind(position);
}

void Parser::arm_body(bool returns_value) {
  if (in_.at("{")) {
    block(Role::Body, returns_value);
    return;
  }
  const Start start = here();
  do {
    statement(returns_value);
  } while (stack_.back().is(Statement::Label) || stack_.back().is(Statement::Annotation));
  finish(start, Statement::Block, Role::Body);
}

/// A chain of `else if` is read in a loop, because it is long where it is not deep.
void Parser::conditional(bool returns_value) {
  std::vector<Start> arms;
  bool has_else = false;
  do {
    arms.push_back(here());
    in_.take();
    expression(Role::Condition);
    block(Role::Body, returns_value);
    has_else = !at_arm(0) && in_.accept("else");
  } while (has_else && in_.at("if"));
  if (has_else) block(Role::Otherwise, returns_value);
  for (; !arms.empty(); arms.pop_back())
    finish(arms.back(), Statement::If, arms.size() > 1 ? Role::Otherwise : Role::Item);
}

void Parser::assignment_or_call() {
  const Start start = here();
  if (!at_name()) in_.fail("a statement");
  postfix(Role::Base);
  if (at_assignment(0)) {
    const Span sign = in_.take().span;
    expression(Role::Value);
    finish(start, Statement::Assign, Role::Item, sign);
    return;
  }
  Syntax& call = stack_.back();
  const bool names_action = kind_ == Declaration::Scenario && !call.is(Expression::Index);
  if (!call.is(Expression::Call) && !call.is(Expression::Method) && !names_action)
    in_.fail("'='", advice_on_statement(call));
  call.role = Role::Value;
  finish(start, Statement::Call, Role::Item);
}

std::string Parser::advice_on_statement(const Syntax& start) const {
  if (start.is(Expression::Name, "elif")) return "write 'else if'";
  if (start.is(Expression::Name, "continue")) return "there is no 'continue'; put the rest of the loop in an 'if'";
  const bool is_shorthand = in_.at("=", 1) || (in_.at("+") && in_.at("+", 1)) || (in_.at("-") && in_.at("-", 1));
  return is_shorthand ? "the assignments are =, +=, -=, |= and &=" : "a statement is an assignment or a call";
}

}  // namespace vervet::vet::parsing
