// Looks at each batch of states and transitions for what the properties care about. Of the sightings that one round
// of the search makes for a goal, the least is kept, so the choice does not depend on who saw what first.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "system/system.hpp"

namespace vervet {

/// Something that is shown by a trace.
struct Goal {
  enum class Kind : uint8_t { Error, Deadlock, Violation, Witness };

  Kind kind = Kind::Error;
  size_t property = 0;
  /// Of a witness.
  uint32_t instance = 0;

  const PropertyHeading& heading_in(const ModelSignature& signature) const {
    if (kind == Kind::Error) return signature.errors;
    return kind == Kind::Deadlock ? signature.deadlock : signature.properties[property].heading;
  }
  auto operator<=>(const Goal&) const = default;
};

struct Sighting {
  /// How many levels lie before `state`'s own, or -1 for the blank state from which starts are taken.
  int64_t level = 0;
  std::vector<Word> state;
  /// The step from there that ends the trace, if one does.
  StepId step = no_step;
  /// The predicate that was false or an error, and whose it is.
  std::optional<PredicateId> predicate;
  size_t property = 0;
  Truth truth = Truth::Error;

  int64_t length() const { return level + (step != no_step ? 1 : 0); }
  bool operator<(const Sighting& other) const;
};

/// What has been learnt about one property, apart from its traces.
struct PropertyFacts {
  /// Whether each of its triggers has happened.
  std::vector<bool> triggered;
  /// Whether evaluating it was an error somewhere.
  bool failed = false;
  bool violated = false;
  /// For `reachable`.
  std::vector<bool> reached;
  /// Under symmetry, the instance that is reached when each one is. The others count as reached from the start.
  std::span<const uint32_t> leaders;

  uint32_t leader_of(uint32_t instance) const { return leaders.empty() ? instance : leaders[instance]; }
};

struct Facts {
  /// Indexed as the signature's properties.
  std::vector<PropertyFacts> properties;
  bool deadlock = false;
  bool error = false;
  /// Whether a step, or a start, was an error, which leaves unknown what lies beyond it.
  bool failed_step = false;
  /// What such a step said, if it was no mistake and only met a bound of the model.
  std::optional<std::string> bound;
};

class Watcher {
 public:
  /// `known` may change only between rounds.
  Watcher(const TransitionSystem& system, std::span<const size_t> properties, bool deadlock, const Facts& known,
          const std::atomic<bool>& stop);

  bool needs_self_loops() const { return !on_steps_.empty(); }

  void inspect_states(StateBatch states, int64_t level);
  void inspect_steps(StateBatch states, const Successors& successors, int64_t level);
  /// Once all steps have been tried. The arrays have a flag for each state.
  void inspect_ends(StateBatch states, const uint8_t* moved, const uint8_t* had_fault, int64_t level);

  /// Between rounds: adds what it has learnt to `facts` and `sightings`.
  void hand_over(Facts& facts, std::map<Goal, Sighting>& sightings);

 private:
  enum class Role : uint8_t { MustHold, MustBeReached, Trigger, MustNotFail };
  struct Watch {
    Role role;
    size_t property;
    PredicateId predicate;
    size_t trigger = 0;
    bool satisfied = false;
  };

  void add_watch(Role role, size_t property, PredicateId predicate, size_t trigger = 0);
  void evaluate(Watch& watch, const PredicateBatch& cases, int64_t level);
  void judge(Watch& watch, const PredicateBatch& cases, Range instances, int64_t level);
  void note_fault(const Word* state, StepId step, int64_t level);
  bool is_least(const Goal& goal, const Word* state, const Sighting& sighting) const;
  void sight(const Goal& goal, const Word* state, Sighting sighting);

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const Facts& known_;
  const std::atomic<bool>& stop_;
  bool deadlock_;
  std::vector<Watch> on_states_;
  std::vector<Watch> on_steps_;
  /// Predicates on a departure, which are also asked about a run that stops.
  std::vector<Watch> on_stops_;
  std::vector<PredicateId> finals_;
  std::vector<Truth> truths_;

  std::map<Goal, Sighting> sightings_;
  std::vector<const Watch*> triggered_;
  std::vector<size_t> failed_;
  bool failed_step_ = false;
  std::optional<std::string> bound_;
};

}  // namespace vervet
