#include "temporal/ltl.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace vervet::temporal {

Ltl::Ltl() {
  intern({Op::And});
  intern({Op::Or});
}

Ltl::Id Ltl::intern(Node node) {
  const auto [entry, is_new] = ids_.emplace(std::move(node), nodes_.size());
  if (is_new) nodes_.push_back(&entry->first);
  return entry->second;
}

Ltl::Id Ltl::add(const Formula& formula, bool positive) {
  using Given = Formula::Op;
  if (formula.op == Given::Atom)
    return intern({positive ? Op::Holds : Op::Fails, {}, {formula.predicate, formula.offset}});
  if (formula.op == Given::Not) return add(formula.operands[0], !positive);
  std::vector<Id> parts;
  for (const Formula& operand : formula.operands) parts.push_back(add(operand, positive));
  const Op until = positive ? Op::Until : Op::Release;
  const Op release = positive ? Op::Release : Op::Until;
  const Op either = positive ? Op::Or : Op::And;
  switch (formula.op) {
    case Given::And: return junction(positive ? Op::And : Op::Or, parts);
    case Given::Or: return junction(either, parts);
    case Given::Next: return next(parts[0]);
    case Given::Always: return temporal(release, positive ? no : yes, parts[0]);
    case Given::Eventually: return temporal(until, positive ? yes : no, parts[0]);
    case Given::Until: return temporal(until, parts[0], parts[1]);
    case Given::Unless: return temporal(release, parts[1], junction(either, parts));
    default: throw std::logic_error("a CTL operator in an LTL formula");
  }
}

Ltl::Id Ltl::junction(Op op, const std::vector<Id>& operands) {
  const Id decisive = op == Op::And ? no : yes;
  std::set<Id> parts;
  for (const Id operand : operands) {
    const Node& node = (*this)[operand];
    node.op == op ? parts.insert(node.operands.begin(), node.operands.end()) : void(parts.insert(operand));
  }
  for (const Id part : std::vector(parts.begin(), parts.end())) {
    const Node& node = (*this)[part];
    const auto opposite = node.op == Op::Holds ? ids_.find({Op::Fails, {}, node.atom}) : ids_.end();
    if (part == decisive || (opposite != ids_.end() && parts.contains(opposite->second))) return decisive;
    // `always(f)` says f already. Dropping f keeps n recurrences from making 2^n states.
    if (op != Op::And || !is_always(part)) continue;
    const Id inner = node.operands[1];
    parts.erase(inner);
    for (const Id conjunct : (*this)[inner].op == Op::And ? (*this)[inner].operands : std::vector<Id>{})
      parts.erase(conjunct);
  }
  return parts.size() == 1 ? *parts.begin() : intern({op, {parts.begin(), parts.end()}});
}

Ltl::Id Ltl::next(Id operand) { return operand == yes || operand == no ? operand : intern({Op::Next, {operand}}); }

Ltl::Id Ltl::temporal(Op op, Id left, Id right) {
  const bool is_until = op == Op::Until;
  if (right == yes || right == no || left == right || left == (is_until ? no : yes)) return right;
  if ((*this)[right].op == op && (*this)[right].operands[0] == left) return right;
  // Whether something recurs, or settles, does not depend on where one starts to look.
  const bool recurs = is_always(right) && is_eventually((*this)[right].operands[1]);
  const bool settles = is_eventually(right) && is_always((*this)[right].operands[1]);
  return recurs || settles ? right : intern({op, {left, right}});
}

std::vector<Ltl::Id> Ltl::alternatives(Id formula) {
  const Node& node = (*this)[formula];
  std::vector<Id> parts;
  if (node.op == Op::Or) {
    for (const Id operand : node.operands) std::ranges::copy(alternatives(operand), std::back_inserter(parts));
  } else if (is_eventually(formula)) {
    for (const Id part : alternatives(node.operands[1])) parts.push_back(temporal(Op::Until, yes, part));
  } else {
    parts.push_back(formula);
  }
  return parts;
}

bool Ltl::holds_at_rest(Id formula, const std::function<bool(Atom)>& truth) const {
  const Node& node = (*this)[formula];
  const auto holds = [&](Id operand) { return holds_at_rest(operand, truth); };
  switch (node.op) {
    case Op::Holds: return truth(node.atom);
    case Op::Fails: return !truth(node.atom);
    case Op::And: return std::ranges::all_of(node.operands, holds);
    case Op::Or: return std::ranges::any_of(node.operands, holds);
    default: return holds(node.operands.back());
  }
}

}  // namespace vervet::temporal
