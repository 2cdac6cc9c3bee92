// The ids that the program invents for the `opaque` types, along one run. The members of such a type are
// interchangeable, so a new id may take whichever free member the tester planned for, and that choice loses no run of
// the model. A member is free until it has an id, and again once the run has *finished* with it: no state that is
// possible uses it.
#pragma once

#include <set>

#include "testing/id_table.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing {

/// A member that has become live.
struct IdBinding {
  Member member;
  Value id;
  /// How many requests the run had had, without those that only observe.
  size_t requests = 0;
  /// Whether the last of those began this use of the member. Otherwise a reply has shown a use that another step began.
  bool is_by_request = false;
};

/// The state at a start, with the array entries that an unused member has.
Value unused_entries(const Presenter& system, size_t words, Value start);

/// Whether an argument may have ids in it, so that its JSON alone does not say which it is.
bool may_have_ids(const ModelSignature& signature, const Parameter& parameter);

class InventedIds {
 public:
  explicit InventedIds(const System& system) : system_(system) {}

  const IdTable& table() const { return table_; }
  /// See `unused_entries`.
  const Value& start() const { return start_; }
  const Word* start_state() const { return start_state_.data(); }
  const std::vector<IdBinding>& history() const { return history_; }

  /// Forgets the ids, but not the history. `state` is the one after the start.
  void begin_run(std::span<const Word> state);
  void forget_history();
  /// Counts a request that a trace will show.
  void count_request() { ++requests_; }
  void discount_request() { --requests_; }

  /// The members that the request for a step names.
  std::vector<Member> members_sent(const Word* state, StepId step) const;
  /// Whether one of those has no id, or is in use under one that no reply has shown.
  bool lacks_id(const Word* state, StepId step) const;
  bool sends_finished_id(const Word* state, StepId step) const;
  /// Makes the members of a request live, so that its reply cannot give them other ids.
  void hold(const Word* state, StepId step);
  /// Finishes with the members that none of these states uses.
  void finish_unused(std::span<const Word* const> states);

  /// The table to hold a reply against, and that table again once the reply's ids have been bound in it.
  IdTable table_for(const Expectation& expected) const;
  void adopt(IdTable table, const Expectation& expected);

  /// Looks whether a spontaneous step brings a member into use.
  void note_spontaneous_step(const Word* source, const Word* target);
  /// Whether `fits` once the members are free that may have been finished with unseen: those that `source` does not use
  /// and, if the program makes new ones by itself, those that any of `states` does not.
  bool fits_if_finished(const Word* source, std::span<const Word* const> states, const std::function<bool()>& fits);

 private:
  /// The members in the step's result and `observed` arguments.
  std::vector<Member> members_given(const Expectation& expected) const;
  std::vector<Member> members_in_arguments(const Word* state, StepId step, bool observed) const;

  const System& system_;
  IdTable table_;
  Value start_;
  std::vector<Word> start_state_;
  std::vector<IdBinding> history_;
  size_t requests_ = 0;
  /// The actions that have given an id to an unused member, by their indices.
  std::set<size_t> inventors_;
  bool invents_by_itself_ = false;
};

}  // namespace vervet::testing
