#include "frontend/graphwalker/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ir/limits.hpp"
#include "support/scanner.hpp"

namespace vervet::graphwalker {
namespace {

using ir::Op;
using Kind = Term::Kind;

constexpr auto symbols = std::to_array<std::string_view>(
    {"===", "!==", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "**", "<", ">",
     "=",   "!",   "+",  "-",  "*",  "/",  "%",  "(",  ")",  "[",  "]",  "{",  "}",  "?",  ":",  ";",  ",", "."});
constexpr auto quotes = std::to_array<std::string_view>({"\"", "\"", "'", "'"});
constexpr Lexicon lexicon{.line_comment = "//", .symbols = symbols, .quotes = quotes};

constexpr auto other_words = std::to_array<std::string_view>(
    {"if",       "else",   "for",   "while", "do",         "switch", "function", "return",    "new",
     "delete",   "typeof", "void",  "in",    "instanceof", "this",   "null",     "undefined", "NaN",
     "Infinity", "try",    "throw", "class", "var",        "let",    "const",    "true",      "false"});
constexpr auto declarations = std::to_array<std::string_view>({"var", "let", "const"});
constexpr auto steps = std::to_array<std::string_view>({"++", "--"});
constexpr auto assigners = std::to_array<std::string_view>({"=", "+=", "-=", "*=", "%=", "++", "--"});

struct Operator {
  std::string_view symbol;
  Op op;
  int tightness;
};
constexpr auto operators = std::to_array<Operator>({{"||", Op::Or, 1},
                                                    {"&&", Op::And, 2},
                                                    {"==", Op::Equal, 3},
                                                    {"===", Op::Equal, 3},
                                                    {"!=", Op::NotEqual, 3},
                                                    {"!==", Op::NotEqual, 3},
                                                    {"<", Op::Less, 4},
                                                    {"<=", Op::LessEqual, 4},
                                                    {">", Op::Greater, 4},
                                                    {">=", Op::GreaterEqual, 4},
                                                    {"+", Op::Add, 5},
                                                    {"-", Op::Subtract, 5},
                                                    {"*", Op::Multiply, 6},
                                                    {"%", Op::Remainder, 6}});

Term number(int64_t value) { return {.number = value}; }
Term named(std::string name) { return {.kind = Kind::Name, .text = std::move(name)}; }

template <class... Terms>
Term operation(Op op, Terms... operands) {
  Term term{.kind = Kind::Operation, .op = op};
  (term.operands.push_back(std::move(operands)), ...);
  return term;
}

class Parser {
 public:
  explicit Parser(const std::string& script)
      : file_("script", script),
        tokens_({&file_, 0, static_cast<uint32_t>(file_.text().size())}, lexicon, errors_, ir::limits::nesting) {
    errors_.throw_if_failed();
  }

  std::vector<Assignment> actions() {
    for (bool declares = false; skip_separators(), !tokens_.at_end();) {
      if (tokens_.at_any(declarations)) {
        tokens_.take();
        declares = true;
      } else if (tokens_.previous().text() != ",") {
        declares = false;
      }
      if (declares && (tokens_.at(";", 1) || tokens_.at(",", 1) || tokens_.peek(1).kind == Token::Kind::End ||
                       tokens_.peek(1).kind == Token::Kind::Word)) {
        name();  // `var n` alone sets nothing
      } else if (tokens_.at_any(steps)) {
        const char sign = tokens_.take().text()[0];
        change(name(), sign, number(1));
      } else {
        assignment();
      }
      if (!tokens_.at_end() && !tokens_.at(";") && !tokens_.at(",") && !is_on_a_new_line()) refuse("';'");
    }
    return std::move(assignments_);
  }

  std::vector<Term> guard() {
    std::vector<Term> terms;
    if (!tokens_.at_end() && !tokens_.at(";")) terms.push_back(expression());
    while (tokens_.at(";")) tokens_.take();
    if (tokens_.at_any(assigners)) throw InputError("a guard cannot assign; to compare, write ==");
    if (!tokens_.at_end()) refuse("the end of the guard");
    return terms;
  }

  std::vector<std::pair<std::string, Term>> view() {
    std::vector<std::pair<std::string, Term>> parts;
    while (!tokens_.at_end()) {
      const Span first = tokens_.peek().span;
      Term term = expression();
      parts.emplace_back(tokens_.since(first).quote(), std::move(term));
      if (!tokens_.at_end() && !tokens_.accept(",")) refuse("','");
    }
    return parts;
  }

 private:
  void skip_separators() {
    while (tokens_.at(";") || tokens_.at(",")) tokens_.take();
  }

  bool is_on_a_new_line() const {
    return tokens_.peek().span.location().line > tokens_.previous().span.location().line;
  }

