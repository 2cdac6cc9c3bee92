// What the files of the second pass share. A `resolve_` function checks a piece of syntax, and throws InputError at
// its first error.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/program.hpp"
#include "frontend/vet/resolve/names.hpp"

namespace vervet::vet {

/// What the code that is being checked may do.
struct Permissions {
  /// If the code must not assign state, this is what to call it: "a guard".
  std::string_view must_not_assign;
  /// The same for code that may assign, but is not the body of a step.
  std::string_view must_not_wait;
  bool member_parameters = false;
  bool old = false;
  bool enabled = false;
  bool taken = false;
  /// What `result` means in a step property.
  const Term* step_result = nullptr;
  const ir::Function* function = nullptr;
  bool in_loop = false;
  /// In a process, the enum of its labels.
  const Type* labels = nullptr;
  /// In a scenario, that scenario, and the last step that was taken for its result.
  Program::Scenario* scenario = nullptr;
  const Syntax* step_taken = nullptr;
  const Term* its_result = nullptr;
};

struct DeclaredProcess {
  const Variable* state = nullptr;
  std::vector<const Variable*> parameters;
  /// The names of its leading `var`s.
  std::vector<std::string> variables;
};

struct Context {
  Program& program;
  ir::Builder build;
  /// Gives a term's value, bounds and effects.
  Lowering lowering;
  ir::Evaluator evaluator;
  ErrorLog& errors;
  Names names;
  Permissions may;
  /// The types that the model writes out, unlike those that are worked out from literals.
  std::set<const Type*> written_types;
  /// How many statements and conditions were left out for an error, and the functions that lack one.
  size_t skipped = 0;
  std::set<const ir::Function*> incomplete_functions;
  std::vector<DeclaredProcess> processes;
  /// The built-in action, once it has been added.
  Symbol elapse;

  ir::Types& types() const { return build.types(); }

  /// Runs `work`, which checks `syntax`. An error is recorded, and checking goes on.
  template <class Work>
  void attempt(const Syntax& syntax, const Work& work) {
    if (errors.attempt(work)) return;
    ++skipped;
    names.salvage(syntax);
  }

  const Term* add(Term term) { return &program.terms.emplace_back(std::move(term)); }
  const Term* operation(Op op, const Type* type, const Span& span, Terms operands, const Span& sign = {}) {
    return add({.op = op, .type = type, .span = span, .operands = std::move(operands), .operator_span = sign});
  }
  const Term* statement(Op op, const Span& span, Terms operands = {}) {
    return operation(op, nullptr, span, std::move(operands));
  }
  const Term* test(Term::Kind kind, Op op, const Span& span, Terms operands, const Span& sign = {}) {
    return add({kind, op, types().boolean(), span, std::move(operands), sign});
  }
  const Term* literal(const Node* value) {
    return add({.kind = Term::Kind::Literal, .type = value->type, .span = value->span, .literal = value});
  }
  const Term* integer(int64_t value, const Span& span = {}) { return literal(build.integer(value, span)); }
  const Term* read(const Variable* variable, const Span& span) {
    return add({.op = Op::Read, .type = variable->type, .span = span, .variable = variable});
  }
  /// A variable, or what stands for it.
  const Term* read(const Symbol& variable, const Span& span) {
    if (variable.place == nullptr) return read(variable.variable, span);
    Term place = *variable.place;
    place.span = span;
    return add(std::move(place));
  }

  const Node& lowered(const Term* term) { return *lowering.lower(*term); }
  /// The term's value as a literal. It is an error if the term depends on a variable.
  const Node* evaluate(const Term* term);
};

/// The type that a value is headed for. It settles what `[]` or a shared enum member means.
struct Expected {
  const Type* type = nullptr;
  /// Whether the value will be stored as that type, and is not only compared with one.
  bool stored = false;
  /// Whether the value is a set literal that is only matched against a set of that type, as in `s - {x}`. Then all of
  /// its members that lie outside the type have the same effect.
  bool only_matched = false;

