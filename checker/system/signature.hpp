// What a model declares: its actions, properties and fairness constraints, without any of their code.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/bits.hpp"
#include "support/source.hpp"
#include "system/assumption.hpp"
#include "system/coverage_goal.hpp"
#include "system/formula.hpp"
#include "system/ids.hpp"
#include "system/result.hpp"
#include "system/value.hpp"

namespace vervet {

class ArgumentTable;

struct Parameter {
  std::string name;
  uint32_t size = 0;
  /// Whether the real system chooses the value, and not the tester.
  bool observed = false;
  std::function<Value(uint32_t rank)> value;
  /// Whether a rank is a slot of a collection, so that the argument depends on the state. `value` then gives only an
  /// example of its type, and `TransitionSystem::members` gives the argument.
  bool is_slot = false;
};

/// Argument lists are numbered with the first parameter as the most significant digit.
std::vector<uint32_t> argument_ranks(std::span<const Parameter> parameters, uint32_t list);
/// "name(1, Red)", or the bare name where there are no parameters.
std::string show_call(const std::string& name, std::span<const Parameter> parameters, uint32_t list);

/// Why it is no fault that an action is never enabled.
enum class Excuse : uint8_t {
  None,
  ConstantSwitch,    // constants make its guard false in every state
  ExpectedDisabled,  // `expect disabled` matches all of its argument lists
  Option,            // --excuse names it
};

/// What a model says about an action, apart from what its steps do to a state.
struct ActionTraits {
  /// Whether the program takes it by itself.
  bool is_spontaneous = false;
  /// How often a random run picks it, against the weights of the others.
  uint32_t weight = 1;
  /// The time that passes in its one step. Only `elapse`, the last action of a timed model, takes any.
  int64_t duration = 0;
};

struct ActionInfo {
  std::string name;
  std::string description;
  Location where;
  std::vector<Parameter> parameters;
  /// Each argument list has this many steps in a row, of which each outcome of the action's choices has one.
  uint32_t outcomes = 1;
  Range steps;
  bool has_result = false;
  Excuse excuse = Excuse::None;
  ActionMarks marks;
  ActionTraits traits;
  /// If this is set, it gives the numbers of the argument lists, and most of `steps` are not in use.
  std::shared_ptr<ArgumentTable> interned;

  /// The steps whose argument lists have numbers by now.
  Range known_steps() const;
  bool is_excused() const { return excuse != Excuse::None; }
  bool has_slots() const;
};

std::vector<uint32_t> argument_ranks(const ActionInfo& action, StepId step);
/// The action's first step with an argument of each of these ranks.
StepId step_with(const ActionInfo& action, std::span<const uint32_t> ranks);
/// The same, for a step that is only tried. It stands for these ranks until the next call of either function.
StepId proposed_step(const ActionInfo& action, std::span<const uint32_t> ranks);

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

enum class PropertyKind : uint8_t {
  Deadlock,
  Errors,
  Invariant,
  Step,
  Reachable,
  Ltl,
  Ctl,
  Final,
  Initially,
  Scenario,
  Disabled,  // the invariant that no step named by `expect disabled` is enabled
  Time,      // that time can pass again, from every state
  Refines,   // only results have this kind too; its parts have others
  Action,    // that an action is enabled somewhere; only results have this kind
};
std::string_view to_string(PropertyKind kind);

/// A `refines` is checked as several properties of one name.
enum class RefinementPart : uint8_t {
  None,
  Claim,  // it is violated if this is
  Bound,  // it is incomplete if this is violated
};

/// What a report says of a property, apart from its verdict.
struct PropertyHeading {
  std::string name;
  std::string description;
  PropertyKind kind = PropertyKind::Invariant;
  Location where;
  /// The property passes only while it has this result.
  Result expected = Result::Holds;
  /// Whether it is left out when deadlock is not checked.
  bool is_about_deadlock = false;
  /// For `time`: whether it could be false in a state between two steps of `elapse`, and true in all the others.
  bool is_approximate = false;
  /// The requirements that it checks.
  std::vector<std::string> requirements;
  RefinementPart refinement_part = RefinementPart::None;
};

struct PropertyInfo {
  PropertyHeading heading;
  std::vector<Parameter> parameters;
  uint32_t instances = 1;
  /// This is a single atom unless the property is temporal.
  Formula formula;
  /// The property is vacuous unless each of these happens, for some instance. See system/vacuity.hpp.
  std::vector<Formula> triggers;
  /// The steps that a step property is about, or that `disabled` forbids, in ascending order.
  std::vector<Range> steps;

