// All that an engine knows of a model. States are packed into words, and work comes in batches, so that
// the cost of a call, and of a mispredicted branch, is spread over many states.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "system/signature.hpp"

namespace vervet {

class Trace;

inline constexpr uint32_t max_batch = 512;

/// Up to `max_batch` packed states side by side. Each is `ModelSignature::words()` long.
struct StateBatch {
  const Word* words = nullptr;
  uint32_t count = 0;
};

/// Which state of a batch took which step.
struct TransitionSource {
  uint32_t source = 0;
  StepId step{};
};

/// A step that one of the signature's assumptions cut.
struct Cut {
  TransitionSource origin;
  uint32_t assumption = 0;
};

/// An error in the model's own code.
struct Fault {
  std::string message;
  Location where;
  /// Whether an assumption or a bound cut the step, which is no mistake. `expand` lists a step that an assumption cut
  /// among its cuts, so from `step_fault` this means a bound that a front end imposed.
  bool is_cut = false;
};

/// A buffer for the transitions of a batch, in the order of their steps.
struct Successors {
  Successors(const ModelSignature& signature, uint32_t room);

  const Word* state(size_t index) const { return states.data() + (index * words); }
  const Word* result(size_t index) const { return results.data() + (index * result_words); }
  /// Drops what the last call found.
  void clear() {
    count = 0;
    faults.clear();
    cuts.clear();
  }

  size_t words;
  size_t result_words;
  uint32_t capacity;
  /// Whether a transition back to its source is listed, or only counted.
  bool keep_self_loops = true;
  /// Code that runs long gives up, as if it had failed, once this is set.
  const std::atomic<bool>* stop = nullptr;

  // What the last call found.
  uint32_t count = 0;
  std::vector<Word> states;
  std::vector<TransitionSource> origins;
  std::vector<Word> results;
  std::vector<TransitionSource> faults;
  std::vector<Cut> cuts;

  // These add up over calls.
  /// For each state of the batch, whether a transition changed the machine, or a step was cut.
  std::vector<uint8_t> moved;
  /// For each action, how many transitions it has had.
  std::vector<uint64_t> fired;
};

/// The cases in which to evaluate a predicate: `count` states or, if there are `origins`, `count` steps that leave
/// them.
struct PredicateBatch {
  const Word* states = nullptr;
  uint32_t count = 0;
  const TransitionSource* origins = nullptr;
  const Word* targets = nullptr;
  const Word* results = nullptr;
  const std::atomic<bool>* stop = nullptr;
};

using NamedValues = std::vector<std::pair<std::string, Value>>;

enum class Truth : uint8_t { False, True, Error };

class GuardSolver;
class Scenarios;

/// What an engine needs in order to explore a model. Several threads may call one at once.
class TransitionSystem {
 public:
  TransitionSystem() = default;
  TransitionSystem(const TransitionSystem&) = delete;
  TransitionSystem& operator=(const TransitionSystem&) = delete;
  virtual ~TransitionSystem() = default;

  virtual const ModelSignature& signature() const = 0;

  /// Tries steps from the front of `steps` in each state, as many as `out` has room for, and removes them from `steps`.
  /// Starts are taken from a state of all zeros. `expand_all` in expansion.hpp calls this until none is left.
  virtual void expand(StateBatch states, Range& steps, Successors& out) const = 0;
  /// Evaluates a predicate. For each instance in turn, it writes one truth for each case.
  virtual void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const = 0;
  /// The truth of each instance in one case. Throws Stopped at `one.stop`.
  std::vector<Truth> test_instances(PredicateId predicate, const PredicateBatch& one) const;
  /// The code of the properties that are scenarios. It is made at each call, and must not outlive this system.
  virtual std::shared_ptr<const Scenarios> scenarios(const std::atomic<bool>* /*stop*/) const { return nullptr; }
  /// A solver for the guard of one of the signature's actions, which has no slots. It must not outlive this system.
  /// Every system that has interned argument lists can make one.
  virtual std::shared_ptr<GuardSolver> guard_solver(size_t /*action*/, const std::atomic<bool>* /*stop*/) const {
    return nullptr;
  }
  /// Why `expand` listed this step as a fault.
  virtual Fault step_fault(const Word* state, StepId step) const = 0;
  /// The coverage goals that an enabled step marks. This is slow, and only needed for `ActionMarks::sometimes`.
  virtual std::vector<uint32_t> goals_marked(const Word*, StepId) const { return {}; }
  /// The members that the slots of a step stand for in the state, in the order of its parameters. Returns nothing if a
  /// slot is not in use there, or is not the first with its value.
  virtual std::optional<std::vector<Value>> members(const Word*, StepId) const { return std::nullopt; }
  /// What an enabled step chooses, in order. This is slow.
  virtual NamedValues choices(const Word*, StepId) const { return {}; }
  /// Whether a rule of the signature's `state_fairness` applies to a step from this state, and with which `values`.
  virtual Truth match_fairness(size_t /*rule*/, const Word*, StepId, std::vector<Word>& /*values*/,
                               const std::atomic<bool>* /*stop*/) const {
    return Truth::Error;
  }
};

/// What a report needs in order to show a model's states and explain its predicates.
class Presenter {
 public:
  Presenter() = default;
  Presenter(const Presenter&) = delete;
  Presenter& operator=(const Presenter&) = delete;
  virtual ~Presenter() = default;

  /// Why `test` gave Error for this one case.
  virtual Fault predicate_fault(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const = 0;
  /// The values that decide a predicate in this one case, as in "count is 3".
  virtual std::vector<std::string> explain(PredicateId predicate, uint32_t instance,
                                           const PredicateBatch& one) const = 0;
  /// The notes on a counterexample to a part of a `refines`. They show the same run in the other model.
  virtual std::vector<std::string> explain_refinement(const PropertyHeading&, const Trace&) const { return {}; }

  /// A record of the variables.
  virtual Value show_state(const Word* state) const = 0;
  virtual Value show_result(StepId step, const Word* result) const = 0;
};

/// A user's model, which can be both explored and shown.
class System : public TransitionSystem, public Presenter {};

}  // namespace vervet
