#include "testing/step_sampler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "system/argument_table.hpp"

namespace vervet::testing {
namespace {

/// For one step, at most this many argument lists of an action are looked at.
constexpr uint32_t most_lists = 64;
constexpr uint32_t fewest_steps_remembered = 128;
constexpr size_t most_bytes_remembered = size_t{16} << 20;

}  // namespace

StepSampler::StepSampler(const System& system, Swarm& swarm, Random& random, const std::atomic<bool>& stop)
    : signature_(system.signature()), swarm_(swarm), random_(random) {
  std::vector<uint64_t> weights;
  for (const ActionInfo& action : signature_.actions) {
    const size_t index = weights.size();
    weights.push_back(action.traits.weight);
    if (action.steps.size() / action.outcomes <= most_lists || signature_.is_start(action)) continue;
    sampled_[index] = action.interned ? system.guard_solver(index, &stop) : nullptr;
    if (!action.interned) continue;
    // A search for the action can then find the states that enable it.
    std::vector<uint32_t> ranks = draw_ranks(action);
    if (sampled_[index]->solve(nullptr, {}, ranks) == GuardSolver::Answer::Found) step_for(action, ranks);
  }
  swarm_.declare_weights(std::move(weights));
}

bool StepSampler::advance(std::span<const Word> state) {
  // The stream of a seed depends on this hash, so it must never change.
  uint64_t hash = 0;
  for (const Word word : state) hash = (std::rotl(hash, 29) + word + 1) * 0x9E3779B97F4A7C15;
  return swarm_.advance(std::exchange(recent_[(hash >> 54) % recent_.size()], hash) != hash);
}

StepId StepSampler::any_step() {
  const ActionInfo& action = signature_.actions[swarm_.any_action()];
  return step_for(action, draw_ranks(action));
}

std::vector<uint32_t> StepSampler::draw_ranks(const ActionInfo& action) {
  std::vector<uint32_t> ranks;
  ranks.reserve(action.parameters.size());
  for (const Parameter& parameter : action.parameters) ranks.push_back(swarm_.rank_below(parameter.size));
  return ranks;
}

StepId StepSampler::step_for(const ActionInfo& action, std::span<const uint32_t> ranks) {
  // The rest of the table is for the shrinker.
  if (!action.interned || action.interned->size() < action.interned->capacity() / 4) return step_with(action, ranks);
  return StepId{action.steps.begin + (static_cast<uint32_t>(random_.below(action.interned->size())) * action.outcomes)};
}

void StepSampler::draw_enabled(Oracle& model, size_t action) {
  constexpr int most_tries = 4;
  const ActionInfo& info = signature_.actions[action];
  const size_t others = enabled_.size();
  for (int tries = 0; tries < most_tries && enabled_.size() == others; ++tries) {
    std::vector<uint32_t> ranks = draw_ranks(info);
    const GuardSolver::Answer answer = sampled_[action]->solve(model.state().data(), {}, ranks);
    if (answer == GuardSolver::Answer::Impossible) return;
    if (answer == GuardSolver::Answer::Found)
      model.list_enabled(outcomes_of(signature_, step_for(info, ranks)), enabled_);
  }
}

std::span<const StepId> StepSampler::sample_enabled(Oracle& model) {
  enabled_.clear();
  Range whole{signature_.steps.begin, signature_.steps.begin};
  for (const auto& [action, solver] : sampled_) {
    const Range lists = signature_.actions[action].steps;
    whole.end = lists.begin;
    list_enabled(model, whole);
    whole.begin = lists.end;
    if (solver) {
      draw_enabled(model, action);
      continue;
    }
    // A sample may hang over either end, so that the lists there get their share.
    const int64_t width = int64_t{most_lists} * signature_.actions[action].outcomes;
    const int64_t first = random_.between(int64_t{lists.begin} - width + 1, lists.end - 1);
    list_enabled(model, {static_cast<uint32_t>(std::max<int64_t>(first, lists.begin)),
                         static_cast<uint32_t>(std::min<int64_t>(first + width, lists.end))});
  }
  whole.end = signature_.steps.end;
  list_enabled(model, whole);
  if (!enabled_.empty()) return enabled_;
  for (const auto& [action, solver] : sampled_) {
    if (!solver) list_enabled(model, signature_.actions[action].steps);
  }
  return enabled_;
}

void StepSampler::list_enabled(Oracle& model, Range steps) {
  if (steps.size() < fewest_steps_remembered) return model.list_enabled(steps, enabled_);
  if (bytes_remembered_ > most_bytes_remembered) {
    remembered_.clear();
    bytes_remembered_ = 0;
  }
  key_.assign(model.state().begin(), model.state().end());
  key_.push_back((Word{steps.begin} << 32) | steps.end);
  const auto [entry, is_new] = remembered_.try_emplace(key_);
  std::vector<StepId>& known = entry->second;
  if (is_new) {
    model.list_enabled(steps, known);
    bytes_remembered_ += (2 * sizeof *entry) + (key_.size() * sizeof(Word)) + (known.capacity() * sizeof(StepId));
  }
  enabled_.insert(enabled_.end(), known.begin(), known.end());
}

StepId StepSampler::one_of(std::span<const StepId> enabled) {
  enabled_sums_.clear();
  enabled_groups_.clear();
  uint64_t sum = 0;
  size_t action = 0;
  for (uint32_t begin = 0, end = 0; begin < enabled.size(); begin = end) {
    const auto is_behind = [&] { return signature_.actions[action].steps.end <= number_of(enabled[begin]); };
    if (is_behind()) ++action;
    if (is_behind()) action = signature_.action_index(enabled[begin]);
    while (end < enabled.size() && number_of(enabled[end]) < signature_.actions[action].steps.end) ++end;
    sum += swarm_.weight(action);
    enabled_sums_.push_back(sum);
    enabled_groups_.push_back({begin, end});
  }
  const Range group = enabled_groups_[swarm_.by_weight(enabled_sums_)];
  return enabled[group.begin + swarm_.rank_below(group.size())];
}

}  // namespace vervet::testing
