// The rules for types and expressions.
#include <fmt/core.h>

#include <array>

#include "frontend/vet/syntax/parser.hpp"
#include "ir/limits.hpp"

namespace vervet::vet::parsing {
namespace {

constexpr std::array<std::pair<std::string_view, Level>, 19> operators{{
    {"implies", Implies}, {"or", Or},         {"and", And},      {"==", Comparison},  {"!=", Comparison},
    {"<", Comparison},    {"<=", Comparison}, {">", Comparison}, {">=", Comparison},  {"in", Comparison},
    {"not", Comparison},  {"..", Range},      {"|", Union},      {"&", Intersection}, {"+", Sum},
    {"-", Sum},           {"*", Product},     {"/", Product},    {"%", Product},
}};

/// What people who know another language may type, and what it is called here.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> foreign_operators{
    {{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=>", "implies"}}};

}  // namespace

void Parser::type(Role role) {
  const TokenCursor::Nesting nesting(in_);
  const Start start = here();
  if ((in_.at("array") || in_.at("list")) && in_.at("[", 1)) {
    const bool is_array = in_.take().text() == "array";
    in_.take();
    type(is_array ? Role::Index : Role::Size);
    in_.expect("]");
    in_.expect("of");
    type(Role::Type);
    finish(start, is_array ? TypeForm::Array : TypeForm::List, role);
  } else if (in_.at_any(words("set", "bag", "channel")) && in_.at("[", 1) && in_.at("of", after_brackets(1))) {
    const TypeForm form = in_.at("set") ? TypeForm::SizedSet : in_.at("bag") ? TypeForm::Bag : TypeForm::Channel;
    in_.take();
    in_.take();
    type(Role::Size);
    in_.expect("]");
    in_.expect("of");
    type(Role::Type);
    finish(start, form, role);
  } else if (in_.at("of", 1) && in_.accept("set")) {
    in_.take();
    type(Role::Type);
    finish(start, TypeForm::Set, role);
  } else if (!in_.at("..", 1) && in_.accept("optional")) {
    type(Role::Type);
    finish(start, TypeForm::Optional, role);
  } else if (in_.at("(", 1) && in_.accept("symmetric")) {
    in_.take();
    expression(Role::Size);
    in_.expect(")");
    if (in_.accept("as")) name_or_call(Role::Generator);
    finish(start, TypeForm::Symmetric, role);
  } else {
    operation(Range, role);
  }
}

void Parser::expression(Role role) { operation(Implies, role); }

void Parser::nested(Level lowest, Role role) {
  const TokenCursor::Nesting nesting(in_);
  operation(lowest, role);
}

std::optional<Level> Parser::operator_level(size_t ahead) const {
  if (in_.at("not", ahead) && !in_.at("in", ahead + 1)) return std::nullopt;
  // A statement that starts with a variable or a def named `is` has no second name straight after it.
  if (in_.at("is", ahead) && at_name(ahead + 1) && !at_bare_action()) return Comparison;
  for (const auto& [text, level] : operators) {
    if (in_.at(text, ahead)) return level;
  }
  if (ahead == 0) refuse_foreign_operator();
  return std::nullopt;
}

void Parser::refuse_foreign_operator() const {
  for (const auto& [foreign, ours] : foreign_operators) {
    if (!in_.at(foreign)) continue;
    throw InputError(in_.peek().span, fmt::format("there is no operator '{}'", foreign),
                     fmt::format("write '{}'", ours));
  }
}

void Parser::operation(Level lowest, Role role) {
  const Start start = here();
  operand();
  for (auto level = operator_level(); level && *level >= lowest; level = operator_level()) {
    const Span sign = in_.take().span;
    if (sign.text() == "not") in_.take();
    const auto tighter = static_cast<Level>(*level + 1);
    const bool is_test = sign.text() == "is";
    if (is_test) {
      stack_.back().role = Role::Value;
      variant();
    } else if (*level == Implies) {
      nested(Implies, Role::Item);
    } else {
      operation(tighter, Role::Item);
    }
    while ((*level == And || *level == Or) && in_.accept(sign.text())) operation(tighter, Role::Item);
    finish(start, is_test ? Expression::Is : Expression::Binary, Role::Item, sign);
    if ((*level == Comparison || *level == Range) && operator_level() == level) {
      throw InputError(in_.peek().span, "these operators cannot be chained", "join two comparisons with 'and'");
    }
  }
  stack_.back().role = role;
}

void Parser::operand() {
  const Start start = here();
  if (in_.at("not") || in_.at("-")) {
    nested(in_.take().text() == "not" ? Not : Sign, Role::Value);
    finish(start, Expression::Unary, Role::Item);
  } else if (in_.accept("if")) {
    nested(Implies, Role::Condition);
    in_.expect("then");
    nested(Implies, Role::Value);
    in_.expect("else");
    nested(Implies, Role::Otherwise);
    finish(start, Expression::Conditional, Role::Item);
  } else {
    postfix(Role::Item);
  }
}

void Parser::postfix(Role role) {
  const Start start = here();
  primary(Role::Base);
  while (in_.at("[") || in_.at(".")) {
    if (in_.take().text() == "[") {
      nested(Implies, Role::Index);
      finish(start, Expression::Index, Role::Base, in_.expect("]").span);
    } else {
      const Span word = name();
      finish(start, arguments() ? Expression::Method : Expression::Field, Role::Base, word);
    }
  }
  stack_.back().role = role;
}

void Parser::primary(Role role) {
  const Start start = here();
  if (in_.peek().kind == Token::Kind::String) {
    string(role);
  } else if (in_.peek().kind == Token::Kind::Number) {
    Syntax& number = leaf(Expression::Number, role);
    number.number = number_value(in_.previous());
  } else if (in_.at_any(words("true", "false", "none"))) {
    leaf(Expression::Name, role);
  } else if (in_.at("[") || in_.at("{")) {
    const bool is_square = in_.take().text() == "[";
    list_until(is_square ? "]" : "}", [&] { element(false); });
    finish(start, is_square ? Expression::Brackets : Expression::Braces, role);
  } else if (at_match_value()) {
    in_.take();
    subject_and_arms([&] { expression(Role::Value); });
    finish(start, Expression::Match, role);
  } else if (in_.accept("(")) {
    nested(Implies, Role::Value);
    in_.expect(")");
    finish(start, Expression::Parenthesised, role);
  } else {
    refuse_foreign_operator();
    if (!at_name()) in_.fail("an expression");
    name_or_call(role);
  }
}

/// `if match(x) { … }` calls a def, and a variable named `match` may end a line or stand before `init { … }`.
bool Parser::at_match_value() const {
  if (!in_.at("match") || (!at_name(1) && !in_.at("(", 1))) return false;
  const size_t brace = after_postfix(at_name(1) ? 1 : 0);
  if (!in_.at("{", brace)) return false;
  return at_arm(brace + 1) || (at_name(1) && !in_.at("init", 1) && !starts_line(in_.peek().span, in_.peek(1).span));
}

bool Parser::at_arm(size_t ahead) const {
  return (at_name(ahead) || in_.at("else", ahead)) && in_.at("=>", at_name(ahead) ? after_postfix(ahead) : ahead + 1);
}

void Parser::subject_and_arms(const std::function<void()>& right_side) {
  const TokenCursor::Nesting nesting(in_);
  expression(Role::Value);
  const Span brace = in_.expect("{").span;
  while (!in_.accept("}")) {
    refuse_if_unclosed(brace);
    const Start start = here();
    if (!at_name() && !in_.at("else")) in_.fail("a member of an enum, or 'else'");
    if (!in_.accept("else")) variant();
    if (!in_.accept("=>")) in_.fail("'=>'", "an arm is written MEMBER => …, and several statements need braces");
    right_side();
    finish(start, Part::Arm, Role::Item);
    if (!in_.accept(",")) in_.accept(";");
  }
}

void Parser::variant() {
  const Start start = here();
  if (in_.at(".", 1)) {
    named_leaf(Expression::Name, Role::Base);
    while (in_.accept(".") && in_.at(".", 1)) finish(start, Expression::Field, Role::Base, name());
  }
  const Span word = name();
  if (in_.accept("(")) list_until(")", [&] { binder(); });
  finish(start, Part::Variant, Role::Pattern, word);
}

void Parser::binder() {
  if (!at_name() || in_.at(":", 1) || in_.at("(", 1))
    in_.fail("a new name or '_'", "fields are bound by position; test their values in a condition");
  leaf(Part::Binder, Role::Item);
}

void Parser::string(Role role) {
  if (in_.peek().kind != Token::Kind::String) in_.fail("a string in double quotes");
  Syntax& node = leaf(Expression::String, role);
  node.text = string_value(in_.previous());
}

void Parser::name_or_call(Role role) {
  const Start start = here();
  name();
  finish(start, arguments() ? Expression::Call : Expression::Name, role);
}

/// Returns whether there was a list of arguments.
bool Parser::arguments() {
  if (!in_.accept("(")) return false;
  list_until(")", [&] { element(true); });
  return true;
}

void Parser::element(bool may_have_label) {
  const Start start = here();
  if (may_have_label && at_name() && in_.at(":", 1)) {
    in_.take();
    in_.take();
    nested(Implies, Role::Value);
    finish(start, Expression::Labelled, Role::Item);
    return;
  }
  nested(Implies, Role::Item);
  if (!in_.at("for")) return;
  stack_.back().role = Role::Value;
  while (in_.at("for") || in_.at("if")) {
    if (stack_.size() - start.stack_size > ir::limits::nesting)
      in_.fail("the end of the comprehension", "it has too many clauses");
    if (in_.take().text() == "if") {
      nested(Implies, Role::Item);
    } else {
      const Start clause = here();
      finish(clause, Part::Clause, Role::Item, name_in_domain());
    }
  }
  finish(start, Expression::Comprehension, Role::Item);
}

/// Reads `NAME in DOMAIN`, and returns the name.
Span Parser::name_in_domain() {
  const Span word = name();
  in_.expect("in");
  nested(Range, Role::Domain);
  return word;
}

}  // namespace vervet::vet::parsing
