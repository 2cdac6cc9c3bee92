#include "frontend/murphi/expression_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::murphi {
namespace {

constexpr auto symbols = std::to_array<std::string_view>(
    {";", "==>", ":=", "==", "!=", "<=", ">=", "<<", ">>", "->", "..", "&&", "||", "(", ")", "[", "]",
     "{", "}",   ",",  ":",  ".",  "=",  "<",  ">",  "+",  "-",  "*",  "/",  "%",  "|", "&", "!", "^",
     "~", "?",   "≔",  "⇒",  "→",  "∧",  "∨",  "¬",  "≤",  "≥",  "≠",  "∀",  "∃",  "×", "÷", "∕", "−"});
constexpr auto quotes = std::to_array<std::string_view>({"\"", "\"", "“", "”"});
constexpr Lexicon lexicon{"--", "", symbols, quotes, true, true};

constexpr auto reserved = std::to_array<std::string_view>(
    {"alias",     "array",       "assert",      "begin",        "by",        "case",      "clear",      "const",
     "do",        "else",        "elsif",       "end",          "endalias",  "endchoose", "endexists",  "endfor",
     "endforall", "endfunction", "endif",       "endprocedure", "endrecord", "endrule",   "endruleset", "endstartstate",
     "endswitch", "endwhile",    "enum",        "error",        "exists",    "for",       "forall",     "function",
     "if",        "invariant",   "isundefined", "of",           "procedure", "put",       "record",     "return",
     "rule",      "ruleset",     "scalarset",   "startstate",   "switch",    "then",      "to",         "type",
     "undefine",  "var",         "while"});

enum Level : uint8_t {
  Implication,
  Disjunction,
  Conjunction,
  Bar,
  Caret,
  Ampersand,
  Negation,
  Relation,
  Shift,
  Sum,
  Product,
  Sign
};

struct Operator {
  std::string_view spelling;
  Level level;
  /// The usual spelling, if this is another way to write an operator.
  std::string_view usual = spelling;
};

constexpr auto infix_operators = std::to_array<Operator>({{"->", Implication},
                                                          {"→", Implication, "->"},
                                                          {"||", Disjunction},
                                                          {"∨", Disjunction, "||"},
                                                          {"&&", Conjunction},
                                                          {"∧", Conjunction, "&&"},
                                                          {"|", Bar},
                                                          {"^", Caret},
                                                          {"&", Ampersand},
                                                          {"=", Relation},
                                                          {"==", Relation, "="},
                                                          {"!=", Relation},
                                                          {"≠", Relation, "!="},
                                                          {"<", Relation},
                                                          {"<=", Relation},
                                                          {"≤", Relation, "<="},
                                                          {">", Relation},
                                                          {">=", Relation},
                                                          {"≥", Relation, ">="},
                                                          {"<<", Shift},
                                                          {">>", Shift},
                                                          {"+", Sum},
                                                          {"-", Sum},
                                                          {"−", Sum, "-"},
                                                          {"*", Product},
                                                          {"×", Product, "*"},
                                                          {"/", Product},
                                                          {"÷", Product, "/"},
                                                          {"∕", Product, "/"},
                                                          {"%", Product}});
constexpr auto prefix_operators = std::to_array<Operator>(
    {{"!", Negation}, {"¬", Negation, "!"}, {"-", Sign}, {"−", Sign, "-"}, {"+", Sign}, {"~", Sign}});

const Operator* find_operator(std::span<const Operator> table, const Token& token) {
  if (token.kind != Token::Kind::Symbol) return nullptr;
  const auto found = std::ranges::find(table, token.text(), &Operator::spelling);
  return found != table.end() ? &*found : nullptr;
}

}  // namespace

ExpressionParser::ExpressionParser(const SourceFile& file, ErrorLog& errors)
    : in({&file, 0, static_cast<uint32_t>(file.text().size())}, lexicon, errors, ir::limits::nesting) {}

Syntax ExpressionParser::finish(Form form, Span first, Parts parts, Span word) {
  unsigned height = 0;
  for (const Syntax& part : parts) height = std::max(height, part.height + 1);
  // Each arm ends up nested in the one before it.
  if (form == Form::If || form == Form::Switch)
    height += static_cast<unsigned>(std::min(parts.size() / 2, most_nested_arms));
  // So does each quantifier and alias.
  if (form == Form::Forall || form == Form::Exists || form == Form::For || form == Form::Alias || form == Form::Ruleset)
    height += static_cast<unsigned>(parts[0].parts.size());
  if (word.file == nullptr) word = first;
  if (height > ir::limits::chain)
    throw InputError(word, "this chain is longer than the limit of " + with_commas(ir::limits::chain));
  return {.form = form, .span = in.since(first), .word = word, .parts = std::move(parts), .height = height};
}

