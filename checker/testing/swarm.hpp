// Swarm testing (Groce, Zhang, Eide, Chen and Regehr, 2012). An even mix of actions seldom gets far, because some undo
// what others do, so each configuration leaves about half of them nearly out. A configuration that keeps finding new
// states lasts, and one that goes over old ground is soon replaced.
#pragma once

#include <span>
#include <vector>

#include "support/random.hpp"

namespace vervet::testing {

class Swarm {
 public:
  /// `usable` says for each action whether `any_action` may give it.
  Swarm(std::vector<bool> usable, Random& random);

  /// Every configuration multiplies its own weights by these, which are 1 at first.
  void declare_weights(std::vector<uint64_t> weights);

  /// Counts a step, and returns whether a new configuration begins with it.
  bool advance(bool is_new_state);
  void reconfigure();

  /// Some action must be usable. A configuration may repeat one in a burst, as to fill a queue or run a clock down.
  size_t any_action();
  void end_burst() { burst_left_ = 0; }
  uint64_t weight(size_t action) const {
    const uint64_t own = weights_[action] * declared_weights_[action];
    return avoids_any_ && !avoided_[action] ? own << avoidance_bits_ : own;
  }
  /// An index into the running sums of some weights.
  size_t by_weight(std::span<const uint64_t> sums);
  /// The rank of an argument among `size` values.
  uint32_t rank_below(uint32_t size);
  bool wants_reopen_or_undo() { return random_.one_in(steps_per_reopen_or_undo_); }

  /// An avoided action weighs next to nothing in every configuration, so it is chosen only where no other can be.
  void avoid(size_t action);
  void avoid_nothing();
  bool avoids(size_t action) const { return avoided_[action]; }
  bool avoids_any() const { return avoids_any_; }

 private:
  void add_up_weights();

  Random& random_;
  std::vector<bool> usable_;
  std::vector<bool> avoided_;
  bool avoids_any_ = false;
  std::vector<uint64_t> declared_weights_;
  /// An action weighs this many doublings more than one that is avoided.
  uint64_t avoidance_bits_ = 32;

  // The present configuration.
  int64_t lifetime_ = 0;
  std::vector<uint64_t> weights_;
  std::vector<uint64_t> sums_;
  uint64_t steps_per_reopen_or_undo_ = 1;
  bool favours_edge_cases_ = false;
  bool has_bursts_ = false;
  size_t burst_action_ = 0;
  uint64_t burst_left_ = 0;
};

}  // namespace vervet::testing
