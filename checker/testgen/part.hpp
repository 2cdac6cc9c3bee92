// A part of a model that holds a good suite. The planners work on it where the whole model is too large for them.
#pragma once

#include "search/store/state_interner.hpp"
#include "system/system.hpp"
#include "testgen/cover.hpp"

namespace vervet::testgen {

struct Part {
  /// Unless this is empty, the part has only these steps. They are in ascending order.
  std::vector<Range> steps;
  /// Unless this is empty, the part has only the states of these walks, which are a suite for it.
  std::vector<Walk> walks;
  /// No walks of the whole model that meet the part's goals cost less.
  uint64_t lower_bound = 0;
  /// Why the rest of the model may have other goals, if it may.
  std::optional<std::string> why_incomplete;
  /// How many steps each assumption cuts in the whole model, if that is known.
  std::vector<CutCount> cuts;

  /// Widens the part so that it has these walks too, as far as the model has them.
  void include(std::span<const Walk> others);
};

/// The transitions of a part. It has no properties.
class PartialSystem final : public TransitionSystem {
 public:
  PartialSystem(const TransitionSystem& whole, const Part& part, MemoryBudget& memory);

  const ModelSignature& signature() const override { return whole_.signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  void test(PredicateId, Range, const PredicateBatch&, Truth*) const override {}
  Fault step_fault(const Word* state, StepId step) const override { return whole_.step_fault(state, step); }

 private:
  void drop_other_states(Successors& out) const;

  const TransitionSystem& whole_;
  const Part& part_;
  StateInterner states_;
};

}  // namespace vervet::testgen
