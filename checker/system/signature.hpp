// What a System declares: its actions, properties and fairness, without any of their code.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/bits.hpp"
#include "support/source.hpp"
#include "system/formula.hpp"
#include "system/value.hpp"

namespace vervet {

/// An action with one argument list, or one way to start. Starts are numbered first.
enum class StepId : uint32_t {};
/// What a run that has stopped takes.
inline constexpr StepId no_step{UINT32_MAX};

template <class Id>
constexpr uint32_t number_of(Id id) {
  return static_cast<uint32_t>(id);
}

/// Numbers from `begin` up to, and without, `end`.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(uint32_t number) const { return number >= begin && number < end; }
};

struct Parameter {
  std::string name;
  uint32_t size = 0;
  /// Chosen by the real system, not by the tester.
  bool observed = false;
  std::function<Value(uint32_t rank)> value;
};

/// Argument lists are numbered with the first parameter as the most significant digit.
std::vector<uint32_t> argument_ranks(std::span<const Parameter> parameters, uint32_t list);
/// "name(1, Red)", or the bare name where there are no parameters.
std::string show_call(const std::string& name, std::span<const Parameter> parameters, uint32_t list);

struct ActionInfo {
  std::string name;
  std::string description;
  Location where;
  std::vector<Parameter> parameters;
  Range steps;
  bool has_result = false;
};

struct PredicateInfo {
  enum class Scope : uint8_t {
    State,
    StateAction,  // a state and the step that leaves it, which may be `no_step`
    Transition,   // also the state after the step, and its result
  };
  Scope scope = Scope::State;
  uint32_t instances = 1;
  bool can_fail = true;
};

enum class PropertyKind : uint8_t { Deadlock, Errors, Invariant, Step, Reachable, Ltl, Ctl, Final };
std::string_view to_string(PropertyKind kind);

/// What a property is apart from its code.
struct PropertyHeading {
  std::string name;
  std::string description;
  PropertyKind kind = PropertyKind::Invariant;
  Location where;
  bool expect_violated = false;
};

struct PropertyInfo {
  PropertyHeading heading;
  std::vector<Parameter> parameters;
  uint32_t instances = 1;
  /// A single atom unless the property is temporal.
  Formula formula;
  /// What must happen for the property to check anything, for some instance.
  std::optional<Formula> trigger;
  /// Whether a temporal trigger counts in the initial states alone.
  bool trigger_at_start = false;
  /// The steps outside which a step property is sure to hold.
  std::vector<Range> steps;

  bool is_temporal() const { return heading.kind == PropertyKind::Ltl || heading.kind == PropertyKind::Ctl; }
};

/// One promise of fairness.
struct FairnessConstraint {
  bool strong = false;
  std::vector<StepId> steps;
};

struct ModelSignature {
  uint64_t state_bits = 0;
  /// The low bits of a state. Those above are history, which does not count as the machine moving.
  uint64_t machine_bits = 0;
  size_t result_words = 0;
  /// The starts, then the actions.
  std::vector<ActionInfo> actions;
  Range starts;
  Range steps;
  std::vector<PredicateInfo> predicates;
  std::vector<PropertyInfo> properties;
  std::vector<FairnessConstraint> fairness;

  size_t words() const { return words_for(state_bits); }
  /// Numbers the action's steps after those so far. Starts are added first.
  void add_action(ActionInfo action, bool is_start);
  size_t action_index(StepId step) const;
  const ActionInfo& action_of(StepId step) const { return actions[action_index(step)]; }
  bool is_start(const ActionInfo& action) const { return action.steps.begin < starts.end; }
  const PredicateInfo& predicate(PredicateId id) const { return predicates[number_of(id)]; }
  std::string show(StepId step) const;
};

}  // namespace vervet
