#include "testing/swarm.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace vervet::testing {
namespace {

/// A step to a state that was seen lately uses up this much more of a configuration's lifetime than one to a new state.
constexpr int64_t revisit_penalty = 32;

}  // namespace

Swarm::Swarm(std::vector<bool> usable, Random& random)
    : random_(random),
      usable_(std::move(usable)),
      avoided_(usable_.size()),
      declared_weights_(usable_.size(), 1),
      weights_(usable_.size()),
      sums_(weights_) {}

void Swarm::declare_weights(std::vector<uint64_t> weights) {
  // The sum of all weights must fit in a word, and a configuration's own take up to 10 bits.
  constexpr uint64_t bits_left = 54;
  const uint64_t total = std::accumulate(weights.begin(), weights.end(), uint64_t{0});
  avoidance_bits_ = std::min<uint64_t>(avoidance_bits_, bits_left - static_cast<uint64_t>(std::bit_width(total)));
  declared_weights_ = std::move(weights);
}

bool Swarm::advance(bool is_new_state) {
  lifetime_ -= is_new_state ? 1 : revisit_penalty;
  if (!is_new_state) end_burst();
  if (lifetime_ > 0 || burst_left_ > 0) return false;
  reconfigure();
  return true;
}

void Swarm::reconfigure() {
  const uint64_t doublings = random_.below(random_.one_in(8) ? 8 : 5);
  lifetime_ = revisit_penalty * ((int64_t{2} << doublings) + (std::ssize(weights_) / 4));
  steps_per_reopen_or_undo_ = uint64_t{3} << (2 * random_.below(4));
  favours_edge_cases_ = random_.one_in(2);
  has_bursts_ = random_.one_in(2);
  const bool is_even = has_bursts_ || random_.one_in(4);
  for (uint64_t& each : weights_) each = is_even || random_.one_in(2) ? 1 : uint64_t{64} << random_.below(4);
  add_up_weights();
}

size_t Swarm::any_action() {
  if (burst_left_ > 0) {
    --burst_left_;
  } else {
    burst_action_ = by_weight(sums_);
    burst_left_ = has_bursts_ ? uint64_t{1} << random_.below(11) : 0;
  }
  return burst_action_;
}

size_t Swarm::by_weight(std::span<const uint64_t> sums) {
  return static_cast<size_t>(std::ranges::upper_bound(sums, random_.below(sums.back())) - sums.begin());
}

uint32_t Swarm::rank_below(uint32_t size) {
  if (size == 1) return 0;
  if (!favours_edge_cases_) return static_cast<uint32_t>(random_.below(size));
  return random_.one_in(3) ? 0 : static_cast<uint32_t>(random_.number(0, size - 1));
}

void Swarm::avoid(size_t action) {
  avoided_[action] = true;
  avoids_any_ = true;
  add_up_weights();
}

void Swarm::avoid_nothing() {
  avoided_.assign(avoided_.size(), false);
  avoids_any_ = false;
  add_up_weights();
}

void Swarm::add_up_weights() {
  end_burst();
  uint64_t sum = 0;
  for (size_t action = 0; action < sums_.size(); ++action) {
    if (usable_[action]) sum += weight(action);
    sums_[action] = sum;
  }
}

}  // namespace vervet::testing