  /// What is inside any optional, if that is of this kind.
  const Type* as(Type::Kind kind) const {
    return type != nullptr && type->required()->is(kind) ? type->required() : nullptr;
  }
};

// types.cpp
const Type* resolve_type(Context& context, const Syntax& syntax, std::string_view name = {});
/// The same, where `int` is not allowed.
const Type* resolve_finite_type(Context& context, const Syntax& syntax);
/// The type that an expression names, if it names one.
const Type* named_type(Context& context, const Syntax& syntax);
/// The type of a local or constant that states none.
const Type* inferred_type(Context& context, const Term& value, bool is_mutable);
/// Declares each as a local.
std::vector<const Variable*> resolve_parameters(Context& context, const Syntax& parameters, bool finite);

// expressions.cpp
const Term* resolve_value(Context& context, const Syntax& syntax, Expected expected = {});
const Term* resolve_as(Context& context, const Syntax& syntax, const Type* type);
const Term* resolve_condition(Context& context, const Syntax& syntax);
/// Takes off any optional, which is an error on `none`.
const Term* resolve_required(Context& context, const Syntax& syntax, Expected expected = {});
const Term* resolve_integer(Context& context, const Syntax& syntax);
/// Resolves values that must have one type, each with the others' as a hint.
Terms resolve_alike(Context& context, const SyntaxList& all, Expected expected = {});
/// For values that have scopes of their own: `resolve_one` resolves the value at a position.
Terms resolve_alike(Context& context, const SyntaxList& all, Expected expected,
                    const std::function<const Term*(size_t, Expected)>& resolve_one);
const Term* coerce(Context& context, const Term* value, const Type* type);
/// Converts values to the least type that holds them all, and returns that type.
const Type* unify(Context& context, Terms& values, Expected expected);
void require_comparable(Context& context, const Type* type, const Term& value, const Span& comparison);
[[noreturn]] void fail_type(const Term& value, std::string_view wanted);

// operators.cpp
const Term* resolve_binary(Context& context, const Syntax& syntax, Expected expected);
/// Joins `left` and `right` by the operator of `syntax`: one of + - * / % | &, or an assignment such as +=.
const Term* combine(Context& context, const Syntax& syntax, const Term* left, const Term* right);
/// The operation, if `syntax` is one that can also join temporal formulas.
std::optional<Op> logical_operation(const Syntax& syntax);

// collections.cpp
/// The Loop of a `for` statement or clause, whose variable it declares. A temporal formula is written out for each
/// value, so there the variable's type is no wider than its bounds.
const Term* resolve_loop(Context& context, const Syntax& syntax, bool is_temporal = false);
/// The Loops and conditions of a comprehension, whose variables it declares.
Terms resolve_clauses(Context& context, const Syntax& comprehension, bool is_temporal = false);
const Term* resolve_brackets(Context& context, const Syntax& syntax, Expected expected);
const Term* resolve_braces(Context& context, const Syntax& syntax, Expected expected);
const Term* resolve_reduction(Context& context, const Syntax& call, Expected expected);

// calls.cpp
const Term* resolve_call(Context& context, const Syntax& call, Expected expected, bool needs_value = true);
const Term* resolve_record(Context& context, const Syntax& call, const Type* record);
/// The arguments of a call, of which there must be `count`.
SyntaxList expect_arguments(const Syntax& call, size_t count);
[[noreturn]] void fail_action_as_value(const Context& context, const Syntax& syntax);

// statements.cpp
const Term* resolve_statement(Context& context, const Syntax& syntax);
const Term* resolve_statements(Context& context, const SyntaxList& list, const Span& span);
const Term* resolve_block(Context& context, const Syntax& block);
const Term* resolve_loop_body(Context& context, const Syntax& block);
/// The same term, once it is checked to be a place that may be assigned.
const Term* assignable(Context& context, const Term* place);
/// The condition above a block. An error in it is recorded, so that the block is still checked.
const Term* resolve_head(Context& context, const Syntax& condition);

// patterns.cpp
/// The action or process that one alternative of a pattern names.
const Symbol& action_of(Context& context, const Syntax& alternative);
/// Its arguments, with any parentheses around them.
std::span<const Syntax> arguments_of(const Syntax& alternative);
/// The pattern of a declaration. The names that it binds are declared as locals.
Pattern resolve_pattern(Context& context, const Syntax& declaration);
/// The same, where no argument may depend on the state.
Pattern resolve_constant_pattern(Context& context, const Syntax& declaration);
const Term* resolve_taken_or_enabled(Context& context, const Syntax& call);

// pattern_names.cpp
/// Whether an argument of a declaration's pattern binds a name.
bool binds_a_name(const Context& context, const Syntax& argument);
/// Refuses each bare name in a declaration's pattern that could be meant in two ways.
void refuse_ambiguous_names(Context& context, const Syntax& declaration);

// properties.cpp
PropertyHeading heading_of(const Context& context, const Syntax& declaration, PropertyKind kind);
Program::Property resolve_property(Context& context, const Syntax& syntax);
bool is_temporal_operator(std::string_view name);

}  // namespace vervet::vet
