#include "testing/state_set.hpp"

#include <algorithm>
#include <utility>

#include "system/expansion.hpp"

namespace vervet::testing {

std::vector<Range> spontaneous_steps(const ModelSignature& signature) {
  std::vector<Range> steps;
  for (const ActionInfo& action : signature.actions) {
    if (action.traits.is_spontaneous) steps.push_back(action.steps);
  }
  return steps;
}

StateSet::StateSet(const TransitionSystem& system, std::vector<Range> hidden, const std::atomic<bool>* stop,
                   Filter filter)
    : system_(system), hidden_(std::move(hidden)), filter_(std::move(filter)), next_(system.signature(), 64) {
  next_.stop = stop;
}

void StateSet::clear() {
  if (!index_.empty()) index_ = {};
  edges_.clear();
  found_by_.clear();
  size_ = roots_ = 0;
  meets_bound_ = false;
}

std::optional<uint32_t> StateSet::find(std::span<const Word> state) const {
  if (!index_.empty()) {
    const auto found = index_.find(std::vector(state.begin(), state.end()));
    return found != index_.end() ? std::optional(found->second) : std::nullopt;
  }
  for (uint32_t member = 0; member < size_; ++member) {
    if (std::ranges::equal(states_[member], state)) return member;
  }
  return std::nullopt;
}

std::pair<uint32_t, bool> StateSet::insert(std::span<const Word> state) {
  constexpr uint32_t few = 16;
  if (const std::optional<uint32_t> member = find(state)) return {*member, false};
  if (size_ == states_.size()) states_.emplace_back();
  states_[size_++].assign(state.begin(), state.end());
  for (auto member = static_cast<uint32_t>(index_.size()); size_ > few && member < size_; ++member)
    index_.emplace(states_[member], member);
  return {size_ - 1, true};
}

bool StateSet::add(std::span<const Word> state) {
  if (!insert(state).second) return false;
  roots_ = size();
  return true;
}

void StateSet::close() {
  for (uint32_t source = 0; source < size() && has_hidden_steps() && !is_too_large(); ++source) {
    // A member's words stay where they are when `states_` grows.
    const Word* state = states_[source].data();
    const auto is_hidden = [&](TransitionSource origin) { return !filter_ || filter_(state, origin.step); };
    const auto add_successors = [&] {
      meets_bound_ = meets_bound_ || std::ranges::any_of(next_.cuts, is_hidden, &Cut::origin) ||
                     std::ranges::any_of(next_.faults, is_hidden);
      for (uint32_t i = 0; i < next_.count; ++i) {
        if (!is_hidden(next_.origins[i])) continue;
        const auto [target, is_new] = insert({next_.state(i), next_.words});
        edges_.push_back({source, next_.origins[i].step, target});
        if (is_new) found_by_.push_back(edges_.back());
      }
      return !is_too_large();
    };
    for (const Range steps : hidden_) expand_all(system_, {state, 1}, steps, next_, add_successors);
  }
}

bool StateSet::has_root(const std::vector<Word>& state) const { return find(state).value_or(roots_) < roots_; }

uint32_t StateSet::path_to(uint32_t member, std::vector<StepId>& steps) const {
  steps.clear();
  for (; member >= roots_; member = found_by_[member - roots_].source) steps.push_back(found_by_[member - roots_].step);
  std::ranges::reverse(steps);
  return member;
}

void StateSet::spread(std::vector<bool>& marked, bool backwards) const {
  std::vector<std::vector<uint32_t>> neighbours(size());
  for (const Edge& edge : edges_)
    neighbours[backwards ? edge.target : edge.source].push_back(backwards ? edge.source : edge.target);
  std::vector<uint32_t> pending;
  for (uint32_t member = 0; member < size(); ++member) {
    if (marked[member]) pending.push_back(member);
  }
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const uint32_t neighbour : neighbours[pending[i]]) {
      if (!marked[neighbour]) pending.push_back(neighbour);
      marked[neighbour] = true;
    }
  }
}

}  // namespace vervet::testing
