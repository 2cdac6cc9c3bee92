// Expands a batch of states by their stubborn sets, and then by the rest of their steps where the cycle proviso asks.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "search/cycle_proviso.hpp"
#include "search/partial_order.hpp"

namespace vervet {

/// Each thread needs one of its own.
class ReducedExpansion {
 public:
  /// `keeps_cycles` asks for the proviso of temporal formulas.
  ReducedExpansion(const TransitionSystem& system, std::unique_ptr<StepSelector> selector, CycleProviso& proviso,
                   bool keeps_cycles, MemoryBudget& memory);

  /// Like `expand_all`, for the states with ids from `first`. `visit` stores the successors, and fills `targets`.
  /// On a cluster there are no targets, and the caller must see to the proviso with `expand_rest`.
  void expand(StateBatch states, StateId first, Successors& out, std::span<const StateId> targets,
              const std::function<void()>& visit);
  /// Takes the steps that are not in the stubborn sets.
  void expand_rest(StateBatch states, Successors& out, const std::function<void()>& visit);
  /// Tells the proviso where the states of the round lead. No thread may be expanding.
  void end_round();

 private:
  using Lead = CycleProviso::Lead;

  /// What a state's stubborn set has shown so far.
  struct Outlook {
    Lead lead = CycleProviso::unknown;
    bool has_other_steps = false;
    bool may_close_cycle = false;
    bool has_several_leads = false;
  };

  void select_steps(StateBatch states, const Successors& out);
  void note_successor(Outlook& outlook, StateId target) const;
  void leave_out_needless_steps(StateBatch states, const Successors& out);
  void take(std::vector<TransitionSource>& steps, StateBatch states, Successors& out,
            const std::function<void()>& visit);
  void take_one_step(std::span<const TransitionSource> sources, StateBatch states, Successors& out);

  const TransitionSystem& system_;
  std::unique_ptr<StepSelector> selector_;
  CycleProviso& proviso_;
  bool keeps_cycles_;
  BigVector<std::pair<StateId, Lead>> leads_;
  std::vector<Outlook> outlooks_;
  std::vector<StepId> steps_;
  std::vector<TransitionSource> chosen_;
  std::vector<TransitionSource> rest_;
  /// The states that take one step, side by side, and their successors.
  std::vector<Word> gathered_;
  Successors of_one_step_;
};

}  // namespace vervet
