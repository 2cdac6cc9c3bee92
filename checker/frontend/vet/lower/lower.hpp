// The third pass: from a checked Program to the IR. It sees no syntax and no names.
#pragma once

#include <functional>
#include <unordered_map>

#include "frontend/vet/program.hpp"

namespace vervet::vet {

/// Completes `model`, which holds the program's types, variables and functions. Throws InputError for what shows only
/// in the whole model: a limit, or a rule that spans declarations.
void lower_program(const Program& program, ir::Model& model, const ir::Evaluator& evaluator,
                   bool may_intern_arguments = false);

/// Lowers expressions and statements, each once.
class Lowering {
 public:
  Lowering(const Program& program, ir::Model& model) : program_(program), build_(model) {}

  /// The term must not be temporal.
  const Node* lower(const Term& term);
  /// The statement that runs `body` with `variable` at each value of a Loop.
  const Node* loop(const Term& loop, const Variable* variable, const Node* body);
  /// The statement that runs `body` for each alternative that the step matches.
  const Node* for_each_match(const Pattern& pattern, const Node* body);
  /// Has each parameter of the action that is written `x in DOMAIN` range over that domain.
  ir::Action with_domains(ir::Action action);
  ir::Builder& build() { return build_; }

 private:
  using Expansion = std::function<const Node*(const Nodes&)>;

  const Node* expand(const Term& term);
  Nodes operands_of(const Term& term);
  const Node* in_order(const Span& span, const Nodes& operands, const Expansion& expansion);
  const Node* with_first_held(const Term& term, const Expansion& expansion);
  const Node* set_ordering(const Term& term);
  const Node* in_range(const Term& term);
  const Node* in_values(const Term& term);
  const Node* in_collection(const Term& term);
  const Node* record(const Term& term);
  const Node* list_as_array(const Term& term);
  const Node* comprehension(const Term& term);

  // choices.cpp
  const Node* choice(const Term& term);

  // patterns.cpp
  ir::Action action_at(size_t number);
  const Node* took(int64_t action, const Span& span);
  const Node* enabled(const Term& term);
  const Node* step_result(const Term& term);

  const Program& program_;
  ir::Builder build_;
  std::unordered_map<const Term*, const Node*> lowered_;
};

/// For a pattern whose arguments need no state.
std::vector<ir::Fairness::Alternative> constant_alternatives(const Pattern& pattern);
ir::Fairness lower_fairness(Lowering& lowering, const Program::Fairness& line);

/// The formula of an `ltl` or `ctl` property.
Formula lower_formula(Lowering& lowering, const Program::Property& property);

/// Adds the named assumptions to the actions, whose other hooks must be there already.
void lower_assumptions(Lowering& lowering, const Program& program);
/// Whether the function, or one that it calls, can cut a step.
bool has_assumption(const ir::Function& function);

/// Adds a scenario to a model whose state has been laid out.
void lower_scenario(Lowering& lowering, const Program::Scenario& checked, const ir::Evaluator& evaluator);

/// Marks the variables that `after` blocks assign as history, and records an error for each that an action uses.
void mark_history(const Program& program, ir::Model& model, ErrorLog& errors);
/// Whether a value of the type can be made without choosing a symmetric value.
bool has_first_value(const Type& type);
/// Records an error for each variable without a first value that `init` may leave unassigned, or read too early.
void check_definite_assignment(const Program& program, const ir::Function& init, ErrorLog& errors);

}  // namespace vervet::vet
