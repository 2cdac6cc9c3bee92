// Statements, declarations and rules, by recursive descent.
#include <algorithm>
#include <array>

#include "frontend/murphi/expression_parser.hpp"

namespace vervet::murphi {
namespace {

/// Reserved words that start something which can be read by itself, after an error.
constexpr auto landmarks =
    std::to_array<std::string_view>({"rule", "startstate", "invariant", "procedure", "function"});
constexpr auto statement_words = std::to_array<std::string_view>(
    {"if", "switch", "for", "while", "alias", "clear", "undefine", "put", "return", "error", "assert", "invariant"});
constexpr auto section_words = std::to_array<std::string_view>({"const", "type", "var"});

class Parser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  Parts file() {
    Parts all;
    for (skip_semicolons(); !in.at_end(); skip_semicolons()) {
      if (in.at_any(section_words)) {
        section(all);
      } else {
        all.push_back(rule_or_routine());
      }
    }
    return all;
  }

  Syntax rule_or_routine() { return in.at("procedure") || in.at("function") ? routine() : rule(); }

 private:
  bool at_string() const { return in.peek().kind == Token::Kind::String; }
  /// A string becomes the name of a rule or property, so it is kept to one line.
  std::string optional_string() {
    std::string text = at_string() ? string_value(in.take()) : "";
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  void section(Parts& declarations) {
    const Form form = in.at("const") ? Form::Const : in.at("type") ? Form::Type : Form::Var;
    in.take();
    const auto at_rule = [&] { return in.at("assume") || in.at("cover") || in.at("liveness") || in.at("choose"); };
    for (skip_semicolons(); at_declared_names() || (at_name() && !at_rule()); skip_semicolons()) {
      if (form != Form::Const) {
        declarations.push_back(typed_names(form));
        continue;
      }
      const Span first = in.peek().span;
      Parts parts = parts_of(names());
      parts.push_back(expression());
      declarations.push_back(finish(form, first, std::move(parts)));
    }
  }

  /// Appends the declarations and the statements.
  void body(Parts& parts, std::string_view construct, const Span& opened_at) {
    Syntax declarations{Form::List};
    while (in.at_any(section_words)) section(declarations.parts);
    in.accept("begin");
    parts.push_back(std::move(declarations));
    parts.push_back(block());
    expect_end(construct, opened_at);
  }

  Syntax routine() {
    const bool is_function = in.at("function");
    const Span first = in.take().span;
    const Span word = name();
    routines_.insert(word.text());
    in.expect("(");
    Syntax parameters{Form::List};
    for (; !in.accept(")"); skip_semicolons())
      parameters.parts.push_back(typed_names(in.accept("var") ? Form::Reference : Form::Var));
    Parts parts = parts_of(std::move(parameters));
    if (is_function) in.expect(":");
    parts.push_back(in.previous().text() == ":" || in.accept(":") ? type() : Syntax{});
    skip_semicolons();
    body(parts, is_function ? "function" : "procedure", first);
    return finish(Form::Routine, first, std::move(parts), word);
  }

  Syntax rule() {
    const TokenCursor::Nesting nesting(in);
    const Span first = in.peek().span;
    if (in.at("rule") || in.at("startstate")) return simple_rule();
    if (in.accept("ruleset")) return rules_within(Form::Ruleset, "ruleset", first, quantifiers());
    if (in.accept("alias")) return rules_within(Form::Alias, "alias", first, bindings());
    if (in.accept("choose")) {
      Syntax chosen = finish(Form::List, first, parts_of(slot()));
      expect_do();
      return rules_within(Form::Choose, "choose", first, std::move(chosen));
    }
    if (in.at("invariant") || in.at("assert")) return property(Form::Invariant);
    if (in.at("liveness")) return property(Form::Liveness);
    if (in.at("assume")) return property(Form::Assume);
    if (in.at("cover")) return property(Form::Cover);
    in.fail("a declaration or a rule");
  }

  Syntax rules_within(Form form, std::string_view construct, const Span& first, Syntax heading) {
    Parts rules;
    for (skip_semicolons(); at_statement() || in.at_any(landmarks) || in.at("ruleset"); skip_semicolons()) {
      if (in.at("procedure") || in.at("function")) in.fail("a rule", "routines are declared outside every rule");
      rules.push_back(rule());
    }
    expect_end(construct, first);
    return finish(form, first, parts_of(std::move(heading), finish(Form::List, first, std::move(rules))));
  }

  /// With no `begin`, only the arrow further on tells a guard from a statement.
  bool at_guard() const {
    for (size_t ahead = 0; in.peek(ahead).kind != Token::Kind::End; ++ahead) {
      if (in.at("==>", ahead) || in.at("⇒", ahead)) return true;
      if (in.at("rule", ahead) || in.at("begin", ahead)) break;
    }
    return false;
  }

  Syntax simple_rule() {
    const bool is_start = in.at("startstate");
    const Span first = in.take().span;
    const int64_t priority = !is_start && in.peek().kind == Token::Kind::Number && !at_infix(1) ? number() : 0;
    const Span word = at_string() ? in.peek().span : first;
    std::string title = optional_string();
    Parts parts = parts_of(!is_start && at_guard() ? expression() : Syntax{});
    if (parts[0] && !in.accept("⇒")) in.expect("==>");
    body(parts, is_start ? "startstate" : "rule", first);
    Syntax syntax = finish(is_start ? Form::Start : Form::Rule, first, std::move(parts), word);
    syntax.text = std::move(title);
    syntax.number = priority;
    return syntax;
  }

  /// A keyword and a condition, with a string before or after it.
  Syntax property(Form form) {
    const Span first = in.take().span;
    const bool starts_with_title = at_string();
    std::string title = optional_string();
    Syntax syntax = finish(form, first, parts_of(expression()));
    syntax.text = starts_with_title ? std::move(title) : optional_string();
    return syntax;
  }

  /// Reads the bindings of an alias, and the `do` that ends them.
  Syntax bindings() {
    const Span first = in.peek().span;
    Parts all;
    for (; at_name(); skip_semicolons()) {
      const Span word = name();
      in.expect(":");
      all.push_back(finish(Form::Binding, word, parts_of(expression())));
    }
    expect_do();
    return finish(Form::List, first, std::move(all));
  }

  bool at_statement() const { return at_name() || in.at_any(statement_words); }

  Syntax block() {
    const TokenCursor::Nesting nesting(in);
    const Span first = in.peek().span;
    Parts statements;
    for (skip_semicolons(); at_statement(); skip_semicolons()) {
      statements.push_back(statement());
      if (at_statement()) in.fail("';'");
    }
    return finish(Form::List, first, std::move(statements));
  }

  bool at_property_statement(std::string_view word) const {
    const bool is_a_name = in.at(":=", 1) || in.at("≔", 1) || in.at("[", 1) || in.at(".", 1) ||
                           (in.at("(", 1) && routines_.contains(in.peek().text()));
    return in.at(word) && !is_a_name;
  }

  Syntax statement() {
    const Span first = in.peek().span;
    if (in.accept("if")) return conditional(first);
    if (in.accept("switch")) return selection(first);
    if (in.accept("for")) return enclosing(Form::For, "for", first, quantifiers());
    if (in.accept("alias")) return enclosing(Form::Alias, "alias", first, bindings());
    if (in.accept("while")) {
      Syntax condition = expression();
      expect_do();
      return enclosing(Form::While, "while", first, std::move(condition));
    }
    if (in.accept("clear")) return finish(Form::Clear, first, parts_of(designator()));
    if (in.accept("undefine")) return finish(Form::Undefine, first, parts_of(designator()));
    if (in.accept("return")) return finish(Form::Return, first, parts_of(at_result() ? expression() : Syntax{}));
    if (in.accept("put")) {
      const bool is_text = at_string();
      optional_string();
      return finish(Form::Put, first, parts_of(is_text ? Syntax{} : expression()));
    }
    if (in.accept("error")) {
      if (!at_string()) in.fail("a message in quotes");
      return {.form = Form::Error, .span = first.through(in.peek().span), .word = first, .text = optional_string()};
    }
    if (in.at("assert") || in.at("invariant")) return property(Form::Assert);
    if (at_property_statement("assume")) return property(Form::Assume);
    if (at_property_statement("cover")) return property(Form::Cover);
    if (at_property_statement("liveness"))
      throw InputError(first, "'liveness' cannot be a statement", "move it outside the rule");
    if (accept_built_in("multisetremovepred")) return over_multiset(Form::RemoveIf, first);
    if (accept_built_in("multisetadd")) return on_multiset(Form::Add, first);
    if (accept_built_in("multisetremove")) return on_multiset(Form::Remove, first);
    return in.at("(", 1) ? call() : assignment();
  }

  bool at_result() const {
    if (in.peek().kind != Token::Kind::Word) return !in.at(";") && !in.at_end();
    return at_name() || in.at("forall") || in.at("exists") || in.at("isundefined");
  }

  Syntax call() {
    Syntax syntax = expression();
    if (syntax.form != Form::Call) throw InputError(syntax.span, "this is an expression, and a statement is needed");
    return syntax;
  }

  Syntax assignment() {
    const Span first = in.peek().span;
    Parts parts = parts_of(designator());
    if (!accept_assignment()) in.fail("':='", in.at("=") ? "'=' compares, and a guard ends with '==>'" : "");
    parts.push_back(expression());
    return finish(Form::Assign, first, std::move(parts));
  }

  Syntax on_multiset(Form form, const Span& first) {
    Parts parts = parts_of(expression());
    in.expect(",");
    parts.push_back(designator());
    in.expect(")");
    return finish(form, first, std::move(parts));
  }

  Syntax enclosing(Form form, std::string_view construct, const Span& first, Syntax heading) {
    Parts parts = parts_of(std::move(heading), block());
    expect_end(construct, first);
    return finish(form, first, std::move(parts));
  }

  Syntax with_last_arm(Form form, std::string_view construct, const Span& first, Parts parts) {
    parts.push_back(in.accept("else") ? block() : Syntax{Form::List});
    expect_end(construct, first);
    return finish(form, first, std::move(parts));
  }

  Syntax conditional(const Span& first) {
    Parts parts;
    do {
      parts.push_back(expression());
      in.expect("then");
      parts.push_back(block());
    } while (in.accept("elsif"));
    return with_last_arm(Form::If, "if", first, std::move(parts));
  }

  Syntax selection(const Span& first) {
    Parts parts = parts_of(expression());
    while (in.accept("case")) {
      parts.push_back(expressions());
      in.expect(":");
      parts.push_back(block());
    }
    return with_last_arm(Form::Switch, "switch", first, std::move(parts));
  }
};

}  // namespace

std::vector<Syntax> parse_file(const SourceFile& file) {
  ErrorLog errors;
  Parser parser(file, errors);
  Parts all;
  if (!errors.attempt([&] { all = parser.file(); })) {
    // What encloses the rest is unknown now, but each rule and routine in it may have an error of its own.
    while (!parser.in.at_end()) {
      if (parser.in.at_any(landmarks)) {
        errors.attempt([&] { parser.rule_or_routine(); });
      } else {
        parser.in.take();
      }
    }
  }
  errors.throw_if_failed();
  return all;
}

std::vector<Syntax> parse_expressions(const SourceFile& file) {
  ErrorLog errors;
  ExpressionParser parser(file, errors);
  errors.throw_if_failed();
  Syntax list = parser.expressions();
  if (!parser.in.at_end()) parser.in.fail("the end");
  return std::move(list.parts);
}

}  // namespace vervet::murphi
