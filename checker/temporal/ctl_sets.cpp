#include "temporal/ctl_sets.hpp"

#include <algorithm>
#include <numeric>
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

Automaton always_first_atom() { return {.states = {{.transitions = {{.holds = 1}}}}}; }

}  // namespace

bool is_existential(Op op) { return op == Op::EX || op == Op::EF || op == Op::EG || op == Op::EU; }

StateSet intersection(StateSet a, const StateSet& b) {
  std::ranges::transform(a, b, a.begin(), std::bit_and<uint8_t>());
  return a;
}

Region::Region(const Runs& runs, const StateSet& states)
    : states_(states), automaton_(always_first_atom()), letters_(states), product_{runs, automaton_, letters_} {}

const FairCycles& Region::cycles() {
  const uint32_t phase = 0;
  if (!cycles_)
    cycles_.emplace(product_, std::span(&phase, 1), [&](Node node) { return states_[number_of(node.state)] != 0; });
  return *cycles_;
}

StateSet Region::ends() {
  StateSet ends(states_, states_.get_allocator());
  for (uint32_t id = 0; id < ends.size(); ++id)
    ends[id] = ends[id] != 0 && (product_.runs.can_stop(StateId{id}) || cycles().contains({StateId{id}}));
  return ends;
}

StateSet CtlSets::where(const Formula& formula, bool truth, uint32_t instance, Certainty certainty) {
  if (formula.op == Op::Not) return where(formula.operands[0], !truth, instance, certainty);
  if (formula.op == Op::Atom) {
    StateSet states = states_where(runs_, {formula.predicate, formula.offset}, instance);
    return truth ? std::move(states) : complement(std::move(states));
  }
  if (formula.op == Op::And || formula.op == Op::Or) {
    const bool needs_all = (formula.op == Op::And) == truth;
    StateSet states(runs_.size, needs_all ? 1 : 0, &runs_.budget.memory());
    for (const Formula& operand : formula.operands)
      states = (needs_all ? intersection : union_of)(std::move(states), where(operand, truth, instance, certainty));
    return states;
  }
  if (is_existential(formula.op) == truth) return witnessed(formula, instance, certainty);
  return complement(witnessed(formula, instance, certainty == Certainty::Sure ? Certainty::Possible : Certainty::Sure));
}

/// Where an E formula is true, or an A formula is false.
StateSet CtlSets::witnessed(const Formula& formula, uint32_t instance, Certainty certainty) {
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
    default: throw std::logic_error("an LTL operator in a CTL formula");
  }
}

StateSet CtlSets::next(const StateSet& goal, Certainty certainty) const {
  StateSet states(runs_.size, &runs_.budget.memory());
  for (uint32_t id = 0; id < runs_.size; ++id) {
    const Edges edges = runs_.graph.edges(StateId{id});
    states[id] = runs_.graph.is_open(StateId{id}) ? certainty == Certainty::Possible : edges.empty() && goal[id] != 0;
    for (const Edge edge : edges) states[id] |= goal[number_of(edge.target)];
  }
  return states;
}

StateSet CtlSets::until(const StateSet& way, StateSet goal, Certainty certainty) {
  // One sweep against the edges' usual direction settles most states, and often all.
  bool is_settled = true;
  for (uint32_t id = runs_.size; id-- > 0;) {
    if (way[id] == 0 || goal[id] != 0) continue;
    const Edges edges = runs_.graph.edges(StateId{id});
    goal[id] = certainty == Certainty::Possible && runs_.graph.is_open(StateId{id});
    for (uint32_t i = 0; i < edges.size() && goal[id] == 0; ++i) goal[id] = goal[number_of(edges[i].target)];
    is_settled &= goal[id] != 0 || edges.empty();
  }
  if (is_settled || std::ranges::find(goal, 1) == goal.end()) return goal;
  find_predecessors();
  BigVector<StateId> found(&runs_.budget.memory());
  for (uint32_t id = 0; id < runs_.size; ++id) {
    if (goal[id] != 0) found.push_back(StateId{id});
  }
  for (size_t next = 0; next < found.size(); ++next) {
    runs_.budget.throw_if_stopped();
    if (constexpr size_t ahead = 8; next + (2 * ahead) < found.size()) {
      __builtin_prefetch(&first_source_[number_of(found[next + (2 * ahead)])]);
      __builtin_prefetch(sources_.data() + first_source_[number_of(found[next + ahead])]);
    }
    for (uint64_t i = first_source_[number_of(found[next])]; i < first_source_[number_of(found[next]) + 1]; ++i) {
      const uint32_t source = number_of(sources_[i]);
      if (way[source] != 0 && std::exchange(goal[source], 1) == 0) found.push_back(sources_[i]);
    }
  }
  return goal;
}

StateSet CtlSets::forever(const StateSet& way, Certainty certainty) {
  return until(way, Region(runs_, way).ends(), certainty);
}

void CtlSets::find_predecessors() {
  if (!first_source_.empty()) return;
  const auto for_each_edge = [&](const auto& visit) {
    for (uint32_t id = 0; id < runs_.size; ++id) {
      runs_.budget.throw_if_stopped();
      for (const Edge edge : runs_.graph.edges(StateId{id})) visit(StateId{id}, number_of(edge.target));
    }
  };
  BigVector<uint64_t> first(runs_.size + 1, &runs_.budget.memory());
  for_each_edge([&](StateId, uint32_t target) { ++first[target]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  sources_.resize(first.back());
  for_each_edge([&](StateId source, uint32_t target) { sources_[--first[target]] = source; });
  first_source_ = std::move(first);
}

}  // namespace vervet::temporal
