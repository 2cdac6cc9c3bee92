// Lowers a process to one state variable and one ordinary action for each label. The variable has a record for each
// copy: the label that comes next, the leading `var`s, and the other locals that live across a label.
#pragma once

#include "frontend/vet/program.hpp"

namespace vervet::vet {

/// A process whose parts have been lowered one by one.
struct ProcessCode {
  /// Its record has only `at` and the leading `var`s so far, and the code may already read those of any copy.
  Variable* state = nullptr;
  std::vector<const Variable*> parameters;
  /// The Lets of the leading `var`s.
  Nodes variables;
  /// It starts at the first of its labels.
  const Node* body = nullptr;
  bool needs_finite_types = true;
};

struct LoweredProcess {
  struct Step {
    const Node* guard = nullptr;
    const Node* body = nullptr;
  };

  const Node* initialiser = nullptr;
  /// One for each label.
  std::vector<Step> steps;
};

/// Whether it is `int`, or a collection of that. The fields of a record never are.
bool has_unbounded_part(const Type& type);
/// The type of the variable that holds a record of these fields for each argument list.
const Type* type_of_copies(ir::Builder& build, const ProcessCode& process, std::vector<std::string> names,
                           std::vector<const Type*> fields);
/// The record of one copy, which is what `type_of_copies` put inside the arrays.
const Type& record_of_copy(const Variable& state);
/// Gives `process.state` its final type. Throws InputError if a local that must be stored has no finite type.
LoweredProcess lower_process(ir::Builder& build, const ProcessCode& process, const ir::Evaluator& evaluator);

}  // namespace vervet::vet
