#include "testing/step_sampler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace vervet::testing {
namespace {

/// For one step, at most this many argument lists of an action are looked at.
constexpr uint32_t most_lists = 64;
constexpr uint32_t fewest_steps_remembered = 128;
constexpr size_t most_bytes_remembered = size_t{16} << 20;

}  // namespace

StepSampler::StepSampler(const ModelSignature& signature, Swarm& swarm, Random& random)
    : signature_(signature), swarm_(swarm), random_(random) {
  for (const ActionInfo& action : signature.actions) {
    if (action.steps.size() / action.outcomes > most_lists && !signature.is_start(action))
      sampled_.push_back(action.steps);
  }
}

bool StepSampler::advance(std::span<const Word> state) {
  // The stream of a seed depends on this hash, so it must never change.
  uint64_t hash = 0;
  for (const Word word : state) hash = (std::rotl(hash, 29) + word + 1) * 0x9E3779B97F4A7C15;
  return swarm_.advance(std::exchange(recent_[(hash >> 54) % recent_.size()], hash) != hash);
}

StepId StepSampler::any_step() {
  const ActionInfo& action = signature_.actions[swarm_.any_action()];
  uint32_t list = 0;
  for (const Parameter& parameter : action.parameters)
    list = (list * parameter.size) + swarm_.rank_below(parameter.size);
  return StepId{action.steps.begin + (list * action.outcomes)};
}

std::span<const StepId> StepSampler::sample_enabled(Oracle& model) {
  enabled_.clear();
  Range whole{signature_.steps.begin, signature_.steps.begin};
  for (const Range lists : sampled_) {
    whole.end = lists.begin;
    list_enabled(model, whole);
    whole.begin = lists.end;
    // A sample may hang over either end, so that the lists there get their share.
    const int64_t width = int64_t{most_lists} * signature_.action_of(StepId{lists.begin}).outcomes;
    const int64_t first = random_.between(int64_t{lists.begin} - width + 1, lists.end - 1);
    list_enabled(model, {static_cast<uint32_t>(std::max<int64_t>(first, lists.begin)),
                         static_cast<uint32_t>(std::min<int64_t>(first + width, lists.end))});
  }
  whole.end = signature_.steps.end;
  list_enabled(model, whole);
  if (enabled_.empty() && !sampled_.empty()) list_enabled(model, signature_.steps);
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
