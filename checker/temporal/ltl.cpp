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
  std::vector<Id> parts;
  for (const Formula& operand : formula.operands) parts.push_back(add(operand, positive != (formula.op == Given::Not)));
  const Op until = positive ? Op::Until : Op::Release;
  const Op release = positive ? Op::Release : Op::Until;
  const Op either = positive ? Op::Or : Op::And;
  switch (formula.op) {
    case Given::Atom: return intern({positive ? Op::Atom : Op::NegatedAtom, {}, {formula.predicate, formula.offset}});
    case Given::Not: return parts[0];
    case Given::And: return junction(positive ? Op::And : Op::Or, parts);
    case Given::Or: return junction(either, parts);
    case Given::Next: return next(parts[0]);
    case Given::Always: return temporal(release, positive ? ff : tt, parts[0]);
    case Given::Eventually: return temporal(until, positive ? tt : ff, parts[0]);
    case Given::Until: return temporal(until, parts[0], parts[1]);
    case Given::Unless: return temporal(release, parts[1], junction(either, parts));
    case Given::AX:
    case Given::EX:
    case Given::AG:
    case Given::EG:
    case Given::AF:
    case Given::EF:
    case Given::AU:
    case Given::EU: break;
  }
  throw std::logic_error("a CTL operator in an LTL formula");
}

Ltl::Id Ltl::junction(Op op, const std::vector<Id>& operands) {
  const Id decisive = op == Op::And ? ff : tt;
  std::set<Id> parts;
  for (const Id operand : operands) {
    const Node& node = (*this)[operand];
    if (node.op == op) {
      parts.insert(node.operands.begin(), node.operands.end());
    } else {
      parts.insert(operand);
    }
  }
  for (const Id part : std::vector(parts.begin(), parts.end())) {
    const Node& node = (*this)[part];
    const auto opposite = node.op == Op::Atom ? ids_.find({Op::NegatedAtom, {}, node.atom}) : ids_.end();
    if (part == decisive || (opposite != ids_.end() && parts.contains(opposite->second))) return decisive;
    // `always(f)` says f already. Dropping f keeps n recurrences from making 2^n states.
    if (op != Op::And || !is_always(part)) continue;
    const Id inner = node.operands[1];
    parts.erase(inner);
    if ((*this)[inner].op != Op::And) continue;
    for (const Id conjunct : (*this)[inner].operands) parts.erase(conjunct);
  }
  return parts.size() == 1 ? *parts.begin() : intern({op, {parts.begin(), parts.end()}});
}

Ltl::Id Ltl::next(Id operand) { return operand == tt || operand == ff ? operand : intern({Op::Next, {operand}}); }

Ltl::Id Ltl::temporal(Op op, Id left, Id right) {
  const bool is_until = op == Op::Until;
  if (right == tt || right == ff || left == right || left == (is_until ? ff : tt)) return right;
  if ((*this)[right].op == op && (*this)[right].operands[0] == left) return right;
  // Whether something recurs, or settles, does not depend on where one starts to look.
  const bool recurs = is_always(right) && is_eventually((*this)[right].operands[1]);
  const bool settles = is_eventually(right) && is_always((*this)[right].operands[1]);
  return recurs || settles ? right : intern({op, {left, right}});
}

std::vector<Ltl::Id> Ltl::disjuncts(Id formula) {
  const Node& node = (*this)[formula];
  std::vector<Id> parts;
  if (node.op == Op::Or) {
    for (const Id operand : node.operands) std::ranges::copy(disjuncts(operand), std::back_inserter(parts));
  } else if (is_eventually(formula)) {
    for (const Id part : disjuncts(node.operands[1])) parts.push_back(temporal(Op::Until, tt, part));
  } else {
    parts.push_back(formula);
  }
  return parts;
}

bool Ltl::holds_when_stuttering(Id formula, const std::function<bool(Atom)>& truth) const {
  const Node& node = (*this)[formula];
  const auto holds = [&](Id operand) { return holds_when_stuttering(operand, truth); };
  switch (node.op) {
    case Op::Atom: return truth(node.atom);
    case Op::NegatedAtom: return !truth(node.atom);
    case Op::And: return std::ranges::all_of(node.operands, holds);
    case Op::Or: return std::ranges::any_of(node.operands, holds);
    case Op::Next:
    case Op::Until:
    case Op::Release: break;
  }
  return holds(node.operands.back());
}

}  // namespace vervet::temporal
