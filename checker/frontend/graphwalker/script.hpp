// The part of JavaScript that models use, parsed and never run.
#pragma once

#include <string>
#include <vector>

#include "ir/op.hpp"
#include "support/source.hpp"

namespace vervet::graphwalker {

/// What a view calls the place where a walk is, and the index that stands for it among the variables.
inline constexpr std::string_view place_name = "vertex";
inline constexpr int64_t place_index = -1;

struct Term {
  enum class Kind : uint8_t { Boolean, Number, String, Name, Operation };

  Kind kind = Kind::Number;
  int64_t number = 0;
  /// A string's value, or a name with its dots.
  std::string text;
  ir::Op op = ir::Op::Literal;
  /// `===` and `!==` convert nothing.
  bool is_strict = false;
  std::vector<Term> operands;

  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(*this);
    for (const Term& operand : operands) operand.for_each(visit);
  }
  /// Once names have been resolved to indices.
  template <class Visit>
  void for_each_variable(const Visit& visit) const {
    for_each([&](const Term& term) {
      if (term.kind == Kind::Name && term.number != place_index) visit(static_cast<size_t>(term.number));
    });
  }
};

/// `n++` is `n = n + 1`, and `a = b = 0` is `b = 0` and then `a = b`.
struct Assignment {
  std::string name;
  Term value;
};

// These throw an InputError that says only what is wrong, for the caller to say where.
std::vector<Assignment> parse_actions(const std::string& script);
/// Nothing if the guard is empty.
std::vector<Term> parse_guard(const std::string& script);
/// Expressions with commas between them, and the text of each.
std::vector<std::pair<std::string, Term>> parse_view(const std::string& text);

}  // namespace vervet::graphwalker
