#include "testing/mood.hpp"

#include <algorithm>
#include <utility>

namespace vervet::testing {
namespace {

/// Of an action with more argument lists than this, only so many are looked at for one step.
constexpr uint32_t most_lists = 64;
constexpr uint32_t fewest_steps_remembered = 128;
constexpr size_t most_bytes_remembered = size_t{16} << 20;

}  // namespace

Mood::Mood(const ModelSignature& signature, Random& random)
    : signature_(signature), random_(random), weights_(signature.actions.size()), sums_(weights_) {
  for (const ActionInfo& action : signature.actions) {
    if (action.steps.size() > most_lists && !signature.is_start(action)) sampled_.push_back(action.steps);
  }
}

bool Mood::advance(std::span<const Word> state) {
  constexpr int64_t boredom = 32;
  // The stream of a seed depends on this hash, so it cannot be a library's.
  uint64_t hash = 0;
  for (const Word word : state) hash = (std::rotl(hash, 29) + word + 1) * 0x9E3779B97F4A7C15;
  const bool is_familiar = std::exchange(recent_[(hash >> 54) % recent_.size()], hash) == hash;
  spirit_ -= is_familiar ? boredom : 1;
  if (is_familiar) burst_left_ = 0;
  if (spirit_ > 0 || burst_left_ > 0) return false;
  spirit_ = boredom * ((int64_t{2} << random_.below(random_.one_in(8) ? 8 : 5)) + (std::ssize(weights_) / 4));
  steps_per_chore_ = uint64_t{3} << (2 * random_.below(4));
  likes_edges_ = random_.one_in(2);
  likes_bursts_ = random_.one_in(2);
  const bool is_even = likes_bursts_ || random_.one_in(4);
  uint64_t sum = 0;
  for (size_t i = 0; i < weights_.size(); ++i) {
    const ActionInfo& action = signature_.actions[i];
    weights_[i] = is_even || random_.one_in(2) ? 1 : uint64_t{64} << random_.below(4);
    sums_[i] = sum += signature_.is_start(action) || action.steps.empty() ? 0 : weights_[i];
  }
  return true;
}

StepId Mood::any_step() {
  if (burst_left_ > 0) {
    --burst_left_;
  } else {
    action_ = by_weight(sums_);
    burst_left_ = likes_bursts_ ? uint64_t{1} << random_.below(11) : 0;
  }
  const ActionInfo& action = signature_.actions[action_];
  uint32_t list = 0;
  for (const Parameter& parameter : action.parameters) list = (list * parameter.size) + rank_below(parameter.size);
  return StepId{action.steps.begin + list};
}

std::span<const StepId> Mood::look_around(Tracker& model) {
  enabled_.clear();
  Range whole{signature_.steps.begin, signature_.steps.begin};
  for (const Range lists : sampled_) {
    whole.end = lists.begin;
    list_enabled(model, whole);
    whole.begin = lists.end;
    // A sample may hang over either end, so that the lists there get their share.
    const int64_t first = random_.between(int64_t{lists.begin} - most_lists + 1, lists.end - 1);
    list_enabled(model, {static_cast<uint32_t>(std::max<int64_t>(first, lists.begin)),
                         static_cast<uint32_t>(std::min<int64_t>(first + most_lists, lists.end))});
  }
  whole.end = signature_.steps.end;
  list_enabled(model, whole);
  if (enabled_.empty() && !sampled_.empty()) list_enabled(model, signature_.steps);
  return enabled_;
}

void Mood::list_enabled(Tracker& model, Range steps) {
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

StepId Mood::one_of(std::span<const StepId> enabled) {
  enabled_sums_.clear();
  enabled_groups_.clear();
  uint64_t sum = 0;
  size_t action = 0;
  for (uint32_t begin = 0, end = 0; begin < enabled.size(); begin = end) {
    const auto is_behind = [&] { return signature_.actions[action].steps.end <= number_of(enabled[begin]); };
    if (is_behind()) ++action;
    if (is_behind()) action = signature_.action_index(enabled[begin]);
    while (end < enabled.size() && number_of(enabled[end]) < signature_.actions[action].steps.end) ++end;
    enabled_sums_.push_back(sum += weights_[action]);
    enabled_groups_.push_back({begin, end});
  }
  const Range group = enabled_groups_[by_weight(enabled_sums_)];
  return enabled[group.begin + rank_below(group.size())];
}

size_t Mood::by_weight(const std::vector<uint64_t>& sums) {
  return static_cast<size_t>(std::ranges::upper_bound(sums, random_.below(sums.back())) - sums.begin());
}

uint32_t Mood::rank_below(uint32_t size) {
  if (size == 1) return 0;
  if (!likes_edges_) return static_cast<uint32_t>(random_.below(size));
  return random_.one_in(3) ? 0 : static_cast<uint32_t>(random_.number(0, size - 1));
}

}  // namespace vervet::testing