  /// Names the piece of JavaScript that the next token begins, where that is known.
  [[noreturn]] void refuse(std::string_view expected) const {
    const std::string_view what = tokens_.at("(") || tokens_.at("function") ? "functions"
                                  : tokens_.at("[")                         ? "arrays"
                                  : tokens_.at("{") || tokens_.at(".")      ? "objects"
                                  : tokens_.at("/") || tokens_.at("/=")     ? "divisions, which give fractions,"
                                                                            : "";
    if (!what.empty()) throw InputError(fmt::format("{} are not supported", what));
    if (tokens_.at_any(other_words)) throw InputError(fmt::format("'{}' is not supported here", tokens_.peek().text()));
    tokens_.fail(expected);
  }

  std::string name() {
    if (tokens_.peek().kind != Token::Kind::Word || tokens_.at_any(other_words)) refuse("a name");
    std::string text(tokens_.take().text());
    while (tokens_.at(".") && tokens_.peek(1).kind == Token::Kind::Word) {
      tokens_.take();
      text.append(".").append(tokens_.take().text());
    }
    return text;
  }

  void change(const std::string& target, char sign, Term amount) {
    const Op op = std::ranges::find(operators, std::string_view(&sign, 1), &Operator::symbol)->op;
    assignments_.push_back({target, operation(op, named(target), std::move(amount))});
  }

  /// Returns the variable that it assigns.
  std::string assignment() {
    const TokenCursor::Nesting nesting(tokens_);
    std::string target = name();
    if (!tokens_.at_any(assigners)) refuse("an assignment");
    const bool is_step = tokens_.at_any(steps);
    const char sign = tokens_.take().text()[0];
    if (sign != '=') {
      change(target, sign, is_step ? number(1) : expression());
    } else {
      const bool is_chain = tokens_.at("=", 1) || (tokens_.at(".", 1) && tokens_.at("=", 3));
      Term value = is_chain ? named(assignment()) : expression();
      assignments_.push_back({target, std::move(value)});
    }
    return target;
  }

  Term expression() {
    const TokenCursor::Nesting nesting(tokens_);
    Term condition = binary(1);
    if (!tokens_.accept("?")) return condition;
    Term then = expression();
    tokens_.expect(":");
    return operation(Op::Choose, std::move(condition), std::move(then), expression());
  }

  Term binary(int loosest) {
    Term left = unary();
    while (true) {
      const auto found =
          std::ranges::find_if(operators, [&](const Operator& known) { return tokens_.at(known.symbol); });
      if (found == operators.end() || found->tightness < loosest) return left;
      if (++operators_ > ir::limits::chain)
        throw InputError(fmt::format("it has more than {} operators", ir::limits::chain));
      tokens_.take();
      left = operation(found->op, std::move(left), binary(found->tightness + 1));
      left.is_strict = found->symbol.size() == 3;
    }
  }

  Term unary() {
    const TokenCursor::Nesting nesting(tokens_);
    if (tokens_.accept("!")) return operation(Op::Not, unary());
    if (tokens_.accept("+")) return operation(Op::Subtract, unary(), number(0));
    if (tokens_.accept("-")) {
      Term operand = unary();
      return operand.kind == Kind::Number ? number(-operand.number)
                                          : operation(Op::Subtract, number(0), std::move(operand));
    }
    if (tokens_.accept("(")) {
      Term inner = expression();
      if (!tokens_.accept(")")) refuse("')'");
      return inner;
    }
    if (tokens_.at("true") || tokens_.at("false")) return {Kind::Boolean, tokens_.take().text() == "true" ? 1 : 0};
    if (tokens_.peek().kind == Token::Kind::String) return string();
    return tokens_.peek().kind == Token::Kind::Number || tokens_.at(".") ? integer() : named(name());
  }

  Term string() {
    const std::string_view text = tokens_.peek().text();
    for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
      if (std::string_view("nt\\'\"").find(text[at + 1]) == std::string_view::npos) {
        throw InputError("the only escapes that are supported are \\n, \\t, \\\\ and quotes");
      }
    }
    return {.kind = Kind::String, .text = string_value(tokens_.take())};
  }

  Term integer() {
    constexpr int64_t largest_exact = int64_t{1} << 53;
    if (tokens_.at(".") || tokens_.at(".", 1)) throw InputError("fractions are not supported");
    const std::string_view text = tokens_.peek().text();
    if (text.size() > 1 && text[0] == '0' && text[1] != 'x') throw InputError("octal numbers are not supported");
    const int64_t value = number_value(tokens_.take());
    if (value > largest_exact) throw InputError("JavaScript would round a number this large");
    return number(value);
  }

  SourceFile file_;
  ErrorLog errors_;
  TokenCursor tokens_;
  std::vector<Assignment> assignments_;
  unsigned operators_ = 0;
};

}  // namespace

std::vector<Assignment> parse_actions(const std::string& script) { return Parser(script).actions(); }
std::vector<Term> parse_guard(const std::string& script) { return Parser(script).guard(); }
std::vector<std::pair<std::string, Term>> parse_view(const std::string& text) { return Parser(text).view(); }

}  // namespace vervet::graphwalker