bool ExpressionParser::at_name(size_t ahead) const {
  return in.peek(ahead).kind == Token::Kind::Word &&
         std::ranges::none_of(reserved, [&](std::string_view word) { return in.at(word, ahead); });
}

bool ExpressionParser::at_infix(size_t ahead) const {
  return find_operator(infix_operators, in.peek(ahead)) != nullptr;
}

bool ExpressionParser::accept_built_in(std::string_view word) {
  return in.at(word) && in.at("(", 1) && !routines_.contains(in.peek().text()) && in.accept(word) && in.accept("(");
}

void ExpressionParser::skip_semicolons() {
  while (in.at(";")) in.take();
}

void ExpressionParser::expect_do() {
  if (!in.accept(":")) in.expect("do");
}

void ExpressionParser::expect_end(std::string_view construct, const Span& opened_at) {
  if (in.accept("end") || in.accept(fmt::format("end{}", construct))) return;
  in.fail("'end'", fmt::format("the '{}' on line {} is still open", construct, opened_at.location().line));
}

Span ExpressionParser::name() {
  if (at_name()) return in.take().span;
  in.fail("a name", in.peek().kind == Token::Kind::Word ? "this word is reserved" : "");
}

int64_t ExpressionParser::number() {
  const Token& token = in.take();
  const int64_t value = number_value(token);
  const bool could_be_octal = token.text()[0] == '0' && token.text().find_first_not_of("01234567") == std::string::npos;
  if (could_be_octal && value > 7) {
    throw InputError(token.span, fmt::format("'{}' is octal to Rumur, and decimal to CMurphi", token.span.quote()),
                     "write it in decimal, with no leading zero");
  }
  return value;
}

Syntax ExpressionParser::expressions() {
  const Span first = in.peek().span;
  Parts all = parts_of(expression());
  while (in.accept(",") && !in.at(")") && !in.at(":")) all.push_back(expression());
  return finish(Form::List, first, std::move(all));
}

Syntax ExpressionParser::expression() {
  const TokenCursor::Nesting nesting(in);
  const Span first = in.peek().span;
  Syntax condition = infix(Implication);
  if (!in.accept("?")) return condition;
  const Span mark = in.previous().span;
  Parts parts = parts_of(std::move(condition), expression());
  in.expect(":");
  parts.push_back(expression());
  return finish(Form::Ternary, first, std::move(parts), mark);
}

/// Precedence climbing, over the operators of this level and tighter ones.
Syntax ExpressionParser::infix(int level) {
  const Span first = in.peek().span;
  Syntax left = operand();
  while (const Operator* op = find_operator(infix_operators, in.peek())) {
    if (op->level < level) break;
    const TokenCursor::Nesting nesting(in);
    const Span word = in.take().span;
    Parts operands = parts_of(std::move(left), infix(op->level == Implication ? Implication : op->level + 1));
    while (op->level <= Ampersand && in.accept(op->spelling)) operands.push_back(infix(op->level + 1));
    left = finish(Form::Infix, first, std::move(operands), word);
    left.text = op->usual;
    const Operator* next = find_operator(infix_operators, in.peek());
    if (op->level == Relation && next != nullptr && next->level == Relation)
      throw InputError(in.peek().span, "comparisons cannot be chained", "join them with '&', or add parentheses");
  }
  return left;
}

Syntax ExpressionParser::operand() {
  const Operator* op = find_operator(prefix_operators, in.peek());
  if (op == nullptr) return primary();
  const TokenCursor::Nesting nesting(in);
  const Span first = in.take().span;
  Syntax result = finish(Form::Prefix, first, parts_of(op->level == Sign ? operand() : infix(op->level)));
  result.text = op->usual;
  return result;
}

Syntax ExpressionParser::primary() {
  const Span first = in.peek().span;
  if (in.peek().kind == Token::Kind::Number)
    return {.form = Form::Number, .span = first, .word = first, .number = number()};
  if (in.accept("(")) {
    Syntax inner = expression();
    in.expect(")");
    return inner;
  }
  if (in.at("forall") || in.at("∀")) return quantified(Form::Forall, "forall");
  if (in.at("exists") || in.at("∃")) return quantified(Form::Exists, "exists");
  if (accept_built_in("multisetcount")) return over_multiset(Form::Count, first);
  Form form = Form::Call;
  Parts arguments;
  if (accept_built_in("isundefined")) {
    form = Form::Undefined;
    arguments.push_back(expression());
  } else if (accept_built_in("ismember")) {
    form = Form::Member;
    arguments.push_back(expression());
    in.expect(",");
    arguments.push_back(type());
  } else {
    if (!at_name()) in.fail("an expression");
    if (!in.at("(", 1)) return designator();
    in.rewind(in.position() + 2);
    if (!in.at(")")) arguments = expressions().parts;
  }
  in.expect(")");
  return finish(form, first, std::move(arguments));
}

