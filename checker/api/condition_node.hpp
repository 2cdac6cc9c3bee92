// The syntax tree behind a Condition.
#pragma once

#include <vervet/condition.hpp>

#include "system/formula.hpp"

namespace vervet::api::detail {

struct ConditionNode {
  enum class Kind : uint8_t { Test, Taken, Enabled, Operator, Implies, LeadsTo };

  Kind kind = Kind::Operator;
  /// This is Atom unless the kind is Operator.
  Formula::Op op = Formula::Op::Atom;
  std::vector<Condition> operands;
  std::string text;
  // A Test has these: the type of state that it takes, and its function.
  const Type* state = nullptr;
  TestFunction test;
  /// Taken and Enabled ask about these steps.
  Steps steps;
  // Whether this node, or one below it, is an LTL operator, a CTL operator or `taken`.
  bool has_ltl = false;
  bool has_ctl = false;
  bool has_taken = false;

  bool is_temporal() const { return has_ltl || has_ctl; }
};

/// The pattern as text, such as "tick or press(1)".
std::string describe(const Steps& steps);

}  // namespace vervet::api::detail