  /// The name of one instance, such as "served(2)".
  std::string show(uint32_t instance) const { return show_call(heading.name, parameters, instance); }
  /// The same, or the formula where there are no parameters.
  std::string describe(uint32_t instance) const { return parameters.empty() ? formula.text : show(instance); }
  bool is_temporal() const {
    return heading.kind == PropertyKind::Ltl || heading.kind == PropertyKind::Ctl || formula.is_temporal();
  }
};

/// A fair run takes one of these steps if one stays enabled or, if it is strong, is enabled again and again.
struct FairnessConstraint {
  bool strong = false;
  std::vector<StepId> steps;
};

/// A rule that gives a step of one action a fairness constraint, or none, depending on the state that it leaves. Steps
/// share a constraint if `TransitionSystem::match_fairness` gives them the same values, by rules of the same `line`.
struct StateFairness {
  bool strong = false;
  size_t line = 0;
  size_t action = 0;
  Location where;
  /// The first rule of a line with a condition has this. It is an error wherever the condition is, and else true.
  std::optional<PredicateId> condition;
};

struct ModelSignature {
  uint64_t state_bits = 0;
  /// How many of the low bits of a state belong to the machine. A change to the history above them is not progress.
  uint64_t machine_bits = 0;
  size_t result_words = 0;
  /// The starts, then the actions.
  std::vector<ActionInfo> actions;
  Range starts;
  Range steps;
  std::vector<PredicateInfo> predicates;
  std::vector<PropertyInfo> properties;
  std::vector<FairnessConstraint> fairness;
  std::vector<StateFairness> state_fairness;
  std::vector<CoverageGoal> goals;
  /// In a model whose properties were dropped, each requirement that one of them checked, with that one's name.
  std::vector<std::pair<std::string, std::string>> requirement_checks;
  std::vector<Assumption> assumptions;
  /// The two properties that every model has.
  PropertyHeading deadlock{.name = "deadlock", .kind = PropertyKind::Deadlock};
  PropertyHeading errors{.name = "errors", .kind = PropertyKind::Errors};
  /// Whether an action that is never enabled, and has no excuse, makes a check vacuous.
  bool requires_enabled_actions = false;
  /// Whether a program under test invents the values of some type.
  bool has_opaque_types = false;

  size_t words() const { return words_for(state_bits); }
  bool has_fairness() const { return !fairness.empty() || !state_fairness.empty(); }
  /// The first action whose argument lists are interned, if there is one.
  const ActionInfo* interned_action() const;
  /// The step in which time passes, or `no_step` if the model has no time.
  StepId elapse() const {
    return !actions.empty() && actions.back().traits.duration > 0 ? StepId{actions.back().steps.begin} : no_step;
  }
  /// Numbers the action's steps after those so far. Starts are added first.
  void add_action(ActionInfo action, bool is_start);
  size_t action_index(StepId step) const;
  const ActionInfo& action_of(StepId step) const { return actions[action_index(step)]; }
  bool is_start(const ActionInfo& action) const { return action.steps.begin < starts.end; }
  const PredicateInfo& predicate(PredicateId id) const { return predicates[number_of(id)]; }
  /// An argument that depends on the state is left out. `show_step` has those too.
  std::string show(StepId step) const;
};

/// Puts the ranges in order, and joins those that touch.
void merge_ranges(std::vector<Range>& ranges);

}  // namespace vervet
