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
    {"===", "!==", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "**", "..", "|", "<",
     ">",   "=",   "!",  "+",  "-",  "*",  "/",  "%",  "(",  ")",  "[",  "]",  "{",  "}",  "?",  ":",  ";",  ",", "."});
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
  int precedence;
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

template <class... Terms>
Term operation(Op op, Terms... operands) {
  Term term{.kind = Kind::Operation, .op = op};
  (term.operands.push_back(std::move(operands)), ...);
  return term;
}

class Parser {
 public:
  Parser(const std::string& text, const Span& origin)
      : origin_(origin),
        file_("script", text),
        tokens_({&file_, 0, static_cast<uint32_t>(file_.text().size())}, lexicon, errors_, ir::limits::nesting) {
    errors_.throw_if_failed();
  }

  std::vector<Assignment> actions() {
    bool declares = false;
    for (skip_separators(); !tokens_.at_end(); skip_separators()) {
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
        const Span sign = tokens_.take().span;
        change(variable(), sign, number(1), sign);
      } else {
        assignment();
      }
      if (!tokens_.at_end() && !tokens_.at(";") && !tokens_.at(",") && !is_on_a_new_line()) refuse("';'");
    }
    return std::move(assignments_);
  }

  std::vector<Assignment> test_values() {
    for (skip_separators(); !tokens_.at_end(); skip_separators()) {
      std::string target = name();
      tokens_.expect("=");
      assignments_.push_back({std::move(target), allowed_values()});
    }
    return std::move(assignments_);
  }

  std::optional<Term> guard() {
    std::optional<Term> term;
    if (!tokens_.at_end() && !tokens_.at(";")) term = expression();
    while (tokens_.at(";")) tokens_.take();
    if (tokens_.at_any(assigners)) throw InputError("a guard cannot assign; to compare, write ==");
    if (!tokens_.at_end()) refuse("the end of the guard");
    return term;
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
  /// The same stretch of the script, in the source that `origin_` is part of.
  Span placed(const Span& own) const {
    return origin_.file == nullptr ? Span{} : Span{origin_.file, origin_.begin + own.begin, origin_.begin + own.end};
  }

  Term written_since(const Span& first, Term term) const {
    term.span = placed(tokens_.since(first));
    return term;
  }

  void skip_separators() {
    while (tokens_.at(";") || tokens_.at(",")) tokens_.take();
  }

  bool is_on_a_new_line() const {
    return tokens_.peek().span.location().line > tokens_.previous().span.location().line;
  }

  /// Names the piece of JavaScript that the next token begins, where that is known.
  [[noreturn]] void refuse(std::string_view expected) const {
    if (tokens_.at("(") || tokens_.at("function")) throw InputError("functions are not supported");
    if (tokens_.at("[")) throw InputError("arrays are not supported");
    if (tokens_.at("{") || tokens_.at(".")) throw InputError("objects are not supported");
    if (tokens_.at("/") || tokens_.at("/=")) throw InputError("divisions, which give fractions, are not supported");
    if (tokens_.at_any(other_words)) throw InputError(fmt::format("'{}' is not supported here", tokens_.peek().text()));
    tokens_.fail(expected);
  }

  bool is_at_equals_call() const { return tokens_.at(".") && tokens_.at("equals", 1) && tokens_.at("(", 2); }

  std::string name() {
    if (tokens_.peek().kind != Token::Kind::Word || tokens_.at_any(other_words)) refuse("a name");
    std::string text(tokens_.take().text());
    while (tokens_.at(".") && tokens_.peek(1).kind == Token::Kind::Word && !is_at_equals_call()) {
      tokens_.take();
      text.append(".").append(tokens_.take().text());
    }
    return text;
  }

  Term variable() {
    const Span first = tokens_.peek().span;
    return written_since(first, {.kind = Kind::Name, .text = name()});
  }

  /// Adds an assignment such as `n += 2`, which began at `first` and has been read to its end.
  void change(const Term& target, const Span& sign, Term amount, const Span& first) {
    const Op op = std::ranges::find(operators, sign.text().substr(0, 1), &Operator::symbol)->op;
    Term value = written_since(first, operation(op, target, std::move(amount)));
    value.operator_span = placed(sign);
    assignments_.push_back({target.text, std::move(value), placed(tokens_.since(first))});
  }

  /// Returns the variable that it assigns.
  Term assignment() {
    const TokenCursor::Nesting nesting(tokens_);
    const Span first = tokens_.peek().span;
    Term target = variable();
    if (!tokens_.at_any(assigners)) refuse("an assignment");
    const bool is_step = tokens_.at_any(steps);
    const Span sign = tokens_.take().span;
    if (sign.text() != "=") {
      change(target, sign, is_step ? number(1) : expression(), first);
      return target;
    }
    const bool is_chain = tokens_.at("=", 1) || (tokens_.at(".", 1) && tokens_.at("=", 3));
    Term value = is_chain ? assignment() : expression();
    assignments_.push_back({target.text, std::move(value), placed(tokens_.since(first))});
    return target;
  }

  /// `0..3`, or constants with `|` between them.
  Term allowed_values() {
    constexpr int64_t most_values = 10'000;
    Term values{.kind = Kind::OneOf};
    do {
      Term value = unary();
      if (value.kind == Kind::Name || value.kind == Kind::Operation) throw InputError("each value must be a constant");
      if (!values.operands.empty() && value.kind != values.operands[0].kind)
        throw InputError("the values of one variable must have one type");
      values.operands.push_back(std::move(value));
    } while (tokens_.accept("|"));
    if (values.operands.size() > 1 || !tokens_.accept("..")) return values;
    values.kind = Kind::Range;
    const Term last = values.operands.emplace_back(unary());
    const Term& first = values.operands[0];
    if (first.kind != Kind::Number || last.kind != Kind::Number || last.number < first.number ||
        last.number - first.number >= most_values) {
      throw InputError("a range goes from one integer up to another, and has at most 10,000 values");
    }
    return values;
  }

  Term expression() {
    const TokenCursor::Nesting nesting(tokens_);
    const Span first = tokens_.peek().span;
    Term condition = binary(1);
    if (!tokens_.accept("?")) return condition;
    Term then = expression();
    tokens_.expect(":");
    return written_since(first, operation(Op::Choose, std::move(condition), std::move(then), expression()));
  }

  Term binary(int loosest) {
    const Span first = tokens_.peek().span;
    Term left = unary();
    while (true) {
      const auto found =
          std::ranges::find_if(operators, [&](const Operator& known) { return tokens_.at(known.symbol); });
      if (found == operators.end() || found->precedence < loosest) return left;
      if (++operators_ > ir::limits::chain)
        throw InputError(fmt::format("it has more than {} operators", ir::limits::chain));
      const Span sign = tokens_.take().span;
      left = written_since(first, operation(found->op, std::move(left), binary(found->precedence + 1)));
      left.operator_span = placed(sign);
      left.is_strict = found->symbol.size() == 3;
    }
  }

  Term unary() {
    const TokenCursor::Nesting nesting(tokens_);
    const Span first = tokens_.peek().span;
    if (tokens_.accept("!")) {
      Term negation = written_since(first, operation(Op::Not, unary()));
      negation.operator_span = placed(first);
      return negation;
    }
    if (tokens_.accept("+")) return written_since(first, operation(Op::Subtract, unary(), number(0)));
    if (tokens_.accept("-")) {
      Term operand = unary();
      if (operand.kind == Kind::Number) return written_since(first, number(-operand.number));
      return written_since(first, operation(Op::Subtract, number(0), std::move(operand)));
    }
    Term term = primary();
    if (!is_at_equals_call()) return term;
    // Java's `a.equals(b)` is read as `a === b`.
    tokens_.expect(".");
    tokens_.expect("equals");
    term = written_since(first, operation(Op::Equal, std::move(term), in_brackets()));
    term.is_strict = true;
    return term;
  }

  Term in_brackets() {
    tokens_.expect("(");
    Term inner = expression();
    if (!tokens_.accept(")")) refuse("')'");
    return inner;
  }

  Term primary() {
    const Span first = tokens_.peek().span;
    if (tokens_.at("(")) return in_brackets();
    if (tokens_.at("true") || tokens_.at("false"))
      return written_since(first, {Kind::Boolean, tokens_.take().text() == "true" ? 1 : 0});
    if (tokens_.peek().kind == Token::Kind::String) return written_since(first, string());
    if (tokens_.peek().kind == Token::Kind::Number || tokens_.at(".")) return written_since(first, integer());
    return variable();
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

  Span origin_;
  SourceFile file_;
  ErrorLog errors_;
  TokenCursor tokens_;
  std::vector<Assignment> assignments_;
  unsigned operators_ = 0;
};

}  // namespace

std::vector<Assignment> parse_actions(const ScriptText& script) { return Parser(script.text, script.span).actions(); }

std::vector<Assignment> parse_test_values(const ScriptText& script) {
  return Parser(script.text, script.span).test_values();
}

std::optional<Term> parse_guard(const ScriptText& script) { return Parser(script.text, script.span).guard(); }

std::vector<std::pair<std::string, Term>> parse_view(const std::string& text) { return Parser(text, {}).view(); }

}  // namespace vervet::graphwalker