Syntax ExpressionParser::designator() {
  const Span first = name();
  for (Syntax whole = finish(Form::Name, first);;) {
    if (in.accept(".")) {
      const Span field = name();
      whole = finish(Form::Field, first, parts_of(std::move(whole)), field);
    } else if (in.accept("[")) {
      Parts parts = parts_of(std::move(whole), expression());
      in.expect("]");
      whole = finish(Form::Index, first, std::move(parts));
    } else {
      return whole;
    }
  }
}

Syntax ExpressionParser::quantified(Form form, std::string_view keyword) {
  const Span first = in.take().span;
  Parts parts = parts_of(quantifiers());
  parts.push_back(expression());
  expect_end(keyword, first);
  return finish(form, first, std::move(parts));
}

/// Reads a list of quantifiers, and the `do` that ends it.
Syntax ExpressionParser::quantifiers() {
  const Span first = in.peek().span;
  Parts all;
  do {
    const Span variable = name();
    Parts domain;
    if (accept_assignment()) {
      domain.push_back(expression());
      in.expect("to");
      domain.push_back(expression());
      domain.push_back(in.accept("by") ? expression() : Syntax{});
    } else {
      in.expect(":");
      domain.push_back(type());
    }
    all.push_back(finish(Form::Quantifier, variable, std::move(domain)));
  } while (in.accept(";") && !in.at("do"));
  Syntax list = finish(Form::List, first, std::move(all));
  expect_do();
  return list;
}

Syntax ExpressionParser::slot() {
  const Span variable = name();
  in.expect(":");
  return finish(Form::Slot, variable, parts_of(designator()));
}

Syntax ExpressionParser::over_multiset(Form form, Span first) {
  const TokenCursor::Nesting nesting(in);
  Parts parts = parts_of(slot());
  if (!in.accept(";")) in.expect(",");
  parts.push_back(expression());
  in.expect(")");
  return finish(form, first, std::move(parts));
}

Syntax ExpressionParser::names() {
  const Span first = in.peek().span;
  Parts all;
  do all.push_back(finish(Form::Name, name()));
  while (in.accept(",") && !in.at(":"));
  in.expect(":");
  return finish(Form::List, first, std::move(all));
}

Syntax ExpressionParser::typed_names(Form form) {
  const Span first = in.peek().span;
  Parts parts = parts_of(names());
  parts.push_back(type());
  return finish(form, first, std::move(parts));
}

Syntax ExpressionParser::members(Form form, Span first) {
  in.take();
  in.expect("{");
  Parts all;
  do all.push_back(form == Form::Enum ? finish(Form::Name, name()) : type());
  while (in.accept(",") && !in.at("}"));
  in.expect("}");
  return finish(form, first, std::move(all));
}

Syntax ExpressionParser::type() {
  const TokenCursor::Nesting nesting(in);
  const Span first = in.peek().span;
  if (in.at("enum")) return members(Form::Enum, first);
  if (in.at("union") && in.at("{", 1)) return members(Form::Union, first);
  Parts parts;
  if (accept_built_in("scalarset")) {
    parts.push_back(expression());
    in.expect(")");
    return finish(Form::Scalarset, first, std::move(parts));
  }
  if (in.accept("record")) {
    for (skip_semicolons(); at_name(); skip_semicolons()) parts.push_back(typed_names(Form::Var));
    expect_end("record", first);
    return finish(Form::Record, first, std::move(parts));
  }
  if (const bool is_array = in.at("array"); is_array || (in.at("multiset") && in.at("[", 1))) {
    in.take();
    in.expect("[");
    parts.push_back(is_array ? type() : expression());
    in.expect("]");
    in.expect("of");
    parts.push_back(type());
    return finish(is_array ? Form::Array : Form::Multiset, first, std::move(parts));
  }
  if (in.at("real") && in.at("(", 1))
    throw InputError(first, "real numbers are not supported", "scale them to a range");
  if (at_name() && !at_infix(1) && !in.at("..", 1) && !in.at("?", 1) &&
      !(in.at("(", 1) && routines_.contains(first.text())))
    return finish(Form::Name, name());
  if (in.at(";") || in.at_end()) in.fail("a type");
  parts.push_back(expression());
  in.expect("..");
  parts.push_back(expression());
  return finish(Form::Range, first, std::move(parts));
}

}  // namespace vervet::murphi
