// Turns a drawing's scripts into IR, with JavaScript's conversions made explicit.
#pragma once

#include "frontend/graphwalker/script_analysis.hpp"
#include "ir/builder.hpp"

namespace vervet::graphwalker {

class ScriptLowering {
 public:
  /// Adds the relevant variables to the model's state. If `is_set_by_start`, the start runs every script that gives a
  /// first value, so no state lacks one.
  ScriptLowering(ir::Model& model, const ScriptAnalysis& scripts, const Span& span, bool is_set_by_start);

  const ir::Node* guard_of(const DrawnEdge& edge);
  const ir::Node* actions_of(const Element& element);
  const ir::Node* view_of(const Script& script);
  /// The parameters through which test code gives values to this code, in the order in which they are read.
  std::vector<const ir::Variable*> parameters_in(const ir::Node& code) const;

 private:
  const ir::Variable* variable_of(const Term& name) const;
  const ir::Node* read(const Term& name, const Script& script);
  const ir::Node* as_number(const Term& term, const Script& script);
  const ir::Node* as_condition(const Term& term, const Script& script);
  /// A number has the type of all integers here, so that two of them fit one Choose.
  const ir::Node* as_widest(const Term& term, const Script& script);
  const ir::Node* compare_strings(ir::Op op, const Span& span, const Term& left, const Term& right,
                                  const Script& script);
  const ir::Node* value(const Term& term, const Script& script);
  const ir::Node* operation(const Term& term, const Script& script);
  const ir::Node* chosen_by_test(const Assignment& assignment, const Script& script);
  const ir::Node* assign(const Assignment& assignment, const Script& script);

  ir::Model& model_;
  ir::Builder build_;
  const ScriptAnalysis& scripts_;
  const ir::Type* string_type_ = nullptr;
  /// This has a null for each variable that is not relevant.
  std::vector<const ir::Variable*> variables_;
  std::map<const Element*, const ir::Node*> actions_;
  std::map<const Element*, const ir::Node*> guards_;
  std::set<std::string> parameter_names_;
};

}  // namespace vervet::graphwalker
