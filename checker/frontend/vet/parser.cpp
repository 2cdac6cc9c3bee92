// Recursive descent, with precedence climbing for operators.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "frontend/vet/advice.hpp"
#include "frontend/vet/syntax.hpp"
#include "ir/limits.hpp"
#include "support/scanner.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;
using Children = std::vector<Syntax>;

template <class... Texts>
constexpr auto words(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

constexpr auto symbols =
    words("==", "!=", "<=", ">=", "+=", "-=", "|=", "&=", "->", "..", "&&", "||", "=>", "(", ")", "[", "]", "{", "}",
          ",", ":", ";", ".", "=", "<", ">", "+", "-", "*", "/", "%", "|", "&", "!");
constexpr auto quotes = words("\"", "\"");
constexpr Lexicon lexicon{.line_comment = "//",
                          .description_comment = "///",
                          .symbols = symbols,
                          .quotes = quotes,
                          .advice = advice_on_syntax};
constexpr auto reserved = words("and", "or", "not", "implies", "in", "for", "while", "break", "if", "then", "else",
                                "let", "var", "return", "assert", "when", "true", "false", "none");
constexpr auto property_words = words("invariant", "initially", "step", "reachable", "ltl", "ctl", "final");
constexpr auto declaration_words = words("import", "const", "type", "enum", "record", "var", "init", "def", "action",
                                         "after", "fair", "strong", "expect");

enum Level : uint8_t { Implies, Or, And, Not, Comparison, Range, Union, Intersection, Sum, Product, Sign };

constexpr std::array<std::pair<std::string_view, Level>, 19> operators{{
    {"implies", Implies}, {"or", Or},         {"and", And},      {"==", Comparison},  {"!=", Comparison},
    {"<", Comparison},    {"<=", Comparison}, {">", Comparison}, {">=", Comparison},  {"in", Comparison},
    {"not", Comparison},  {"..", Range},      {"|", Union},      {"&", Intersection}, {"+", Sum},
    {"-", Sum},           {"*", Product},     {"/", Product},    {"%", Product},
}};

/// What people who know another language may type, and what it is called here.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> foreign_operators{
    {{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=>", "implies"}}};

template <class... Parts>
Children children(Parts... parts) {
  Children all;
  all.reserve(sizeof...(parts));
  (all.push_back(std::move(parts)), ...);
  return all;
}

class Parser {
 public:
  Parser(const SourceFile& file, ErrorLog& errors)
      : in_({&file, 0, static_cast<uint32_t>(file.text().size())}, lexicon, errors, ir::limits::nesting),
        errors_(errors) {}

  Children file() {
    Children declarations;
    while (!in_.at_end()) {
      if (in_.accept(";")) continue;
      const size_t start = in_.position();
      if (!errors_.attempt([&] { declarations.push_back(declaration()); })) skip_declaration(start);
    }
    return declarations;
  }

  Children expressions() {
    Children all = children(expression());
    while (in_.accept(",") && !in_.at_end()) all.push_back(expression());
    if (!in_.at_end()) in_.fail("the end");
    return all;
  }

 private:
  Syntax node(Kind kind, const Span& first, const Span& word, Children parts = {}) {
    Syntax syntax{kind, in_.since(first), word, std::move(parts)};
    for (const Syntax& child : syntax.children) syntax.height = std::max(syntax.height, child.height + 1);
    if (syntax.height > ir::limits::chain) {
      throw InputError(word, fmt::format("this chain is longer than the limit of {}", with_commas(ir::limits::chain)));
    }
    return syntax;
  }

  /// Goes on at the next line that starts a declaration no further in than the broken one.
  void skip_declaration(size_t start) {
    const size_t failed_at = in_.position();
    in_.rewind(start);
    const uint32_t column = in_.take().span.location().column;
    in_.rewind(std::max(failed_at, start + 1));
    for (; !in_.at_end(); in_.take()) {
      const Span gap{in_.peek().span.file, in_.previous().span.end, in_.peek().span.begin};
      const bool starts_line = gap.text().find('\n') != std::string_view::npos;
      const bool looks_like_one = at_declaration() || (at_name() && in_.peek(1).kind == Token::Kind::Word);
      if (starts_line && looks_like_one && in_.peek().span.location().column <= column) return;
    }
  }

  bool at_declaration() const { return in_.at_any(declaration_words) || in_.at_any(property_words); }
  bool at_name() const { return in_.peek().kind == Token::Kind::Word && !in_.at_any(reserved); }

  Span name() {
    if (!at_name()) in_.fail("a name", in_.at_any(reserved) ? "this word is reserved" : "");
    return in_.take().span;
  }

  Syntax leaf(Kind kind, const Span& word) { return node(kind, word, word); }

  template <class Item>
  Children list_until(std::string_view closer, const Item& item) {
    Children items;
    while (!in_.accept(closer)) {
      items.push_back(item());
      if (!in_.accept(",") && !in_.at(closer)) in_.fail(fmt::format("',' or '{}'", closer));
    }
    return items;
  }

  Syntax declaration() {
    std::string description = in_.peek().description;
    Syntax syntax = in_.at("expect") ? expectation() : in_.at_any(property_words) ? property({}) : definition();
    if (!syntax.is(Kind::Import)) syntax.text = std::move(description);
    return syntax;
  }

  Syntax expectation() {
    const Span first = in_.take().span;
    if (in_.accept("disabled")) return node(Kind::ExpectDisabled, first, first, children(pattern()));
    if (!in_.at("violated") && !in_.at("vacuous")) in_.fail("'violated', 'vacuous' or 'disabled'");
    Syntax verdict = leaf(Kind::Name, in_.take().span);
    if (verdict.name() == "violated" && (in_.at("deadlock") || in_.at("errors")))
      return node(Kind::ExpectViolated, first, in_.take().span);
    if (!in_.at_any(property_words) || in_.at("final")) in_.fail("a property");
    return property(std::move(verdict));
  }

  Syntax definition() {
    const Span first = in_.peek().span;
    if (in_.at("var")) return variable(Kind::Var);
    if (in_.at("const")) return variable(Kind::Const);
    if (in_.accept("init")) return action(Kind::Init, first, first);
    if (in_.accept("action")) return action(Kind::Action, first, name());
    if (in_.accept("def")) return function(first);
    if (in_.accept("import")) {
      Syntax path = string();
      path.kind = Kind::Import;
      return path;
    }
    if (in_.accept("type")) {
      const Span word = name();
      in_.expect("=");
      return node(Kind::TypeAlias, first, word, children(type()));
    }
    if (const bool is_enum = in_.accept("enum"); is_enum || in_.accept("record")) {
      const Span word = name();
      in_.expect("{");
      Children parts = list_until("}", [&] { return is_enum ? leaf(Kind::Name, name()) : typed_name(); });
      return node(is_enum ? Kind::Enum : Kind::Record, first, word, std::move(parts));
    }
    if (in_.accept("after")) {
      Syntax steps = pattern();
      return node(Kind::After, first, first, children(std::move(steps), block(false)));
    }
    if (const bool strong = in_.accept("strong"); strong || in_.at("fair")) {
      in_.expect("fair");
      Syntax fair = node(Kind::Fair, first, first, children(pattern()));
      fair.marked = strong;
      return fair;
    }
    std::vector<std::string> known(declaration_words.begin(), declaration_words.end());
    known.insert(known.end(), property_words.begin(), property_words.end());
    const std::string_view last = in_.previous().text();
    if (last == "always" || last == "eventually" || last == "next") in_.fail("'('", fmt::format("write {}(…)", last));
    const std::string hint = advise(advice_on_syntax, "a declaration", in_.peek().text());
    in_.fail("a declaration", hint.empty() ? suggest(in_.peek().text(), known) : hint);
  }

  Syntax variable(Kind kind) {
    const Span first = in_.take().span;
    const Span word = name();
    Syntax stated = in_.accept(":") ? type() : Syntax{};
    if (!in_.at("=") && !(kind == Kind::Var && stated.present())) in_.fail(stated.present() ? "'='" : "':' or '='");
    Syntax value = in_.accept("=") ? expression() : Syntax{};
    return node(kind, first, word, children(std::move(stated), std::move(value)));
  }

  Syntax typed_name() {
    const Span word = name();
    in_.expect(":");
    return node(Kind::Parameter, word, word, children(type()));
  }

  Syntax parameters() {
    const Span first = in_.peek().span;
    if (!in_.accept("(")) return {};
    return node(Kind::Group, first, first, list_until(")", [&] {
                  const bool observed = !in_.at(":", 1) && in_.accept("observed");
                  Syntax parameter = typed_name();
                  parameter.marked = observed;
                  return parameter;
                }));
  }

  Syntax function(const Span& first) {
    const Span word = name();
    Children parts = children(parameters());
    parts.push_back(in_.accept("->") ? type() : Syntax{});
    if (!in_.at("=") && !in_.at("{")) in_.fail("'=', '->' or '{'");
    parts.push_back(in_.accept("=") ? expression() : block(parts[1].present()));
    return node(Kind::Def, first, word, std::move(parts));
  }

  Syntax action(Kind kind, const Span& first, const Span& word) {
    Children parts = children(parameters());
    parts.push_back(kind == Kind::Action && in_.accept("->") ? type() : Syntax{});
    parts.push_back(in_.accept("when") ? expression() : Syntax{});
    parts.push_back(block(parts[1].present()));
    return node(kind, first, word, std::move(parts));
  }

  Syntax property(Syntax expected) {
    Children parts = children(leaf(Kind::Name, in_.take().span));
    const Span first = parts[0].span;
    const std::string form = fmt::format("write {} NAME: CONDITION", first.text());
    if (!at_name() && !in_.at(":", 1)) in_.fail("a name", form);
    const Span word = name();
    parts.push_back(parameters());
    parts.push_back(first.text() == "step" && in_.accept("on") ? pattern() : Syntax{});
    if (!in_.accept(":")) in_.fail("':'", form);
    parts.push_back(expression());
    parts.push_back(std::move(expected));
    Syntax syntax = node(Kind::Property, first, word, std::move(parts));
    syntax.marked = syntax[4].is(Kind::Name, "violated");
    return syntax;
  }

  Syntax pattern() {
    const Span first = in_.peek().span;
    Children alternatives = children(name_or_call());
    while (in_.accept("or")) alternatives.push_back(name_or_call());
    return node(Kind::Group, first, first, std::move(alternatives));
  }

  Syntax type() {
    const TokenCursor::Nesting nesting(in_);
    const Span first = in_.peek().span;
    if ((in_.at("array") || in_.at("list")) && in_.at("[", 1)) {
      const Kind kind = in_.take().text() == "array" ? Kind::ArrayType : Kind::ListType;
      in_.take();
      Syntax size = type();
      in_.expect("]");
      in_.expect("of");
      return node(kind, first, first, children(std::move(size), type()));
    }
    if (in_.at("of", 1) && in_.accept("set")) {
      in_.take();
      return node(Kind::SetType, first, first, children(type()));
    }
    if (!in_.at("..", 1) && in_.accept("optional")) return node(Kind::OptionalType, first, first, children(type()));
    if (in_.at("(", 1) && in_.accept("symmetric")) {
      in_.take();
      Syntax size = expression();
      in_.expect(")");
      return node(Kind::SymmetricType, first, first,
                  children(std::move(size), in_.accept("as") ? name_or_call() : Syntax{}));
    }
    return operation(Range);
  }

  Syntax block(bool returns_value) {
    const TokenCursor::Nesting nesting(in_);
    if (in_.at("=")) in_.fail("'{'", "write == to compare");
    const Span first = in_.expect("{").span;
    Children statements;
    while (!in_.accept("}")) {
      const bool starts_declaration = at_declaration() && !in_.at("var") && in_.peek(1).kind == Token::Kind::Word;
      if (in_.at_end() || starts_declaration) {
        in_.fail("'}'", fmt::format("the '{{' on line {} is still open", first.location().line));
      }
      if (!in_.accept(";")) statements.push_back(statement(returns_value));
    }
    return node(Kind::Group, first, first, std::move(statements));
  }

  /// A chain of `else if` is read in a loop, because it is long where it is not deep.
  Syntax conditional(bool returns_value) {
    std::vector<std::pair<Span, Children>> arms;
    Syntax rest;
    do {
      const Span first = in_.take().span;
      Syntax condition = expression();
      arms.emplace_back(first, children(std::move(condition), block(returns_value)));
      if (!in_.accept("else")) break;
      if (!in_.at("if")) rest = block(returns_value);
    } while (!rest.present());
    for (; !arms.empty(); arms.pop_back()) {
      auto& [first, parts] = arms.back();
      parts.push_back(std::move(rest));
      rest = node(Kind::If, first, first, std::move(parts));
    }
    return rest;
  }

  std::string advice_on_statement(const Syntax& start) const {
    if (start.is(Kind::Name, "elif")) return "write 'else if'";
    if (start.is(Kind::Name, "continue")) return "there is no 'continue'; put the rest of the loop in an 'if'";
    const bool is_shorthand = in_.at("=", 1) || (in_.at("+") && in_.at("+", 1)) || (in_.at("-") && in_.at("-", 1));
    return is_shorthand ? "the assignments are =, +=, -=, |= and &=" : "a statement is an assignment or a call";
  }

  Syntax statement(bool returns_value) {
    const Span first = in_.peek().span;
    if (in_.at("let")) return variable(Kind::Let);
    if (in_.at("var")) return variable(Kind::Var);
    if (in_.at("if")) return conditional(returns_value);
    if (in_.accept("break")) return leaf(Kind::Break, first);
    if (in_.accept("for")) {
      Syntax loop = clause();
      return node(Kind::For, first, loop.word, children(std::move(loop.children[0]), block(returns_value)));
    }
    if (in_.accept("while")) {
      Syntax condition = expression();
      return node(Kind::While, first, first, children(std::move(condition), block(returns_value)));
    }
    if (in_.accept("return")) {
      const bool ends = in_.at("}") || in_.at(";");
      const bool has_value = !ends && (returns_value || in_.peek().span.location().line == first.location().line);
      return node(Kind::Return, first, first, children(has_value ? expression() : Syntax{}));
    }
    if (in_.accept("assert")) {
      Syntax condition = expression();
      return node(Kind::Assert, first, first, children(std::move(condition), in_.accept(",") ? string() : Syntax{}));
    }
    if (!at_name()) in_.fail("a statement");
    Syntax target = postfix();
    if (in_.at_any(words("=", "+=", "-=", "|=", "&="))) {
      const Span sign = in_.take().span;
      return node(Kind::Assign, first, sign, children(std::move(target), expression()));
    }
    if (!target.is(Kind::Call) && !target.is(Kind::Method)) in_.fail("'='", advice_on_statement(target));
    return target;
  }

  Syntax expression() { return operation(Implies); }

  std::optional<Level> operator_level() const {
    if (in_.at("not") && !in_.at("in", 1)) return std::nullopt;
    for (const auto& [text, level] : operators) {
      if (in_.at(text)) return level;
    }
    refuse_foreign_operator();
    return std::nullopt;
  }

  void refuse_foreign_operator() const {
    for (const auto& [foreign, ours] : foreign_operators) {
      if (!in_.at(foreign)) continue;
      throw InputError(in_.peek().span, fmt::format("there is no operator '{}'", foreign),
                       fmt::format("write '{}'", ours));
    }
  }

  Syntax operation(Level lowest) {
    const Span first = in_.peek().span;
    Syntax left = operand();
    for (auto level = operator_level(); level && *level >= lowest; level = operator_level()) {
      const Span sign = in_.take().span;
      if (sign.text() == "not") in_.take();
      const auto tighter = static_cast<Level>(*level + 1);
      Children operands = children(std::move(left), *level == Implies ? nested(Implies) : operation(tighter));
      while ((*level == And || *level == Or) && in_.accept(sign.text())) operands.push_back(operation(tighter));
      left = node(Kind::Binary, first, sign, std::move(operands));
      if ((*level == Comparison || *level == Range) && operator_level() == level) {
        throw InputError(in_.peek().span, "these operators cannot be chained", "join two comparisons with 'and'");
      }
    }
    return left;
  }

  Syntax nested(Level lowest) {
    const TokenCursor::Nesting nesting(in_);
    return operation(lowest);
  }

  Syntax operand() {
    const Span first = in_.peek().span;
    if (in_.accept("not")) return node(Kind::Unary, first, first, children(nested(Not)));
    if (in_.accept("-")) return node(Kind::Unary, first, first, children(nested(Sign)));
    if (!in_.accept("if")) return postfix();
    Children parts = children(nested(Implies));
    for (const std::string_view keyword : {"then", "else"}) {
      in_.expect(keyword);
      parts.push_back(nested(Implies));
    }
    return node(Kind::Choose, first, first, std::move(parts));
  }

  Syntax postfix() {
    const Span first = in_.peek().span;
    Syntax value = primary();
    while (in_.at("[") || in_.at(".")) {
      Children parts = children(std::move(value));
      if (in_.accept("[")) {
        parts.push_back(nested(Implies));
        value = node(Kind::Index, first, in_.expect("]").span, std::move(parts));
        continue;
      }
      in_.take();
      Syntax member = name_or_call();
      std::ranges::move(member.children, std::back_inserter(parts));
      value = node(member.is(Kind::Call) ? Kind::Method : Kind::Field, first, member.word, std::move(parts));
    }
    return value;
  }

  Syntax primary() {
    const Span first = in_.peek().span;
    if (in_.peek().kind == Token::Kind::String) return string();
    if (in_.peek().kind == Token::Kind::Number) {
      Syntax number = leaf(Kind::Number, in_.take().span);
      number.number = number_value(in_.previous());
      return number;
    }
    if (in_.at_any(words("true", "false", "none"))) return leaf(Kind::Name, in_.take().span);
    if (in_.accept("[")) return node(Kind::Brackets, first, first, elements("]"));
    if (in_.accept("{")) return node(Kind::Braces, first, first, elements("}"));
    if (in_.accept("(")) {
      Syntax inner = nested(Implies);
      in_.expect(")");
      return inner;
    }
    refuse_foreign_operator();
    if (!at_name()) in_.fail("an expression");
    return name_or_call();
  }

  Syntax string() {
    if (in_.peek().kind != Token::Kind::String) in_.fail("a string in double quotes");
    Syntax syntax = leaf(Kind::String, in_.take().span);
    syntax.text = string_value(in_.previous());
    return syntax;
  }

  Syntax name_or_call() {
    const Span word = name();
    return in_.accept("(") ? node(Kind::Call, word, word, elements(")")) : leaf(Kind::Name, word);
  }

  Children elements(std::string_view closer) {
    return list_until(closer, [&] {
      const Span first = in_.peek().span;
      if (closer == ")" && at_name() && in_.at(":", 1)) {
        in_.take();
        in_.take();
        return node(Kind::Labelled, first, first, children(nested(Implies)));
      }
      Children parts = children(nested(Implies));
      if (!in_.at("for")) return std::move(parts[0]);
      while (in_.at("for") || in_.at("if")) {
        if (parts.size() > ir::limits::nesting) in_.fail("the end of the comprehension", "it has too many clauses");
        parts.push_back(in_.take().text() == "for" ? clause() : nested(Implies));
      }
      return node(Kind::Comprehension, first, first, std::move(parts));
    });
  }

  Syntax clause() {
    const Span word = name();
    in_.expect("in");
    return node(Kind::Clause, word, word, children(nested(Range)));
  }

  TokenCursor in_;
  ErrorLog& errors_;
};

}  // namespace

std::vector<Syntax> parse_file(const SourceFile& file, ErrorLog& errors) { return Parser(file, errors).file(); }

std::vector<Syntax> parse_expressions(const SourceFile& file) {
  ErrorLog errors;
  Parser parser(file, errors);
  errors.throw_if_failed();
  return parser.expressions();
}

}  // namespace vervet::vet
