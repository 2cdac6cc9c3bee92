// The part of JavaScript that drawings use. It is parsed and compiled, and never run as JavaScript.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/graphwalker/drawing.hpp"
#include "ir/op.hpp"

namespace vervet::graphwalker {

/// The name of the variable that says where a walk is, and the index that stands for it in a view.
inline constexpr std::string_view control_name = "vertex";
inline constexpr int64_t control_index = -1;

struct Term {
  enum class Kind : uint8_t {
    Boolean,
    Number,
    String,
    Name,
    Operation,
    OneOf,  // any of its operands, as test code chooses
    Range,  // any number from its first operand to its second, likewise
  };

  Kind kind = Kind::Number;
  /// A constant's value or, once names are resolved, the index of a variable.
  int64_t number = 0;
  /// A string's value, or a name with its dots.
  std::string text;
  ir::Op op = ir::Op::Literal;
  /// `===` and `!==` convert nothing.
  bool is_strict = false;
  std::vector<Term> operands;
  /// These are empty for what is not written out, such as the 1 of `n++`.
  Span span;
  Span operator_span;

  bool is_chosen_by_test() const { return kind == Kind::OneOf || kind == Kind::Range; }
  /// Whether all the values that it may have are written out.
  bool has_fixed_values() const { return kind != Kind::Name && kind != Kind::Operation; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(*this);
    for (const Term& operand : operands) operand.for_each(visit);
  }
  /// Names must have been resolved.
  template <class Visit>
  void for_each_variable(const Visit& visit) const {
    for_each([&](const Term& term) {
      if (term.kind == Kind::Name && term.number != control_index) visit(static_cast<size_t>(term.number));
    });
  }
};

/// `n++` is `n = n + 1`, and `a = b = 0` is `b = 0` and then `a = b`.
struct Assignment {
  std::string name;
  Term value;
  Span span;
  /// The index of the variable, once names are resolved.
  size_t target = 0;
};

// These throw an InputError that says only what is wrong. The caller says where.
std::vector<Assignment> parse_actions(const ScriptText& script);
/// Reads lines such as `pages = 0..3; role = "guest" | "admin"`.
std::vector<Assignment> parse_test_values(const ScriptText& script);
/// Returns nothing if the guard is empty.
std::optional<Term> parse_guard(const ScriptText& script);
/// Reads expressions with commas between them, and returns each with its text.
std::vector<std::pair<std::string, Term>> parse_view(const std::string& text);

}  // namespace vervet::graphwalker
