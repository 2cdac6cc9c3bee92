// Everything that an engine can learn from one state, observed on a C++ object that need not be the one which the table
// of states keeps. The audit compares these observations.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vervet/walk.hpp>

#include "api/machine_system.hpp"
#include "search/store/state_interner.hpp"

namespace vervet::api::detail {

/// A value of the user's type.
using Object = std::shared_ptr<const void>;

struct Transition {
  StepId step{};
  bool failed = false;
  uint32_t target = 0;
  std::vector<Word> result;
  /// The values of the predicates that are about steps.
  std::vector<Truth> truths;
  /// The object that the step made.
  Object successor;
};

struct Behaviour {
  std::vector<Truth> truths;
  Value shown;
  /// The image under the view, which is empty if the view throws.
  std::vector<Word> image;
  /// There is one for each step that is enabled or fails, in the order of the steps.
  std::vector<Transition> transitions;
};

/// Numbers the states that it meets, and keeps a record of how the representative of each behaves.
class Observer {
 public:
  /// The number of a pseudo-state with no object, whose steps are the starts.
  static constexpr uint32_t root = 0;

  Observer(const MachineSpec& machine, const View& view, Budget& budget);

  const ModelSignature& signature() const { return system_.signature(); }
  const Type& state_type() const { return system_.state_type(); }
  size_t state_count() const { return states_.size(); }
  const Object& representative(uint32_t state) const { return states_[state].representative; }
  /// The steps that made the representative, beginning with a start.
  std::vector<StepId> run_to(uint32_t state) const;

  // These two throw Stopped and std::bad_alloc at the budget's limits.
  /// The behaviour that a search sees, in which each successor is replaced by its representative.
  const Behaviour& record_of(uint32_t state);
  /// The behaviour of an object of this state, on some steps. Its successors are kept as they were made.
  Behaviour observe(const Object& object, uint32_t state, Range steps) { return observe(object, state, steps, false); }

  /// A clause such as "pop is enabled in the first, and not in the second". Only `steps` are compared.
  std::optional<std::string> find_difference(const Behaviour& first, const Behaviour& second, Range steps) const;
  std::string show(const Object& object) const;

  /// How often the machine's functions were called so far.
  uint64_t calls() const { return calls_; }
  uint64_t calls_per_state() const { return 1 + signature().steps.size() + state_clauses_.size(); }
  /// Whether a step has failed, or an invariant or a step property was false.
  bool has_seen_violation() const { return has_seen_violation_; }

 private:
  struct State {
    Object representative;
    uint32_t parent = root;
    StepId step{};
    std::optional<Behaviour> record;
  };
  struct ObservedClause {
    const Clause* clause;
    bool must_hold;
  };

  Behaviour observe(const Object& object, uint32_t state, Range steps, bool merges);
  void observe_state(const void* object, Behaviour& behaviour);
  std::optional<Transition> observe_step(const void* object, uint32_t state, StepId step, bool merges);
  std::vector<Truth> evaluate(const std::vector<ObservedClause>& clauses, const PredicateInput& input, StepId step);
  Object unpack(const Type& type, const Word* words) const;
  std::optional<std::string> find_difference(const Transition* first, const Transition* second) const;

  MachineSystem system_;
  const View& view_;
  const Budget& budget_;
  bool compares_shown_values_;
  std::vector<ObservedClause> state_clauses_;
  std::vector<ObservedClause> step_clauses_;
  StateInterner numbers_;
  std::deque<State> states_{1};
  Successors next_{system_.signature(), 1};
  /// Copies of what the current step interned: first its result, then its successor.
  std::vector<Object> unmerged_;
  bool keeps_unmerged_ = false;
  uint64_t calls_ = 0;
  bool has_seen_violation_ = false;
};

}  // namespace vervet::api::detail
