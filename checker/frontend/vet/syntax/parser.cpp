// Recursive descent, with precedence climbing for operators. Each rule pushes one node on a stack, and takes its
// children from the top of that stack. So after an error, the stack still holds every node that was complete.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>

#include "frontend/vet/advice.hpp"
#include "frontend/vet/syntax/tree.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Role = Syntax::Role;

template <class... Texts>
constexpr auto words(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

constexpr auto punctuation =
    words("==", "!=", "<=", ">=", "+=", "-=", "|=", "&=", "->", "..", "&&", "||", "=>", "(", ")", "[", "]", "{", "}",
          ",", ":", ";", ".", "=", "<", ">", "+", "-", "*", "/", "%", "|", "&", "!");
constexpr auto quotes = words("\"", "\"");
constexpr Lexicon lexicon{.line_comment = "//",
                          .description_comment = "///",
                          .symbols = punctuation,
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

uint32_t column_of(const Span& span) { return span.location().column; }

bool starts_line(const Span& before, const Span& span) {
  return Span{span.file, before.end, span.begin}.text().find('\n') != std::string_view::npos;
}

class Parser {
 public:
  Parser(const SourceFile& file, ErrorLog& errors)
      : whole_{&file, 0, static_cast<uint32_t>(file.text().size())},
        tree_{scan(whole_, lexicon, errors)},
        in_(whole_, tree_.tokens, lexicon, ir::limits::nesting),
        errors_(errors) {}

  SyntaxTree file() {
    while (!in_.at_end()) {
      if (!in_.accept(";")) declaration();
    }
    for (Syntax& node : stack_) node.broken |= std::ranges::any_of(tree_.tokens_in(node.span), &Token::malformed);
    // A comment that never ends takes the rest of a declaration with it.
    if (!stack_.empty() && tree_.tokens.back().malformed)
      break_what_was_cut_short(stack_.size(), tree_.tokens.back().span);
    return finish_tree();
  }

  SyntaxTree expressions() {
    expression(Role::Item);
    while (in_.accept(",") && !in_.at_end()) expression(Role::Item);
    if (!in_.at_end()) in_.fail("the end");
    return finish_tree();
  }

 private:
  /// Where a node starts, on the stack and in the text.
  struct Start {
    size_t stack_size = 0;
    Span first;
  };
  Start here() const { return {stack_.size(), in_.peek().span}; }

  /// Replaces what was pushed since `start` by one node that holds it.
  Syntax& wrap(const Start& start, Syntax::Kind kind, Role role, const Span& word) {
    Syntax node{kind, role, in_.since(start.first), word};
    const auto first_child = stack_.begin() + static_cast<ptrdiff_t>(start.stack_size);
    node.children.assign(std::make_move_iterator(first_child), std::make_move_iterator(stack_.end()));
    stack_.erase(first_child, stack_.end());
    const bool is_transparent = node.is(Expression::Parenthesised) || node.is(Statement::Call);
    for (const Syntax& child : node.children)
      node.height = std::max(node.height, child.height + (is_transparent ? 0 : 1));
    return stack_.emplace_back(std::move(node));
  }

  Syntax& finish(const Start& start, Syntax::Kind kind, Role role, const Span& word) {
    Syntax& node = wrap(start, kind, role, word);
    if (node.height <= ir::limits::chain) return node;
    throw InputError(word, fmt::format("this chain is longer than the limit of {}", with_commas(ir::limits::chain)));
  }
  Syntax& finish(const Start& start, Syntax::Kind kind, Role role) { return finish(start, kind, role, start.first); }

  /// Makes a node of the next token.
  Syntax& leaf(Syntax::Kind kind, Role role) {
    const Start start = here();
    in_.take();
    return finish(start, kind, role);
  }

  SyntaxTree finish_tree() {
    tree_.root = {.kind = Part::File, .span = whole_, .children = std::move(stack_)};
    return std::move(tree_);
  }

  bool at_declaration() const { return in_.at_any(declaration_words) || in_.at_any(property_words); }
  bool at_name() const { return in_.peek().kind == Token::Kind::Word && !in_.at_any(reserved); }

  Span name() {
    if (!at_name()) in_.fail("a name", in_.at_any(reserved) ? "this word is reserved" : "");
    return in_.take().span;
  }

  template <class Item>
  void list_until(std::string_view closer, const Item& item) {
    while (!in_.accept(closer)) {
      item();
      if (!in_.accept(",") && !in_.at(closer)) in_.fail(fmt::format("',' or '{}'", closer));
    }
  }

  // Declarations. Each rule sets `kind_` and `name_` as soon as it knows them, so that they outlast an error.

  void declaration() {
    const Start start = here();
    const size_t position = in_.position();
    const std::string& description = in_.peek().description;
    const bool shares_line =
        position > 0 && in_.previous().text() != ";" && !starts_line(in_.previous().span, start.first);
    kind_ = Declaration::Unknown;
    name_ = {start.first.file, start.first.begin, start.first.begin};
    bool broken = false;
    try {
      declaration_parts();
    } catch (const InputError& error) {
      errors_.note(error);
      if (kind_ == Declaration::Unknown || shares_line) break_what_was_cut_short(start.stack_size, start.first);
      skip_declaration(position, column_of(start.first));
      broken = true;
    }
    Syntax& node = wrap(start, kind_, Role::Item, name_);
    node.text = description;
    node.broken = broken;
  }

  /// Goes on at the next line that starts a declaration no further in than the broken one.
  void skip_declaration(size_t start, uint32_t column) {
    if (in_.position() == start) in_.take();
    for (; !in_.at_end(); in_.take()) {
      const bool looks_like_one = at_declaration() || (at_name() && in_.peek(1).kind == Token::Kind::Word);
      const Span& next = in_.peek().span;
      if (looks_like_one && starts_line(in_.previous().span, next) && column_of(next) <= column && !errors_.is_full())
        return;
    }
  }

  /// What looks like a whole declaration before stray text may be only a piece of one, which is not worth checking.
  /// `var q: list of bool` is no variable of a type `list`. The stack holds the earlier declarations up to `count`.
  void break_what_was_cut_short(size_t count, const Span& stray) {
    if (count == 0) return;
    Syntax& last = stack_[count - 1];
    last.broken |= !starts_line(last.span, stray) || column_of(stray) > column_of(last.span);
    // After one '}' too many, the locals of a block look like state variables.
    size_t first = count;
    while (first > 0 && stack_[first - 1].is(Declaration::Var)) --first;
    if (first == 0 || !stack_[first - 1].body().present()) return;
    for (size_t i = first; i < count; ++i)
      stack_[i].broken |= column_of(stack_[i].span) > column_of(stack_[first - 1].span);
  }

  bool accept_declaration(std::string_view keyword, Declaration kind) {
    if (!in_.accept(keyword)) return false;
    kind_ = kind;
    return true;
  }

  void declaration_parts() {
    if (accept_declaration("import", Declaration::Import)) {
      string(Role::Value);
    } else if (accept_declaration("const", Declaration::Const) || accept_declaration("var", Declaration::Var)) {
      name_ = name();
      type_and_value(kind_ == Declaration::Var);
    } else if (accept_declaration("type", Declaration::TypeAlias)) {
      name_ = name();
      in_.expect("=");
      type(Role::Type);
    } else if (accept_declaration("enum", Declaration::Enum)) {
      name_ = name();
      in_.expect("{");
      list_until("}", [&] { member(); });
    } else if (accept_declaration("record", Declaration::Record)) {
      name_ = name();
      in_.expect("{");
      list_until("}", [&] { typed_name(here()); });
    } else if (accept_declaration("def", Declaration::Def)) {
      function();
    } else if (accept_declaration("init", Declaration::Init) || accept_declaration("action", Declaration::Action)) {
      action();
    } else if (accept_declaration("after", Declaration::After)) {
      pattern();
      block(Role::Body, false);
    } else if (in_.at("strong") || in_.at("fair")) {
      fairness();
    } else if (accept_declaration("expect", Declaration::Property)) {
      expectation();
    } else if (in_.at_any(property_words)) {
      property();
    } else {
      fail_declaration();
    }
  }

  [[noreturn]] void fail_declaration() const {
    std::vector<std::string> known(declaration_words.begin(), declaration_words.end());
    known.insert(known.end(), property_words.begin(), property_words.end());
    const std::string_view last = in_.previous().text();
    if (last == "always" || last == "eventually" || last == "next") in_.fail("'('", fmt::format("write {}(…)", last));
    const std::string hint = advise(advice_on_syntax, "a declaration", in_.peek().text());
    in_.fail("a declaration", hint.empty() ? suggest(in_.peek().text(), known) : hint);
  }

  void type_and_value(bool may_lack_value) {
    const bool has_type = in_.accept(":");
    if (has_type) type(Role::Type);
    if (in_.accept("=")) {
      expression(Role::Value);
    } else if (!has_type || !may_lack_value) {
      in_.fail(has_type ? "'='" : "':' or '='");
    }
  }

  void member() {
    const Start start = here();
    finish(start, Part::Member, Role::Item, name());
  }

  void typed_name(const Start& start) {
    const Span word = name();
    in_.expect(":");
    type(Role::Type);
    finish(start, Part::Parameter, Role::Item, word);
  }

  void parameters() {
    const Start start = here();
    if (!in_.accept("(")) return;
    list_until(")", [&] {
      const Start parameter = here();
      if (in_.at("observed") && !in_.at(":", 1)) leaf(Part::Keyword, Role::Modifier);
      typed_name(parameter);
    });
    finish(start, Part::Parameters, Role::Parameters);
  }

  void function() {
    name_ = name();
    parameters();
    const bool has_result = in_.accept("->");
    if (has_result) type(Role::Type);
    if (in_.accept("=")) {
      expression(Role::Value);
    } else if (in_.at("{")) {
      block(Role::Body, has_result);
    } else {
      in_.fail("'=', '->' or '{'");
    }
  }

  void action() {
    name_ = kind_ == Declaration::Action ? name() : in_.previous().span;
    parameters();
    const bool has_result = kind_ == Declaration::Action && in_.accept("->");
    if (has_result) type(Role::Type);
    if (in_.accept("when")) expression(Role::Condition);
    block(Role::Body, has_result);
  }

  void fairness() {
    kind_ = Declaration::Fair;
    if (in_.at("strong")) leaf(Part::Keyword, Role::Modifier);
    in_.expect("fair");
    pattern();
  }

  void expectation() {
    if (accept_declaration("disabled", Declaration::ExpectDisabled)) {
      pattern();
    } else if (in_.at("violated") && (in_.at("deadlock", 1) || in_.at("errors", 1))) {
      accept_declaration("violated", Declaration::ExpectViolated);
      leaf(Part::Keyword, Role::Keyword);
    } else if (in_.at("violated") || in_.at("vacuous")) {
      leaf(Part::Keyword, Role::Modifier);
      if (!in_.at_any(property_words) || in_.at("final")) in_.fail("a property");
      property();
    } else {
      in_.fail("'violated', 'vacuous' or 'disabled'");
    }
  }

  void property() {
    kind_ = Declaration::Property;
    const std::string_view keyword = leaf(Part::Keyword, Role::Keyword).name();
    const std::string form = fmt::format("write {} NAME: CONDITION", keyword);
    if (!at_name() && !in_.at(":", 1)) in_.fail("a name", form);
    name_ = name();
    parameters();
    if (keyword == "step" && in_.accept("on")) pattern();
    if (!in_.accept(":")) in_.fail("':'", form);
    expression(Role::Condition);
  }

  void pattern() {
    const Start start = here();
    alternative();
    while (in_.accept("or")) alternative();
    finish(start, Part::Pattern, Role::Pattern);
  }

  void alternative() {
    const Start start = here();
    name();
    const bool is_call = in_.accept("(");
    if (is_call) list_until(")", [&] { pattern_argument(); });
    finish(start, is_call ? Expression::Call : Expression::Name, Role::Item);
  }

  void pattern_argument() {
    const Start start = here();
    if (in_.accept("let")) {
      finish(start, Part::Binder, Role::Item, name());
    } else {
      element(true);
    }
  }

  // Types.

  void type(Role role) {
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

  // Statements.

  void block(Role role, bool returns_value) {
    const TokenCursor::Nesting nesting(in_);
    if (in_.at("=")) in_.fail("'{'", "write == to compare");
    const Start start = here();
    in_.expect("{");
    while (!in_.accept("}")) {
      const bool starts_declaration = at_declaration() && !in_.at("var") && in_.peek(1).kind == Token::Kind::Word;
      if (in_.at_end() || starts_declaration) {
        in_.fail("'}'", fmt::format("the '{{' on line {} is still open", start.first.location().line));
      }
      if (!in_.accept(";")) statement(returns_value);
    }
    finish(start, Statement::Block, role);
  }

  void statement(bool returns_value) {
    const Start start = here();
    if (in_.at("let") || in_.at("var")) {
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
      const bool ends = in_.at("}") || in_.at(";");
      if (!ends && (returns_value || in_.peek().span.location().line == start.first.location().line))
        expression(Role::Value);
      finish(start, Statement::Return, Role::Item);
    } else if (in_.accept("assert")) {
      expression(Role::Condition);
      if (in_.accept(",")) string(Role::Message);
      finish(start, Statement::Assert, Role::Item);
    } else {
      assignment_or_call();
    }
  }

  /// A chain of `else if` is read in a loop, because it is long where it is not deep.
  void conditional(bool returns_value) {
    std::vector<Start> arms;
    bool has_else = false;
    do {
      arms.push_back(here());
      in_.take();
      expression(Role::Condition);
      block(Role::Body, returns_value);
      has_else = in_.accept("else");
    } while (has_else && in_.at("if"));
    if (has_else) block(Role::Otherwise, returns_value);
    for (; !arms.empty(); arms.pop_back())
      finish(arms.back(), Statement::If, arms.size() > 1 ? Role::Otherwise : Role::Item);
  }

  void assignment_or_call() {
    const Start start = here();
    if (!at_name()) in_.fail("a statement");
    postfix(Role::Base);
    if (in_.at_any(words("=", "+=", "-=", "|=", "&="))) {
      const Span sign = in_.take().span;
      expression(Role::Value);
      finish(start, Statement::Assign, Role::Item, sign);
      return;
    }
    Syntax& call = stack_.back();
    if (!call.is(Expression::Call) && !call.is(Expression::Method)) in_.fail("'='", advice_on_statement(call));
    call.role = Role::Value;
    finish(start, Statement::Call, Role::Item);
  }

  std::string advice_on_statement(const Syntax& start) const {
    if (start.is(Expression::Name, "elif")) return "write 'else if'";
    if (start.is(Expression::Name, "continue")) return "there is no 'continue'; put the rest of the loop in an 'if'";
    const bool is_shorthand = in_.at("=", 1) || (in_.at("+") && in_.at("+", 1)) || (in_.at("-") && in_.at("-", 1));
    return is_shorthand ? "the assignments are =, +=, -=, |= and &=" : "a statement is an assignment or a call";
  }

  // Expressions.

  void expression(Role role) { operation(Implies, role); }

  void nested(Level lowest, Role role) {
    const TokenCursor::Nesting nesting(in_);
    operation(lowest, role);
  }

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

  void operation(Level lowest, Role role) {
    const Start start = here();
    operand();
    for (auto level = operator_level(); level && *level >= lowest; level = operator_level()) {
      const Span sign = in_.take().span;
      if (sign.text() == "not") in_.take();
      const auto tighter = static_cast<Level>(*level + 1);
      if (*level == Implies) {
        nested(Implies, Role::Item);
      } else {
        operation(tighter, Role::Item);
      }
      while ((*level == And || *level == Or) && in_.accept(sign.text())) operation(tighter, Role::Item);
      finish(start, Expression::Binary, Role::Item, sign);
      if ((*level == Comparison || *level == Range) && operator_level() == level) {
        throw InputError(in_.peek().span, "these operators cannot be chained", "join two comparisons with 'and'");
      }
    }
    stack_.back().role = role;
  }

  void operand() {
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

  void postfix(Role role) {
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

  void primary(Role role) {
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

  void string(Role role) {
    if (in_.peek().kind != Token::Kind::String) in_.fail("a string in double quotes");
    Syntax& node = leaf(Expression::String, role);
    node.text = string_value(in_.previous());
  }

  void name_or_call(Role role) {
    const Start start = here();
    name();
    finish(start, arguments() ? Expression::Call : Expression::Name, role);
  }

  /// Returns whether there was a list of arguments.
  bool arguments() {
    if (!in_.accept("(")) return false;
    list_until(")", [&] { element(true); });
    return true;
  }

  void element(bool may_have_label) {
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
  Span name_in_domain() {
    const Span word = name();
    in_.expect("in");
    nested(Range, Role::Domain);
    return word;
  }

  Span whole_;
  SyntaxTree tree_;
  TokenCursor in_;
  ErrorLog& errors_;
  std::vector<Syntax> stack_;
  Declaration kind_ = Declaration::Unknown;
  /// The name of the declaration that is being read. It is empty where there is none.
  Span name_;
};

}  // namespace

SyntaxTree parse_file(const SourceFile& file, ErrorLog& errors) { return Parser(file, errors).file(); }

SyntaxTree parse_expressions(const SourceFile& file) {
  ErrorLog errors;
  Parser parser(file, errors);
  errors.throw_if_failed();
  return parser.expressions();
}

}  // namespace vervet::vet
