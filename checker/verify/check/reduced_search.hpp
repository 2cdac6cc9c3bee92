// Decides which reductions a check uses, and starts the search again when that changes.
#pragma once

#include "search/forgetting.hpp"
#include "search/reduction_mode.hpp"
#include "search/search.hpp"
#include "verify/check/weaker_fairness.hpp"

namespace vervet {

/// Each is null where it may not be used.
struct Reductions {
  Symmetry* symmetry = nullptr;
  PartialOrder* partial_order = nullptr;
  ReductionMode mode = ReductionMode::Auto;
  /// Whether only deadlock and errors were asked for, so that actions which are never enabled need not be found.
  bool is_for_deadlock = false;
};

class ReducedSearch {
 public:
  /// While each search runs, and afterwards, `search` says which reductions it has.
  ReducedSearch(const TransitionSystem& system, SearchOptions& search, const Reductions& reductions, Budget& budget);

  /// Calls `explore` until a search counts. The findings of one that does not count are still right, and a later one
  /// may make them again.
  Exploration run();

  /// The system on which the temporal properties of the last search are to be decided.
  const TransitionSystem& judged_system() const;
  /// The variables that the last search forgot.
  std::vector<ForgottenSlots::Name> forgotten() const { return forgets_ ? slots_.names : decltype(slots_.names)(); }
  /// Gives a trace of the present search the true values, and says so if a shorter run may exist.
  void finish_evidence(Evidence& evidence) const;

 private:
  /// A short search on one thread.
  struct Trial;
  struct Choice {
    bool reorders = false;
    bool begins_to_forget = false;
  };

  void prepare_symmetry();
  void analyse();
  void configure();
  bool finds_reduction_that_pays(uint64_t states);
  Choice choose_by_trials(uint64_t states);
  bool forgetting_pays(Trial& trial) const;
  bool counts(const Exploration& found) const;
  const TransitionSystem& searched_system() const;

  const TransitionSystem& system_;
  SearchOptions& search_;
  Reductions reductions_;
  Budget& budget_;
  /// The symmetry if it is in use, and otherwise null.
  const Symmetry* symmetry_ = nullptr;

  // What `analyse` finds. It lasts until the symmetry changes.
  bool is_analysed_ = false;
  bool may_reorder_ = false;
  ForgottenSlots slots_;

  // What the next search uses, as far as the analysis allows.
  bool reorders_ = false;
  bool forgets_ = false;
  bool has_given_up_reordering_ = false;

  ForgetfulSystem forgetful_;
  std::optional<ForgetfulSymmetry> forgetful_symmetry_;
  std::optional<WeakerFairness> weaker_fairness_;
};

}  // namespace vervet
