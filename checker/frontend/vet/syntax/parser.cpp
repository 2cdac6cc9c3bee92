// The tokens of the language, and what all of the rules share: building nodes, and looking ahead.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "frontend/vet/advice.hpp"
#include "frontend/vet/syntax/parser.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet::parsing {
namespace {

constexpr auto punctuation =
    words("==", "!=", "<=", ">=", "+=", "-=", "|=", "&=", "->", "..", "&&", "||", "=>", "(", ")", "[", "]", "{", "}",
          ",", ":", ";", ".", "=", "<", ">", "+", "-", "*", "/", "%", "|", "&", "!", "@");
constexpr auto quotes = words("\"", "\"");
constexpr Lexicon lexicon{.line_comment = "//",
                          .description_comment = "///",
                          .symbols = punctuation,
                          .quotes = quotes,
                          .advice = advice_on_syntax};
constexpr auto reserved = words("and", "or", "not", "implies", "in", "for", "while", "break", "if", "then", "else",
                                "let", "var", "return", "assert", "when", "true", "false", "none");

}  // namespace

bool starts_line(const Span& before, const Span& span) {
  return Span{span.file, before.end, span.begin}.text().find('\n') != std::string_view::npos;
}

Parser::Parser(const SourceFile& file, ErrorLog& errors)
    : whole_{&file, 0, static_cast<uint32_t>(file.text().size())},
      tree_{scan(whole_, lexicon, errors)},
      in_(whole_, tree_.tokens, lexicon, ir::limits::nesting),
      errors_(errors) {}

SyntaxTree Parser::file() {
  while (!in_.at_end()) {
    if (!in_.accept(";")) declaration();
  }
  for (Syntax& node : stack_) node.broken |= std::ranges::any_of(tree_.tokens_in(node.span), &Token::malformed);
  // A comment that never ends takes the rest of a declaration with it.
  if (!stack_.empty() && tree_.tokens.back().malformed)
    break_what_was_cut_short(stack_.size(), tree_.tokens.back().span);
  return finish_tree();
}

SyntaxTree Parser::expressions() {
  expression(Role::Item);
  while (in_.accept(",") && !in_.at_end()) expression(Role::Item);
  if (!in_.at_end()) in_.fail("the end");
  return finish_tree();
}

SyntaxTree Parser::lone_pattern() {
  pattern();
  if (!in_.at_end()) in_.fail("'or' or the end");
  return finish_tree();
}

Parser::Start Parser::here() const { return {stack_.size(), in_.peek().span}; }

/// Replaces what was pushed since `start` by one node that holds it.
Syntax& Parser::wrap(const Start& start, Syntax::Kind kind, Role role, const Span& word) {
  Syntax node{kind, role, in_.since(start.first), word};
  const auto first_child = stack_.begin() + static_cast<ptrdiff_t>(start.stack_size);
  node.children.assign(std::make_move_iterator(first_child), std::make_move_iterator(stack_.end()));
  stack_.erase(first_child, stack_.end());
  const bool is_transparent = node.is(Expression::Parenthesised) || node.is(Statement::Call);
  for (const Syntax& child : node.children)
    node.height = std::max(node.height, child.height + (is_transparent ? 0 : 1));
  return stack_.emplace_back(std::move(node));
}

Syntax& Parser::finish(const Start& start, Syntax::Kind kind, Role role, const Span& word) {
  Syntax& node = wrap(start, kind, role, word);
  if (node.height <= ir::limits::chain) return node;
  throw InputError(word, fmt::format("this chain is longer than the limit of {}", with_commas(ir::limits::chain)));
}
Syntax& Parser::finish(const Start& start, Syntax::Kind kind, Role role) {
  return finish(start, kind, role, start.first);
}

/// Makes a node of the next token.
Syntax& Parser::leaf(Syntax::Kind kind, Role role) {
  const Start start = here();
  in_.take();
  return finish(start, kind, role);
}

SyntaxTree Parser::finish_tree() {
  tree_.root = {.kind = Part::File, .span = whole_, .children = std::move(stack_)};
  return std::move(tree_);
}

bool Parser::at_declaration() const { return in_.at_any(declaration_words) || in_.at_any(property_words); }

bool Parser::at_name(size_t ahead) const {
  const Token& token = in_.peek(ahead);
  return token.kind == Token::Kind::Word && !is_reserved(token.text());
}

/// How far ahead the token is that follows the bracket which closes this one.
size_t Parser::after_brackets(size_t ahead) const {
  for (size_t depth = 0; in_.peek(ahead).kind != Token::Kind::End; ++ahead) {
    if (in_.at("(", ahead) || in_.at("[", ahead)) ++depth;
    if ((in_.at(")", ahead) || in_.at("]", ahead)) && --depth == 0) return ahead + 1;
  }
  return ahead;
}

/// How far ahead the token is that follows this name and its arguments, indices and fields.
size_t Parser::after_postfix(size_t ahead) const {
  for (++ahead; in_.at("(", ahead) || in_.at("[", ahead) || in_.at(".", ahead);)
    ahead = in_.at(".", ahead) ? ahead + 2 : after_brackets(ahead);
  return ahead;
}

void Parser::named_leaf(Syntax::Kind kind, Role role) {
  const Start start = here();
  finish(start, kind, role, name());
}

Span Parser::name() {
  if (!at_name()) in_.fail("a name", is_reserved(in_.peek().text()) ? "this word is reserved" : "");
  return in_.take().span;
}

void Parser::list_until(std::string_view closer, const std::function<void()>& item) {
  while (!in_.accept(closer)) {
    item();
    if (!in_.accept(",") && !in_.at(closer)) in_.fail(fmt::format("',' or '{}'", closer));
  }
}

}  // namespace vervet::vet::parsing

namespace vervet::vet {

bool is_reserved(std::string_view word) { return std::ranges::count(parsing::reserved, word) > 0; }

bool is_name(std::string_view text) {
  ErrorLog errors;
  bool is_one_word = false;
  errors.attempt([&] {
    const SourceFile file("", text);
    const std::vector<Token> tokens =
        scan({&file, 0, static_cast<uint32_t>(file.text().size())}, parsing::lexicon, errors);
    is_one_word = !tokens.empty() && tokens[0].kind == Token::Kind::Word && tokens[0].text() == text;
  });
  return is_one_word && !is_reserved(text);
}

std::string spelling_of(const Span& span) {
  ErrorLog errors;
  std::string spelling;
  for (const Token& token : scan(span, parsing::lexicon, errors)) {
    if (!token.is_trivia()) spelling.append(token.text()).push_back(' ');
  }
  return spelling;
}

SyntaxTree parse_file(const SourceFile& file, ErrorLog& errors) { return parsing::Parser(file, errors).file(); }

SyntaxTree parse_expressions(const SourceFile& file) {
  ErrorLog errors;
  parsing::Parser parser(file, errors);
  errors.throw_if_failed();
  return parser.expressions();
}

SyntaxTree parse_pattern(const SourceFile& file) {
  ErrorLog errors;
  parsing::Parser parser(file, errors);
  errors.throw_if_failed();
  return parser.lone_pattern();
}

}  // namespace vervet::vet
