// A temporal formula whose leaves are the predicates of a model.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "system/ids.hpp"

namespace vervet {

struct Formula {
  enum class Op : uint8_t {
    Atom,
    Not,
    And,  // of any number of operands: of none, it is true
    Or,
    // LTL
    Next,
    Always,
    Eventually,
    Until,
    Unless,
    // CTL
    AX,
    EX,
    AG,
    EG,
    AF,
    EF,
    AU,
    EU,
  };

  /// What the user wrote, where that decides which parts are triggers.
  enum class Origin : uint8_t {
    Plain,
    Implication,  // an Or of the negated left side and the right side
    ForAll,       // an And of one copy for each value
    Other,        // something that has no triggers inside, such as a side of `==`
  };

  Op op = Op::And;
  std::vector<Formula> operands;
  /// For instance `i` of its property, an atom means instance `offset + i` of `predicate`.
  PredicateId predicate{};
  uint32_t offset = 0;
  /// The formula as the user wrote it.
  std::string text;
  Origin origin = Origin::Plain;
  /// In a `leads_to` of two atoms, the most time that may pass before the outcome.
  std::optional<int64_t> within;

  static Formula of(Op op, Formula operand) {
    Formula formula{.op = op};
    formula.operands.push_back(std::move(operand));
    return formula;
  }
  static Formula of(Op op, Formula left, Formula right) {
    Formula formula = of(op, std::move(left));
    formula.operands.push_back(std::move(right));
    return formula;
  }
  static Formula implies(Formula trigger, Formula outcome) {
    Formula formula = of(Op::Or, of(Op::Not, std::move(trigger)), std::move(outcome));
    formula.origin = Origin::Implication;
    return formula;
  }
  static Formula leads_to(Formula trigger, Formula outcome) {
    return of(Op::Always, implies(std::move(trigger), of(Op::Eventually, std::move(outcome))));
  }

  bool is_next() const { return op == Op::Next || op == Op::AX || op == Op::EX; }
  bool is_temporal() const { return op >= Op::Next || std::ranges::any_of(operands, &Formula::is_temporal); }

  template <class Visit>
  void for_each_atom(const Visit& visit) const {
    if (op == Op::Atom) visit(*this);
    for (const Formula& operand : operands) operand.for_each_atom(visit);
  }
};

}  // namespace vervet
