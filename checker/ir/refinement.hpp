// That one model implements another under a refinement mapping (Abadi and Lamport, "The existence of refinement
// mappings", 1991). It is checked as several ordinary properties that share a name, so the searches need no case for
// it. Their predicates ask the other model a question, which the compiled model answers.
#pragma once

#include "ir/builder.hpp"

namespace vervet::ir {

/// The steps of the other model that one fairness constraint is about.
struct RefinedConstraint {
  bool strong = false;
  std::vector<Range> steps;
  /// Where that depends on the state: the `line` of its StateFairness rules, and the packed values that they must give.
  std::optional<size_t> line;
  Word values = 0;
};

/// The other model's constraints, the weak ones first. Throws InputError past a limit.
std::vector<RefinedConstraint> constraints_of(const Model& abstract);
/// The types of the arguments that the user sees.
std::vector<const Type*> argument_types(const Action& action);
/// Adds the refinement, whose `namesakes` it fills in, and its properties. `prefix` stands before the names of our
/// actions. Throws InputError if an action cannot be its namesake.
void add_refinement(Model& model, Refinement refinement, const PropertyHeading& heading, const std::string& prefix);

}  // namespace vervet::ir
