// The one IR: typed trees that every front end lowers to. Nodes are immutable, and may be shared.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/scenario.hpp"
#include "ir/type.hpp"
#include "support/source.hpp"
#include "system/signature.hpp"

namespace vervet::ir {

struct Function;

struct Variable {
  enum class Storage : uint8_t {
    State,
    Fixed,      // a local or parameter that is never assigned
    Mutable,    // one that may be
    Reference,  // one that stands for another place
  };

  std::string name;
  const Type* type = nullptr;
  Storage storage = Storage::Fixed;
  Span span;
  /// Bounds that a front end has proved for an integer. The analyses rely on them, so they must be sound.
  Interval bounds;
  bool observed = false;
  /// Whether it is the last parameter of an action, which decides the picks of its step. See ir/choices.hpp.
  bool is_choice = false;
  /// Of a state variable: whether only `after` blocks assign it, and its first bit.
  bool history = false;
  uint64_t offset = 0;
};

struct Node {
  Op op = Op::Block;
  /// Statements have none.
  const Type* type = nullptr;
  Span span;
  std::vector<const Node*> args;
  /// A scalar literal's value, or as Op says.
  int64_t number = 0;
  /// A compound literal, packed.
  std::vector<Word> packed;
  /// As Op says; for arithmetic, what to call it where the span is not its source.
  std::string text;
  const Variable* variable = nullptr;
  const Function* function = nullptr;
  /// Whether it picks, or calls a function that may discard the step or assigns to more than its own locals.
  bool has_effects = false;
  /// Whether it is, or is worked out from, a constant that the model declares.
  bool uses_constant = false;
  /// The operator as the user wrote it: `<`, `+=`, `min`, `not`, or the first `and` of several. It is empty in a node
  /// that a front end made up.
  Span operator_span;

  const Node& operator[](size_t index) const { return *args[index]; }
  bool is_literal() const { return op == Op::Literal; }
};

struct Function {
  std::string name;
  Span span;
  std::vector<const Variable*> parameters;
  const Type* result = nullptr;
  const Node* body = nullptr;

  // These include what it calls, and are filled in by `define`.
  std::set<const Variable*> reads;
  std::set<const Variable*> writes;
  /// The parameters that stand for another place, which it assigns.
  std::set<const Variable*> written_references;
  bool recursive = false;
  bool may_fail = true;
  bool picks = false;
  /// Whether it has a Discard or a Pick.
  bool may_discard = false;
  Interval result_bounds;
  /// What is blamed when the body ends without a result.
  Node ending;

  bool has_effects() const { return !writes.empty() || !written_references.empty() || may_discard; }
};

struct Action {
  std::string description;
  /// Gives the action its name, place, parameters and result.
  const Function* effect = nullptr;
  /// Over the same parameters.
  const Node* guard = nullptr;
  /// Run at the end of each of its steps.
  std::vector<const Function*> hooks;
  /// Whether constants make the guard false in every state.
  bool is_switched_off = false;
  /// Whether the user named it in --excuse.
  bool is_excused = false;
  /// For each parameter that is a slot of a collection, the member there, which is what the user sees. It is an
  /// expression over the parameters, and has a value only where `names_members` is true, as the guard first checks.
  std::vector<const Node*> members;
  const Node* names_members = nullptr;

  /// Null for an ordinary parameter.
  const Node* member(size_t parameter) const { return parameter < members.size() ? members[parameter] : nullptr; }
  ActionTraits traits;
  /// Set if it has too many argument lists to number them all. Variants of the model share the table.
  std::shared_ptr<ArgumentTable> interned;
};

struct Model;

/// That this model implements another. See ir/refinement.hpp.
struct Refinement {
  std::string name;
  /// The other file, as the user named it, and its model.
  std::string path;
  std::shared_ptr<Model> abstract;
  /// The value of each of its variables, apart from its history.
  std::vector<const Function*> mapping;
  /// For each of our actions, its action of the same name.
  std::vector<std::optional<size_t>> namesakes;
};

/// What a predicate asks of a refined model, about the image of a state or a step.
struct RefinementQuestion {
  enum class Kind : uint8_t {
    StartMatches,  // these two are also true where only a step that an assumption cuts could match
    StepMatches,
    StartIsKnown,  // these two are false only there
    StepIsKnown,
    Enabled,  // these two have an instance for each of its fairness constraints
    Taken,
  };
  Kind kind = Kind::StepMatches;
  size_t refinement = 0;
};

struct Predicate {
  /// Has an instance for each list of arguments.
  const Function* function = nullptr;
  PredicateInfo::Scope scope = PredicateInfo::Scope::State;
  /// If this is set, it gives the truth wherever the function is true.
  std::optional<RefinementQuestion> question;
};

struct Property {
  PropertyHeading heading;
  std::vector<const Variable*> parameters;
  Formula formula;
  std::vector<Formula> triggers;
  /// The actions that a step property is about.
  std::vector<size_t> actions;
};

/// A `fair` line. It gives a fairness constraint for each value of the names that it binds.
struct Fairness {
  struct Argument {
    const Node* constant = nullptr;
    std::optional<size_t> bound_name;
  };
  struct Alternative {
    size_t action = 0;
    /// Empty for any.
    std::vector<Argument> arguments;
    /// The argument lists that a `not` leaves out.
    std::vector<std::vector<Argument>> excepted;

