// LTL in negation normal form, with each distinct formula made once, and simplified as it is made
// (the rules are among those of Somenzi and Bloem, "Efficient Büchi automata from LTL formulae", 2000).
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "system/formula.hpp"

namespace vervet::temporal {

struct Atom {
  PredicateId predicate{};
  uint32_t offset = 0;

  auto operator<=>(const Atom&) const = default;
};

class Ltl {
 public:
  using Id = uint32_t;
  enum class Op : uint8_t { Atom, NegatedAtom, And, Or, Next, Until, Release };
  struct Node {
    Op op = Op::And;
    std::vector<Id> operands;
    Atom atom;

    auto operator<=>(const Node&) const = default;
  };
  /// The formulas true and false.
  static constexpr Id tt = 0;
  static constexpr Id ff = 1;

  Ltl();

  const Node& operator[](Id formula) const { return *nodes_[formula]; }
  /// Adds the formula if `positive`, and else its negation.
  Id add(const Formula& formula, bool positive);
  Id junction(Op op, const std::vector<Id>& operands);
  /// Formulas whose disjunction is equivalent to this one. Each makes a smaller automaton.
  std::vector<Id> disjuncts(Id formula);
  /// Whether it holds of a run in which nothing ever changes.
  bool holds_when_stuttering(Id formula, const std::function<bool(Atom)>& truth) const;
  bool is_always(Id formula) const { return (*this)[formula].op == Op::Release && (*this)[formula].operands[0] == ff; }
  bool is_eventually(Id formula) const {
    return (*this)[formula].op == Op::Until && (*this)[formula].operands[0] == tt;
  }

 private:
  Id intern(Node node);
  Id next(Id operand);
  /// Makes an Until or a Release.
  Id temporal(Op op, Id left, Id right);

  std::map<Node, Id> ids_;
  std::vector<const Node*> nodes_;
};

}  // namespace vervet::temporal
