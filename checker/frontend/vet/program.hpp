// A .vet model with its names resolved and its types checked: what the second pass hands to the third.
// It still has the shape of the source. Nothing is folded, and a construct that the IR lacks is one Term, which the
// third pass writes out. Types, variables and functions are those of the ir::Model that is being built.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/vet/time_scale.hpp"
#include "ir/builder.hpp"

namespace vervet::vet {

using ir::Node;
using ir::Nodes;
using ir::Op;
using ir::Type;
using ir::Variable;

struct Term;
using Terms = std::vector<const Term*>;

/// Picks transitions.
struct Pattern {
  /// For `_`, neither is set.
  struct Argument {
    const Term* equals = nullptr;
    const Variable* binds = nullptr;
  };
  struct Alternative {
    size_t action = 0;
    /// Empty for any.
    std::vector<Argument> arguments;
    /// The argument lists that a `not` leaves out.
    std::vector<std::vector<Argument>> excepted;
  };

  /// Empty where a step property has no pattern.
  Span span;
  /// For `_`, one for each action.
  std::vector<Alternative> alternatives;
  bool matches_all = false;
  std::vector<const Variable*> bound_names;
};

/// A typed expression or statement. Each comment lists the operands.
struct Term {
  enum class Kind : uint8_t {
    Operation,      // those of `op`, which the IR has as it is
    Literal,        // none; the value is `literal`
    Conversion,     // value
    Equality,       // left and right, of any two types that have a join; `op` is Equal or NotEqual
    SetOrdering,    // two sets of one type; `op` is Less, LessEqual, Greater or GreaterEqual
    InRange,        // value, lowest, highest
    InValues,       // value, and those that it may equal
    InCollection,   // value, collection
    Record,         // each field, in the order of the type
    ListAsArray,    // list
    Loop,           // what `op` needs before its body. It binds `variable`, and runs backwards if `number` is 1
    For,            // Loop, body
    Choice,         // Loop, and any condition
    Comprehension,  // element, then Loops and conditions; `op` combines the elements
    Taken,          // none; this and the next two have a `pattern`
    Enabled,
    StepResult,
    Temporal,  // those of `connective`; with two, Always is `leads_to`, and any `literal` its deadline
  };

  Kind kind = Kind::Operation;
  Op op = Op::Block;
  /// Statements have none.
  const Type* type = nullptr;
  Span span;
  Terms operands;
  /// These five are as in ir::Node.
  Span operator_span;
  int64_t number = 0;
  std::string text;
  const Variable* variable = nullptr;
  const ir::Function* function = nullptr;

  const Node* literal = nullptr;
  const Pattern* pattern = nullptr;
  Formula::Op connective = Formula::Op::Atom;
  /// Whether it is Temporal, or has such a part. It then has no value, and is part of a formula.
  bool is_temporal = false;

  const Term& operator[](size_t index) const { return *operands[index]; }
};

/// Functions are not listed here, because the second pass has already defined them.
struct Program {
  struct Action {
    std::string description;
    ir::Function* function = nullptr;
    const Term* guard = nullptr;
    const Term* body = nullptr;
    /// While this is true and the action is enabled, no time passes. It is null if the action is never urgent.
    const Term* urgency = nullptr;
    ActionTraits traits;
    /// Which of the model's declarations it is, or is inside.
    size_t position = 0;
  };
  struct After {
    ir::Function* function = nullptr;
    Pattern pattern;
    const Term* body = nullptr;
    Span span;
  };
  /// An argument of its pattern equals a literal or a bound name, if anything.
  struct Fairness {
    bool strong = false;
    Pattern pattern;
    const Term* condition = nullptr;
    /// Whether it comes with time, and is not a line of the model.
    bool is_built_in = false;
  };
  struct Time {
    TimeScale scale;
    /// The model is timed if it has a clock, an urgent action or a deadline. This is the first of them.
    std::optional<Span> first_use;
    /// The type of each `clock` in the text.
    std::vector<const Type*> clocks;
    /// Integers that the unit must divide: deadlines, and the waits of scenarios.
    Terms durations;
    /// Which action `elapse` is, the first place that names it, and a pattern that matches it.
    std::optional<size_t> elapse;
    std::optional<Span> named_elapse;
    std::optional<Span> pattern_with_elapse;
    /// The line `expect violated time`.
    std::optional<Span> expectation;
  };
  struct Refinement {
    PropertyHeading heading;
    /// What stands before the names of our actions, in a copy.
    std::string prefix;
    std::string path;
    std::shared_ptr<ir::Model> abstract;
    /// As in ir::Refinement.
    Terms mapping;
  };
  struct Property {
    PropertyHeading heading;
    std::vector<const Variable*> parameters;
    /// Only a step property has one.
    const Pattern* pattern = nullptr;
    const Term* condition = nullptr;
  };

  /// Its code has a label where it begins, and then one for each stop.
  struct Scenario {
    PropertyHeading heading;
    const Term* body = nullptr;
    std::vector<ir::Scenario::Stop> stops;
    /// The positions of the stops that are assertions.
    std::vector<size_t> assertions;
    /// These hand arguments to steps, and results back. They are the fields of its progress after the first.
    std::vector<const Variable*> variables;
  };

  /// The assignments in the declarations of state variables.
  Terms initialisers;
  /// The state variables that have no first value, so that `init` must assign them.
  std::vector<const Variable*> uninitialised;
  std::optional<Action> init;
  std::vector<Action> actions;
  /// The Loop of each parameter that ranges over a collection.
  std::map<const Variable*, const Term*> domains;
  std::vector<After> after_blocks;
  /// The named ones, each as a statement.
  Terms assumptions;
  std::vector<Fairness> fairness;
  /// That of a scenario has no condition.
  std::vector<Property> properties;
  std::vector<Refinement> refinements;
  std::vector<Scenario> scenarios;
  /// Their arguments are like those of a Fairness.
  std::vector<Pattern> expected_disabled;
  Span first_expect_disabled;
  std::vector<Pattern> hidden;
  Terms view;
  Time time;

  std::deque<Term> terms;
  std::deque<Pattern> patterns;

  /// All but `elapse`, which is the last.
  size_t count_written_actions() const { return time.elapse.value_or(actions.size()); }
};

}  // namespace vervet::vet
