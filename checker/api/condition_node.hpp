// The inside of a Condition.
#pragma once

#include <vervet/condition.hpp>

#include "system/formula.hpp"

namespace vervet::api::detail {

struct ConditionNode {
  enum class Kind : uint8_t { Test, Taken, Enabled, Operator, Implies, LeadsTo };

  Kind kind = Kind::Operator;
  /// Of an Operator.
  Formula::Op op = Formula::Op::Atom;
  std::vector<Condition> operands;
  std::string text;
  /// Of a Test.
  const Type* state = nullptr;
  TestFunction test;
  /// Of Taken and Enabled.
  Steps steps;
  // Whether it or anything under it is such.
  bool has_ltl = false;
  bool has_ctl = false;
  bool has_taken = false;

  bool is_temporal() const { return has_ltl || has_ctl; }
};

/// "tick or press(1)".
std::string describe(const Steps& steps);

}  // namespace vervet::api::detail
