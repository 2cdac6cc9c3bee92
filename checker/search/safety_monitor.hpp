// Checks each batch of states and transitions against the safety properties. One round of the search may see many
// states that break a property. The least of them is kept, so the choice does not depend on which thread saw what.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "system/system.hpp"

namespace vervet {

/// The level of the state of all zeros, from which starts are taken.
inline constexpr int64_t before_starts = -1;

/// Something that the search looks for, and shows with a trace.
struct Target {
  enum class Kind : uint8_t { Error, Deadlock, Violation, Witness };

  Kind kind = Kind::Error;
  size_t property = 0;
  /// Each instance of a `reachable` has a witness of its own.
  uint32_t instance = 0;

  const PropertyHeading& heading_in(const ModelSignature& signature) const {
    if (kind == Kind::Error) return signature.errors;
    return kind == Kind::Deadlock ? signature.deadlock : signature.properties[property].heading;
  }
  auto operator<=>(const Target&) const = default;
};

/// A place where the trace for a target could end.
struct Candidate {
  /// The level of `state`.
  int64_t level = 0;
  std::vector<Word> state;
  /// The step from there that ends the trace, if one does.
  StepId step = no_step;
  /// The predicate that decided it, the property that the predicate is part of, and its value.
  std::optional<PredicateId> predicate;
  size_t property = 0;
  Truth truth = Truth::Error;

  int64_t length() const { return level + (step != no_step ? 1 : 0); }
};

/// What has been learnt about one property, apart from its traces.
struct PropertyStatus {
  /// Whether each of its triggers has happened.
  std::vector<bool> triggered;
  /// Whether evaluating it was an error somewhere.
  bool failed = false;
  bool violated = false;
  /// For a `reachable`, whether each instance has been reached.
  std::vector<bool> reached;
  /// Under symmetry, each orbit of instances needs only one witness, which is credited to its representative. The other
  /// instances count as reached from the start.
  std::span<const uint32_t> representatives;

  uint32_t representative_of(uint32_t instance) const {
    return representatives.empty() ? instance : representatives[instance];
  }
};

struct SearchStatus {
  /// These are in the order of the signature's properties.
  std::vector<PropertyStatus> properties;
  bool deadlock = false;
  bool error = false;
  /// Whether a step, or a start, was an error or was cut by a bound. What lies beyond it is then unknown.
  bool failed_step = false;
  /// The message of a bound that cut a step.
  std::optional<std::string> bound;

  /// Keeps the least of the messages.
  void note_bound(std::string message);
};

/// Notes in `status` that the target was found, and keeps the least candidate for it in `candidates`.
void merge_candidate(const Target& target, Candidate candidate, SearchStatus& status,
                     std::map<Target, Candidate>& candidates);

/// Each thread has one of its own.
class SafetyMonitor {
 public:
  /// `known` may change only between rounds.
  SafetyMonitor(const TransitionSystem& system, std::span<const size_t> properties, bool deadlock,
                const SearchStatus& known, const std::atomic<bool>& stop);

  bool needs_self_loops() const { return !on_steps_.empty(); }

  // A batch goes through these three in turn. The last comes once all its steps have been tried.
  void inspect_states(StateBatch states, int64_t level);
  void inspect_steps(StateBatch states, const Successors& successors, int64_t level);
  void inspect_for_deadlock(StateBatch states, const Successors& successors, int64_t level);
  /// For each state of the batch, whether one of its steps failed.
  const uint8_t* had_fault() const { return had_fault_.data(); }

  /// Adds what it has learnt in a round to `status`, and keeps the least candidate for each target in `candidates`.
  void merge_into(SearchStatus& status, std::map<Target, Candidate>& candidates);

 private:
  enum class Role : uint8_t { MustHold, MustBeReached, Trigger, MustNotFail };
  /// A predicate to evaluate, and what it means for a property.
  struct Obligation {
    Role role;
    size_t property;
    PredicateId predicate;
    size_t trigger = 0;
    /// Whether this monitor has seen the trigger happen or, in the other roles, the predicate fail.
    bool was_noted = false;
  };

  void add_obligation(Obligation obligation);
  bool seeks_errors(const Obligation& obligation) const;
  bool is_settled(const Obligation& obligation) const;
  void evaluate(Obligation& obligation, const PredicateBatch& cases, int64_t level);
  void judge(Obligation& obligation, const PredicateBatch& cases, Range instances, int64_t level);
  void note_fault(const Word* state, StepId step, int64_t level);
  bool is_least(const Target& target, const Word* state, const Candidate& candidate) const;
  void offer(const Target& target, const Word* state, Candidate candidate);

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const SearchStatus& known_;
  const std::atomic<bool>& stop_;
  bool deadlock_;
  std::vector<Obligation> on_states_;
  std::vector<Obligation> on_steps_;
  /// A predicate on a state and the step that leaves it is also evaluated for a run that stops there.
  std::vector<Obligation> on_stops_;
  std::vector<PredicateId> finals_;
  std::vector<Truth> truths_;
  std::vector<uint8_t> had_fault_;

  // What it has learnt in this round.
  std::map<Target, Candidate> candidates_;
  std::vector<Obligation> noted_;
  bool failed_step_ = false;
  std::optional<std::string> bound_;
};

}  // namespace vervet
