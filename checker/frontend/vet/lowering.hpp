// Checks types and lowers syntax to the IR, in one pass. This header joins the files that share that work.
#pragma once

#include <functional>
#include <map>

#include "frontend/vet/names.hpp"
#include "frontend/vet/syntax.hpp"
#include "ir/builder.hpp"

namespace vervet::vet {

using ir::Node;
using ir::Nodes;
using ir::Op;
using ir::Type;
using ir::Variable;

/// What the code that is being lowered may do.
struct Permissions {
  /// What to call it, if it must not assign state: "a guard".
  std::string_view must_not_assign;
  bool old = false;
  bool enabled = false;
  bool taken = false;
  /// What `result` is, in a step property.
  const Node* step_result = nullptr;
  const ir::Function* function = nullptr;
  bool in_loop = false;
};

struct Context {
  ir::Builder build;
  const ir::Evaluator& evaluator;
  ErrorLog& errors;
  Names names;
  std::map<std::string_view, size_t> actions;
  Permissions may;
  /// The types that the model writes out, unlike those that are worked out from literals.
  std::set<const Type*> written_types;

  ir::Types& types() const { return build.types(); }
  ir::Model& model() const { return build.model(); }
};

/// The type that a value is headed for. It settles what `[]` or a shared enum member means.
struct Expected {
  const Type* type = nullptr;
  /// Whether the value will be stored as that type, and is not only compared with one.
  bool stored = false;
  /// Of a set: whether all that matters of the literal in hand is which members of this type it has, and if any other.
  bool only_matched = false;

  /// What is inside any optional, if that is of this kind.
  const Type* as(Type::Kind kind) const {
    return type != nullptr && type->required()->is(kind) ? type->required() : nullptr;
  }
};

// types.cpp
const Type* lower_type(Context& context, const Syntax& syntax, std::string_view name = {});
/// The same, where `int` is not allowed.
const Type* lower_finite_type(Context& context, const Syntax& syntax);
/// The type that an expression names, if it names one.
const Type* named_type(Context& context, const Syntax& syntax);
/// The type of a local that states none.
const Type* inferred_type(Context& context, const Node& value, bool is_mutable);
/// Whether the type lacks a first value, because a symmetric value would have to be chosen.
bool needs_a_choice(const Type& type);
/// Declares each as a local.
std::vector<const Variable*> lower_parameters(Context& context, const Syntax& group, bool finite);

// expressions.cpp
const Node* lower(Context& context, const Syntax& syntax, Expected expected = {});
const Node* lower_as(Context& context, const Syntax& syntax, const Type* type);
const Node* lower_condition(Context& context, const Syntax& syntax);
const Node* lower_integer(Context& context, const Syntax& syntax);
/// Takes off any optional, which is an error on `none`.
const Node* lower_required(Context& context, const Syntax& syntax, Expected expected = {});
int64_t lower_constant_integer(Context& context, const Syntax& syntax);
const Node* coerce(Context& context, const Node* value, const Type* type);
const Node* require_equality(Context& context, Op op, const Span& span, const Node* left, const Node* right);
/// Lowers values that must have one type, each with the others' as a hint.
Nodes lower_alike(Context& context, const std::vector<const Syntax*>& all, Expected expected = {});
/// Converts values to the least type that holds them all, and returns it.
const Type* unify(Context& context, Nodes& values, Expected expected);
[[noreturn]] void fail_type(const Node& value, std::string_view wanted);

// operators.cpp
const Node* lower_binary(Context& context, const Syntax& syntax, Expected expected);
/// `left` and `right` joined by one of + - * / % | &.
const Node* combine(Context& context, std::string_view sign, const Span& span, const Node* left, const Node* right);

// collections.cpp
struct Loop {
  Op op = Op::ForType;
  Variable* variable = nullptr;
  Nodes head;
  bool backwards = false;
  uint64_t most_rounds = 0;

  const Node* around(ir::Builder& build, const Node* body) const;
};
/// Does not declare the variable.
Loop lower_loop(Context& context, const Span& name, const Syntax& domain);
const Node* lower_brackets(Context& context, const Syntax& syntax, Expected expected);
const Node* lower_braces(Context& context, const Syntax& syntax, Expected expected);
const Node* lower_reduction(Context& context, const Syntax& call, Expected expected);
const Node* lower_membership(Context& context, const Syntax& syntax);

// calls.cpp
const Node* lower_call(Context& context, const Syntax& syntax, Expected expected, bool needs_value = true);
[[noreturn]] void fail_action_as_value(const Context& context, const Syntax& syntax);
void expect_arguments(const Syntax& call, size_t count);

// statements.cpp
const Node* lower_block(Context& context, const Syntax& block);

// patterns.cpp
struct Pattern {
  struct Alternative {
    size_t action = 0;
    /// What each argument must equal, or the variable that it gives its value to; neither for `_`.
    std::vector<std::pair<const Node*, const Variable*>> arguments;
  };
  std::vector<Alternative> alternatives;
  /// Whether it is `_`, which is then its only text.
  bool matches_all = false;

  /// Runs `body` for each alternative that the step matches.
  const Node* for_each_match(Context& context, const Node* body) const;
  std::vector<size_t> actions() const;
};
/// Declares the names that it binds as locals.
Pattern lower_pattern(Context& context, const Syntax& syntax, bool may_bind);
const Node* lower_taken_or_enabled(Context& context, const Syntax& call);
ir::Fairness lower_fairness(Context& context, const Syntax& syntax);

// properties.cpp, formulas.cpp
ir::Property lower_property(Context& context, const Syntax& syntax);
void lower_temporal(Context& context, const Syntax& syntax, ir::Property& property);
bool is_temporal_operator(std::string_view name);

// rules.cpp
/// Checks what can be checked only of a whole model, and marks its history variables.
void check_whole_model(Context& context, const std::vector<const ir::Function*>& after_blocks,
                       const std::vector<const Variable*>& unchosen);

}  // namespace vervet::vet
