// The rules for declarations, and how reading goes on after an error. Each rule sets `kind_` and `name_` as soon as it
// knows them, so that they outlast an error.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "frontend/vet/advice.hpp"
#include "frontend/vet/syntax/parser.hpp"
#include "support/text.hpp"

namespace vervet::vet::parsing {
namespace {

uint32_t column_of(const Span& span) { return span.location().column; }

}  // namespace

void Parser::declaration() {
  const Start start = here();
  const size_t position = in_.position();
  description_ = in_.peek().description;
  const bool shares_line =
      position > 0 && in_.previous().text() != ";" && !starts_line(in_.previous().span, start.first);
  kind_ = Declaration::Unknown;
  name_ = {start.first.file, start.first.begin, start.first.begin};
  bool broken = false;
  try {
    while (in_.at("@")) {
      annotation(Part::Annotation, Role::Annotation);
      if (!description_.empty() && !in_.peek().description.empty()) description_ += ' ';
      description_ += in_.peek().description;
    }
    declaration_parts();
  } catch (const InputError& error) {
    errors_.note(error);
    if (kind_ == Declaration::Unknown || shares_line) break_what_was_cut_short(start.stack_size, start.first);
    skip_declaration(position, column_of(start.first));
    broken = true;
  }
  Syntax& node = wrap(start, kind_, Role::Item, name_);
  node.text = description_;
  node.broken = broken;
}

/// Goes on at the next line that starts a declaration no further in than the broken one.
void Parser::skip_declaration(size_t start, uint32_t column) {
  if (in_.position() == start) in_.take();
  for (; !in_.at_end(); in_.take()) {
    const bool looks_like_one = at_declaration() || in_.at("@") || (at_name() && in_.peek(1).kind == Token::Kind::Word);
    const Span& next = in_.peek().span;
    if (looks_like_one && starts_line(in_.previous().span, next) && column_of(next) <= column && !errors_.is_full())
      return;
  }
}

/// What looks like a whole declaration before stray text may be only a piece of one, which is not worth checking.
/// `var q: list of bool` is no variable of a type `list`. The stack holds the earlier declarations up to `count`.
void Parser::break_what_was_cut_short(size_t count, const Span& stray) {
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

bool Parser::accept_declaration(std::string_view keyword, Declaration kind) {
  if (!in_.accept(keyword)) return false;
  kind_ = kind;
  return true;
}

void Parser::declaration_parts() {
  if (accept_declaration("import", Declaration::Import)) {
    string(Role::Value);
    if (in_.accept("as")) named_leaf(Expression::Name, Role::Alias);
    settings();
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
  } else if (in_.at_any(action_modifiers)) {
    modified_action();
  } else if (accept_declaration("process", Declaration::Process)) {
    name_ = name();
    parameters();
    block(Role::Body, false);
  } else if (accept_declaration("assume", Declaration::Assume)) {
    named_condition("assume");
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

void Parser::fail_declaration() const {
  std::vector<std::string> known(declaration_words.begin(), declaration_words.end());
  known.insert(known.end(), property_words.begin(), property_words.end());
  const std::string_view last = in_.previous().text();
  if (last == "always" || last == "eventually" || last == "next") in_.fail("'('", fmt::format("write {}(…)", last));
  const std::string hint = advise(advice_on_syntax, "a declaration", in_.peek().text());
  in_.fail("a declaration", hint.empty() ? suggest(in_.peek().text(), known) : hint);
}

void Parser::type_and_value(bool may_lack_value) {
  const bool has_type = in_.accept(":");
  if (has_type) type(Role::Type);
  if (in_.accept("=")) {
    expression(Role::Value);
  } else if (!has_type || !may_lack_value) {
    in_.fail(has_type ? "'='" : "':' or '='");
  }
}

void Parser::member() {
  const Start start = here();
  const Span word = name();
  const Start fields = here();
  if (in_.accept("(")) {
    list_until(")", [&] { typed_name(here()); });
    finish(fields, Part::Parameters, Role::Parameters);
  }
  finish(start, Part::Member, Role::Item, word);
}

void Parser::settings() {
  if (!in_.accept("with")) return;
  do {
    const Start start = here();
    dotted_name(Role::Base);
    const Span word = stack_.back().span;
    in_.expect("=");
    expression(Role::Value);
    finish(start, Part::Setting, Role::Item, word);
  } while (in_.accept(","));
}

void Parser::annotation(Syntax::Kind kind, Role role) {
  const Start start = here();
  in_.take();
  const Span word = name();
  if (!arguments()) in_.fail("'('", "write @requirement(\"R-1\") or @weight(2)");
  finish(start, kind, role, word);
}

void Parser::typed_name(const Start& start) {
  const Span word = name();
  in_.expect(":");
  type(Role::Type);
  finish(start, Part::Parameter, Role::Item, word);
}

void Parser::parameters() {
  const Start start = here();
  if (!in_.accept("(")) return;
  list_until(")", [&] { parameter(); });
  finish(start, Part::Parameters, Role::Parameters);
}

void Parser::parameter() {
  const Start start = here();
  if (in_.at("observed") && !in_.at(":", 1) && !in_.at("in", 1)) leaf(Part::Keyword, Role::Modifier);
  if (in_.at("in", 1)) {
    finish(start, Part::Parameter, Role::Item, name_in_domain());
  } else {
    typed_name(start);
  }
}

void Parser::function() {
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

void Parser::action() {
  name_ = kind_ == Declaration::Action ? name() : in_.previous().span;
  parameters();
  const bool has_result = kind_ == Declaration::Action && in_.accept("->");
  if (has_result) type(Role::Type);
  if (in_.accept("when")) expression(Role::Condition);
  if (kind_ == Declaration::Action) {
    const bool assumes_first = in_.accept("assume");
    if (assumes_first) expression(Role::Assumption);
    if (in_.accept("urgent")) {
      in_.expect("when");
      expression(Role::Urgency);
    }
    if (!assumes_first && in_.accept("assume")) expression(Role::Assumption);
  }
  block(Role::Body, has_result);
}

void Parser::modified_action() {
  const std::string_view first = leaf(Part::Keyword, Role::Modifier).name();
  if (in_.at_any(action_modifiers) && !in_.at(first)) leaf(Part::Keyword, Role::Modifier);
  if (!accept_declaration("action", Declaration::Action)) in_.fail("'action'");
  action();
}

void Parser::fairness() {
  kind_ = Declaration::Fair;
  if (in_.at("strong")) leaf(Part::Keyword, Role::Modifier);
  in_.expect("fair");
  pattern();
  if (in_.accept("when")) expression(Role::Condition);
}

void Parser::expectation() {
  if (accept_declaration("disabled", Declaration::ExpectDisabled)) {
    pattern();
  } else if (in_.at("violated") && (in_.at("deadlock", 1) || in_.at("errors", 1) || in_.at("time", 1))) {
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

void Parser::property() {
  if (accept_declaration("scenario", Declaration::Scenario)) {
    name_ = name();
    block(Role::Body, false);
  } else if (accept_declaration("refines", Declaration::Refines)) {
    name_ = name();
    if (!in_.accept(":")) in_.fail("':'", "write refines NAME: \"FILE\"");
    string(Role::Value);
    settings();
  } else {
    kind_ = Declaration::Property;
    named_condition(leaf(Part::Keyword, Role::Keyword).name());
  }
}

void Parser::named_condition(std::string_view keyword) {
  const std::string form = fmt::format("write {} NAME: CONDITION", keyword);
  if (!at_name() && !in_.at(":", 1)) in_.fail("a name", form);
  name_ = name();
  if (kind_ == Declaration::Property) parameters();
  if (keyword == "step" && in_.accept("on")) pattern();
  if (!in_.accept(":")) in_.fail("':'", form);
  expression(Role::Condition);
}

void Parser::pattern() {
  const Start start = here();
  if (in_.at("not")) leaf(Part::Keyword, Role::Modifier);
  if (in_.at("(")) in_.fail("a name", "a pattern needs no brackets: 'not a or b' leaves out both");
  alternative();
  while (in_.accept("or")) alternative();
  finish(start, Part::Pattern, Role::Pattern);
}

void Parser::alternative() {
  const Start start = here();
  dotted_name(Role::Item);
  if (!in_.accept("(")) return;
  // The name becomes the word of the call, as it does in an expression.
  Syntax callee = std::move(stack_.back());
  stack_.pop_back();
  std::ranges::move(callee.children, std::back_inserter(stack_));
  list_until(")", [&] { pattern_argument(); });
  finish(start, callee.is(Expression::Name) ? Expression::Call : Expression::Method, Role::Item, callee.word);
}

void Parser::dotted_name(Role role) {
  const Start start = here();
  named_leaf(Expression::Name, Role::Base);
  while (in_.accept(".")) finish(start, Expression::Field, Role::Base, name());
  stack_.back().role = role;
}

void Parser::pattern_argument() {
  const Start start = here();
  if (in_.accept("let")) {
    finish(start, Part::Binder, Role::Item, name());
  } else {
    element(true);
  }
}

}  // namespace vervet::vet::parsing
