#include "temporal/state_constraints.hpp"

#include <algorithm>

namespace vervet::temporal {

StateConstraints::StateConstraints(const TransitionSystem& system, uint32_t states, Budget& budget)
    : system_(system),
      budget_(budget),
      rules_(system.signature().actions.size()),
      constraint_for_key_(&budget.memory()),
      lists_(&budget.memory()),
      entries_(&budget.memory()),
      entries_of_state_(states, &budget.memory()) {
  const std::vector<StateFairness>& rules = system.signature().state_fairness;
  for (size_t rule = 0; rule < rules.size(); ++rule) rules_[rules[rule].action].push_back(rule);
}

void StateConstraints::add_state(StateId id, const Word* state, const Graph& graph,
                                 const std::function<std::span<const uint32_t>(StepId)>& fixed) {
  const size_t first = entries_.size();
  BigVector<uint32_t> constraints;
  for (const Edges steps : {graph.edges(id), graph.cuts(id)}) {
    for (const Edge edge : steps) {
      constraints.clear();
      for (const size_t rule : rules_[system_.signature().action_index(edge.step)])
        add_constraint(rule, state, edge.step, constraints);
      if (constraints.empty()) continue;
      for (const uint32_t constraint : fixed(edge.step)) constraints.push_back(constraint);
      entries_.push_back({edge.step, &*lists_.insert(constraints).first});
    }
  }
  if (entries_.size() > UINT32_MAX) throw std::bad_alloc();
  std::ranges::sort(std::span(entries_).subspan(first), {}, &Entry::step);
  entries_of_state_[number_of(id)] = {static_cast<uint32_t>(first), static_cast<uint32_t>(entries_.size())};
}

void StateConstraints::add_constraint(size_t rule, const Word* state, StepId step, BigVector<uint32_t>& constraints) {
  const ModelSignature& signature = system_.signature();
  const StateFairness& fairness = signature.state_fairness[rule];
  const Truth applies = system_.match_fairness(rule, state, step, values_, &budget_.stop_flag());
  budget_.throw_if_stopped();
  if (applies == Truth::Error && (failed_ == nullptr || &fairness < failed_)) failed_ = &fairness;
  if (applies != Truth::True) return;
  key_.assign(values_.begin(), values_.end());
  key_.push_back(fairness.line);
  const auto [entry, is_new] =
      constraint_for_key_.try_emplace(key_, static_cast<uint32_t>(signature.fairness.size() + strengths_.size()));
  if (is_new) strengths_.push_back(fairness.strong);
  constraints.push_back(entry->second);
}

const BigVector<uint32_t>* StateConstraints::find(StateId source, StepId step) const {
  const Range own = entries_of_state_[number_of(source)];
  const auto entries = std::span(entries_).subspan(own.begin, own.size());
  const auto entry = std::ranges::lower_bound(entries, step, {}, &Entry::step);
  return entry != entries.end() && entry->step == step ? entry->constraints : nullptr;
}

}  // namespace vervet::temporal
