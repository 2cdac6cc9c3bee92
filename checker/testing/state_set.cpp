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

StateSet::StateSet(const TransitionSystem& system, std::vector<Range> hidden, const std::atomic<bool>* stop)
    : system_(system), hidden_(std::move(hidden)), next_(system.signature(), 64) {
  next_.stop = stop;
}

void StateSet::clear() {
  states_.clear();
  index_.clear();
  edges_.clear();
  found_by_.clear();
  roots_ = 0;
  meets_bound_ = false;
}

bool StateSet::add(std::span<const Word> state) {
  std::vector<Word> words(state.begin(), state.end());
  if (!index_.try_emplace(words, size()).second) return false;
  states_.push_back(std::move(words));
  roots_ = size();
  return true;
}

void StateSet::close() {
  for (uint32_t source = 0; source < size() && has_hidden_steps() && !is_too_large(); ++source) {
    const std::vector<Word> state = states_[source];
    const auto add_successors = [&] {
      meets_bound_ |= !next_.cuts.empty() || !next_.faults.empty();
      for (uint32_t i = 0; i < next_.count; ++i) {
        const auto [entry, is_new] = index_.try_emplace(std::vector(next_.state(i), next_.state(i + 1)), size());
        edges_.push_back({source, next_.origins[i].step, entry->second});
        if (!is_new) continue;
        states_.push_back(entry->first);
        found_by_.push_back(edges_.back());
      }
      return !is_too_large();
    };
    for (const Range steps : hidden_) expand_all(system_, {state.data(), 1}, steps, next_, add_successors);
  }
}

bool StateSet::has_root(const std::vector<Word>& state) const {
  const auto found = index_.find(state);
  return found != index_.end() && found->second < roots_;
}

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
