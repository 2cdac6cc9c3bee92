// Two models as one System, which takes each step in both. A step on which they disagree is listed as a fault, so
// the ordinary search finds the shortest run to a difference.
#pragma once

#include <mutex>

#include "system/bare_system.hpp"
#include "verify/diff/alignment.hpp"

namespace vervet {

class Lockstep final : public BareSystem {
 public:
  Lockstep(const System& old_system, const System& new_system, const Alignment& alignment);
  ~Lockstep() override;

  const ModelSignature& signature() const override { return signature_; }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  /// It has no predicates.
  void test(PredicateId, Range, const PredicateBatch&, Truth*) const override {}

  /// Whether some step was an error in both. Such a step is no difference, and has no successor.
  bool both_failed() const { return both_failed_; }
  /// Whether a step was left out because it would pass a bound that keeps a model finite.
  bool met_bound() const { return met_bound_; }
  /// Whether some step had a result, or was not enabled. Not kept up for models whose states are laid out alike.
  bool compared_behaviour() const { return compared_behaviour_; }

 private:
  class Round;
  struct Scratch;

  const System& old_;
  const System& new_;
  const Alignment& alignment_;
  ModelSignature signature_;
  mutable std::atomic<bool> both_failed_ = false;
  mutable std::atomic<bool> met_bound_ = false;
  mutable std::atomic<bool> compared_behaviour_ = false;
  mutable std::mutex lending_;
  mutable std::vector<std::unique_ptr<Scratch>> spare_;
};

}  // namespace vervet
