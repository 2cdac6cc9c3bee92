#include "temporal/ctl_evaluator.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace vervet::temporal {
namespace {

using Op = Formula::Op;

StateSet complement(StateSet states) {
  for (uint8_t& flag : states) flag ^= 1;
  return states;
}

StateSet union_of(StateSet a, const StateSet& b) {
  std::ranges::transform(a, b, a.begin(), std::bit_or<uint8_t>());
  return a;
}

Automaton always_first_atom() { return {.states = {{.transitions = {{.positive = 1}}}}}; }

}  // namespace

bool is_existential(Op op) { return op == Op::EX || op == Op::EF || op == Op::EG || op == Op::EU; }

StateSet intersection(StateSet a, const StateSet& b) {
  std::ranges::transform(a, b, a.begin(), std::bit_and<uint8_t>());
  return a;
}

Subgraph::Subgraph(const FairKripkeStructure& kripke, const StateSet& states)
    : states_(states), automaton_(always_first_atom()), labelling_(states), product_{kripke, automaton_, labelling_} {}

const FairSccs& Subgraph::fair_sccs() {
  const uint32_t automaton_state = 0;
  if (!sccs_)
    sccs_.emplace(product_, std::span(&automaton_state, 1),
                  [&](ProductState node) { return states_[number_of(node.state)] != 0; });
  return *sccs_;
}

StateSet Subgraph::fair_ends() {
  StateSet ends(states_, states_.get_allocator());
  for (uint32_t id = 0; id < ends.size(); ++id)
    ends[id] = ends[id] != 0 && (product_.kripke.can_stop(StateId{id}) || fair_sccs().contains({StateId{id}}));
  return ends;
}

StateSet CtlEvaluator::where(const Formula& formula, bool truth, uint32_t instance, Certainty certainty) {
  if (formula.op == Op::Not) return where(formula.operands[0], !truth, instance, certainty);
  if (formula.op == Op::Atom) {
    StateSet states = states_where(kripke_, {formula.predicate, formula.offset}, instance);
    return truth ? std::move(states) : complement(std::move(states));
  }
  if (formula.op == Op::And || formula.op == Op::Or) {
    const bool needs_all = (formula.op == Op::And) == truth;
    StateSet states(kripke_.size, needs_all ? 1 : 0, &kripke_.budget.memory());
    for (const Formula& operand : formula.operands) {
      const StateSet own = where(operand, truth, instance, certainty);
      states = needs_all ? intersection(std::move(states), own) : union_of(std::move(states), own);
    }
    return states;
  }
  if (is_existential(formula.op) == truth) return shown_by_one_run(formula, instance, certainty);
  return complement(
      shown_by_one_run(formula, instance, certainty == Certainty::Sure ? Certainty::Possible : Certainty::Sure));
}

StateSet CtlEvaluator::shown_by_one_run(const Formula& formula, uint32_t instance, Certainty certainty) {
  const auto operand = [&](size_t index) {
    return where(formula.operands[index], is_existential(formula.op), instance, certainty);
  };
  switch (formula.op) {
    case Op::EX:
    case Op::AX: return next(operand(0), certainty);
    case Op::EF:
    case Op::AG: return until(all_states(), operand(0), certainty);
    case Op::EG:
    case Op::AF: return forever(operand(0), certainty);
    case Op::EU: return until(operand(0), operand(1), certainty);
    case Op::AU: {
      const StateSet not_yet = operand(1);
      return union_of(until(not_yet, intersection(operand(0), not_yet), certainty), forever(not_yet, certainty));
    }
    case Op::Atom:
    case Op::Not:
    case Op::And:
    case Op::Or:
    case Op::Next:
    case Op::Always:
    case Op::Eventually:
    case Op::Until:
    case Op::Unless: break;
  }
  throw std::logic_error("this is no CTL operator");
}

StateSet CtlEvaluator::next(const StateSet& goal, Certainty certainty) const {
  StateSet states(kripke_.size, &kripke_.budget.memory());
  for (uint32_t id = 0; id < kripke_.size; ++id) {
    kripke_.budget.throw_if_stopped();
    const Edges edges = kripke_.graph.edges(StateId{id});
    states[id] =
        kripke_.may_lead_further(StateId{id}) ? certainty == Certainty::Possible : edges.empty() && goal[id] != 0;
    for (const Edge edge : edges) states[id] |= goal[number_of(edge.target)];
  }
  return states;
}

StateSet CtlEvaluator::until(const StateSet& way, StateSet goal, Certainty certainty) {
  // Most edges lead to higher ids, so one sweep downwards settles most states, and often spares listing predecessors.
  bool is_settled = true;
  for (uint32_t id = kripke_.size; id-- > 0;) {
    if (way[id] == 0 || goal[id] != 0) continue;
    kripke_.budget.throw_if_stopped();
    const Edges edges = kripke_.graph.edges(StateId{id});
    goal[id] = certainty == Certainty::Possible && kripke_.may_lead_further(StateId{id});
    for (uint32_t i = 0; i < edges.size() && goal[id] == 0; ++i) goal[id] = goal[number_of(edges[i].target)];
    is_settled &= goal[id] != 0 || edges.empty();
  }
  if (is_settled || std::ranges::find(goal, 1) == goal.end()) return goal;
  const GroupedLists<StateId>& sources = predecessors();
  BigVector<StateId> found(&kripke_.budget.memory());
  for (uint32_t id = 0; id < kripke_.size; ++id) {
    if (goal[id] != 0) found.push_back(StateId{id});
  }
  for (size_t next = 0; next < found.size(); ++next) {
    kripke_.budget.throw_if_stopped();
    if (constexpr size_t ahead = 8; next + (2 * ahead) < found.size()) {
      sources.prefetch_place(number_of(found[next + (2 * ahead)]));
      __builtin_prefetch(sources[number_of(found[next + ahead])].data());
    }
    for (const StateId source : sources[number_of(found[next])]) {
      if (way[number_of(source)] != 0 && std::exchange(goal[number_of(source)], 1) == 0) found.push_back(source);
    }
  }
  return goal;
}

StateSet CtlEvaluator::forever(const StateSet& way, Certainty certainty) {
  return until(way, Subgraph(kripke_, way).fair_ends(), certainty);
}

const GroupedLists<StateId>& CtlEvaluator::predecessors() {
  if (predecessors_) return *predecessors_;
  return predecessors_.emplace(kripke_.size, kripke_.budget.memory(), [&](const auto& add) {
    for (uint32_t id = 0; id < kripke_.size; ++id) {
      kripke_.budget.throw_if_stopped();
      for (const Edge edge : kripke_.graph.edges(StateId{id})) add(number_of(edge.target), StateId{id});
    }
  });
}

}  // namespace vervet::temporal