    /// Whether it takes a state to see what it matches.
    bool names_a_member_of(const Action& its_action) const;
  };
  bool strong = false;
  std::vector<Alternative> alternatives;
  /// If the constraints of a step depend on the state that it leaves, there is one of these for each alternative. It
  /// asks about the step, and returns the values of the names, or else discards.
  std::vector<const Function*> matchers;
  /// Evaluates the line's condition for a step, so that the search can find where that is an error.
  std::optional<PredicateId> condition;
};

/// How the model's language writes the few things that messages suggest.
struct Dialect {
  std::string_view equal = "==";
  std::string_view negation = "not ";
  std::string_view line_comment = "//";
  std::string_view how_to_allow_an_end;
  /// Whether a run can be saved as a scenario that imports the model.
  bool has_scenarios = false;
};

/// Owns everything that it points to.
struct Model {
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model() = default;

  std::vector<Variable*> state;
  std::vector<Action> starts;
  std::vector<Action> actions;
  std::vector<Predicate> predicates;
  std::vector<Property> properties;
  /// Each also has a heading among the properties.
  std::vector<Scenario> scenarios;
  std::vector<Fairness> fairness;
  std::vector<Refinement> refinements;
  std::vector<Assumption> assumptions;
  /// The steps that are meant never to be enabled.
  std::vector<Fairness::Alternative> expected_disabled;
  /// The steps that the user's log leaves out.
  std::vector<Fairness::Alternative> hidden;
  /// These three are passed on to the ModelSignature.
  Result expected_deadlock = Result::Holds;
  Result expected_errors = Result::Holds;
  bool requires_enabled_actions = false;
  /// Functions without parameters or effects, which a program under test may report beside the variables.
  std::vector<const Function*> observables;
  /// What the user asked to see the states through.
  std::vector<const Function*> view;
  std::vector<Diagnostic> warnings;
  Dialect dialect;
  std::vector<CoverageGoal> goals;
  /// Filled in when the properties are dropped, and passed on to the ModelSignature.
  std::vector<std::pair<std::string, std::string>> requirement_checks;
  /// The first and the last end of each range that a parameter or a `choose` goes through. Their bounds decide how many
  /// steps the action has.
  std::vector<std::pair<Span, Span>> choice_ranges;
  /// In a model that is a graph, the variable that says at which vertex a run is.
  const Variable* control = nullptr;
  /// In such a model, lists the vertices and edges that a run passes.
  std::function<std::vector<VisitedElement>(const ModelSignature&, std::span<const StepId>)> elements_along;
  /// How far from zero the widest imposed bound lets a number go, if the front end imposed any.
  std::optional<int64_t> imposed_bound;
  /// Whether the front end merged states that have the same runs, so that some values are not the true ones.
  bool has_merged_states = false;
  /// Whether the front end has shown that no step is an error.
  bool is_error_free = false;
  /// False for a mutant, whose variables keep the bounds that were proved for the original.
  bool has_sound_bounds = true;
  uint64_t state_bits = 0;
  uint64_t machine_bits = 0;

  Types types;
  /// They own some of the types that this model uses.
  std::vector<std::shared_ptr<Model>> refined_models;
  std::deque<SourceFile> sources;
  /// Code that is embedded in a source, with its escapes resolved, at the lines where it is written.
  std::deque<SourceFile> embedded_sources;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::deque<Node> nodes;
};

/// Runs a function that reads no state and has no parameters, and returns its result, packed.
/// Throws InputError if that is an error. Front ends are given one for the constants that do not fold.
using Evaluator = std::function<std::vector<Word>(const Function&)>;

/// Gives a function its body, and fills in its summary.
void define(Function& function, const Node* body);
/// Works out a new node's `has_effects` from its callee and its arguments.
bool calls_with_effects(const Node& node);
/// Gives the state variables their bits, history last. Throws InputError past the limits.
void lay_out(Model& model, bool may_intern_arguments = false);

/// The variable that a place is part of, if the node is a place.
const Variable* root_of(const Node& place);
/// The value inside any conversions. They change how a value is written, and never which it is.
const Node& unconverted(const Node& node);
/// The value of the first `Yield` among the statements of a reduction, or null if there is none.
const Node* yielded_by(const Node& statement);
/// Whether two nodes differ in nothing but their arguments and their place in the source.
bool are_same_operation(const Node& a, const Node& b);
/// Whether two nodes are the same code, and so have the same value in the same state.
bool are_same(const Node& a, const Node& b);
uint64_t count_argument_lists(std::span<const Variable* const> parameters);

template <class Visit>
void for_each_node(const Node& node, const Visit& visit) {
  visit(node);
  for (const Node* argument : node.args) for_each_node(*argument, visit);
}

/// Adds the functions that a tree calls directly.
void add_callees(const Node& code, std::vector<const Function*>& functions);
/// The roots and the functions that they call, directly or not, each once. Callees come before their callers.
std::vector<const Function*> with_callees(std::vector<const Function*> roots);
/// Visits the nodes of a tree, and those of each function that it leads to.
void for_each_node_and_callee(const Node& node, const std::function<void(const Node&)>& visit);

}  // namespace vervet::ir
