// Reordering steps keeps a run fair only if fairness asks no more than that something happens whenever something can.
// So a reduced graph is judged under the most of that kind which the model's own fairness implies: `fair _` if every
// step is in some constraint, and else none. That admits every fair run and some others, so these results carry over:
//
// - a formula that is true of all those runs, or a trigger that happens in none;
// - a finite run that breaks a formula or shows a trigger, because weak and strong fairness let every finite run go on
//   fairly (Apt, Francez and Katz, "Appraising fairness in languages for distributed programming", 1988), unless an
//   assumption cuts it;
// - a run that stops where no step is enabled.
//
// A loop may be unfair in the model, so only the full search can decide a formula that a loop breaks.
#pragma once

#include "search/forwarding_system.hpp"
#include "search/search.hpp"

namespace vervet {

/// Whether reordering steps keeps each run as fair as it was.
bool fairness_ignores_order(const ModelSignature& signature);

class WeakerFairness final : public ForwardingSystem {
 public:
  explicit WeakerFairness(const TransitionSystem& original);

  const ModelSignature& signature() const override { return signature_; }

  /// Whether a reduced search has a chance to decide these properties.
  bool may_decide(std::span<const size_t> properties) const;
  /// Whether each verdict on the graph is also the verdict under the model's own fairness.
  bool decides(std::span<const size_t> properties, const Exploration& reduced, Budget& budget) const;

 private:
  ModelSignature signature_;
};

}  // namespace vervet
