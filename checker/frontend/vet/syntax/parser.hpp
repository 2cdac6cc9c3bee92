// Recursive descent, with precedence climbing for operators. Each rule pushes one node on a stack, and takes its
// children from the top of that stack. So after an error, the stack still holds every node that was complete.
// Few words are reserved. Any other keyword counts as one only where the text could not be read with it as a name.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "frontend/vet/syntax/tree.hpp"

namespace vervet::vet::parsing {

using Role = Syntax::Role;

template <class... Texts>
constexpr auto words(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

inline constexpr auto property_words =
    words("invariant", "initially", "step", "reachable", "ltl", "ctl", "final", "scenario", "refines");
inline constexpr auto action_modifiers = words("urgent", "spontaneous");
inline constexpr auto declaration_words =
    words("import", "const", "type", "enum", "record", "var", "init", "def", "action", "after", "fair", "strong",
          "expect", "process", "assume", "urgent", "spontaneous");

enum Level : uint8_t { Implies, Or, And, Not, Comparison, Range, Union, Intersection, Sum, Product, Sign };

/// Whether there is a line break between the two.
bool starts_line(const Span& before, const Span& span);

class Parser {
 public:
  Parser(const SourceFile& file, ErrorLog& errors);

  SyntaxTree file();
  SyntaxTree expressions();
  SyntaxTree lone_pattern();

 private:
  /// Where a node starts, on the stack and in the text.
  struct Start {
    size_t stack_size = 0;
    Span first;
  };

  // parser.cpp
  Start here() const;
  Syntax& wrap(const Start& start, Syntax::Kind kind, Role role, const Span& word);
  Syntax& finish(const Start& start, Syntax::Kind kind, Role role, const Span& word);
  Syntax& finish(const Start& start, Syntax::Kind kind, Role role);
  Syntax& leaf(Syntax::Kind kind, Role role);
  SyntaxTree finish_tree();
  bool at_declaration() const;
  bool at_name(size_t ahead = 0) const;
  size_t after_brackets(size_t ahead) const;
  size_t after_postfix(size_t ahead) const;
  void named_leaf(Syntax::Kind kind, Role role);
  Span name();
  void list_until(std::string_view closer, const std::function<void()>& item);

  // declaration_rules.cpp
  void declaration();
  void skip_declaration(size_t start, uint32_t column);
  void break_what_was_cut_short(size_t count, const Span& stray);
  bool accept_declaration(std::string_view keyword, Declaration kind);
  void declaration_parts();
  [[noreturn]] void fail_declaration() const;
  void type_and_value(bool may_lack_value);
  void member();
  void settings();
  void annotation(Syntax::Kind kind, Role role);
  void typed_name(const Start& start);
  void parameters();
  void parameter();
  void function();
  void action();
  void modified_action();
  void fairness();
  void expectation();
  void property();
  void named_condition(std::string_view keyword);
  void pattern();
  void alternative();
  void dotted_name(Role role);
  void pattern_argument();

  // statement_rules.cpp
  void block(Role role, bool returns_value);
  void refuse_if_unclosed(const Span& brace) const;
  bool at_bare_action() const;
  bool accept_statement(std::string_view keyword);
  bool at_assignment(size_t ahead) const;
  void statement(bool returns_value);
  void filter_of_choice();
  void arm_body(bool returns_value);
  void conditional(bool returns_value);
  void assignment_or_call();
  std::string advice_on_statement(const Syntax& start) const;

  // expression_rules.cpp
  void type(Role role);
  void expression(Role role);
  void nested(Level lowest, Role role);
  std::optional<Level> operator_level(size_t ahead = 0) const;
  void refuse_foreign_operator() const;
  void operation(Level lowest, Role role);
  void operand();
  void postfix(Role role);
  void primary(Role role);
  bool at_match_value() const;
  bool at_arm(size_t ahead) const;
  void subject_and_arms(const std::function<void()>& right_side);
  void variant();
  void binder();
  void string(Role role);
  void name_or_call(Role role);
  bool arguments();
  void element(bool may_have_label);
  Span name_in_domain();

  Span whole_;
  SyntaxTree tree_;
  TokenCursor in_;
  ErrorLog& errors_;
  std::vector<Syntax> stack_;
  Declaration kind_ = Declaration::Unknown;
  /// The name of the declaration that is being read. It is empty where there is none.
  Span name_;
  std::string description_;
};

}  // namespace vervet::vet::parsing
