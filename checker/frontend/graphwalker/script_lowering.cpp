#include "frontend/graphwalker/script_lowering.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::graphwalker {

using ir::Node;
using ir::Nodes;
using ir::Op;

ScriptLowering::ScriptLowering(ir::Model& model, const ScriptAnalysis& scripts, const Span& span, bool is_set_by_start)
    : model_(model), build_(model), scripts_(scripts) {
  ir::Types& types = build_.types();
  if (!scripts.strings.empty())
    string_type_ = types.new_enum("String", {scripts.strings.begin(), scripts.strings.end()});
  for (const ScriptVariable& variable : scripts.variables) {
    variables_.push_back(nullptr);
    if (!variable.is_relevant) continue;
    const ir::Type* type = types.boolean();
    if (variable.type == ScriptType::String) type = string_type_;
    if (variable.type == ScriptType::Number) type = types.range(variable.range);
    if (!variable.is_set_at_start || !is_set_by_start) type = types.optional(type);
    model.state.push_back(build_.variable(variable.title, type, span, ir::Variable::Storage::State));
    variables_.back() = model.state.back();
  }
}

const Node* ScriptLowering::guard_of(const DrawnEdge& edge) {
  const auto guard = scripts_.guards.find(&edge);
  if (guard == scripts_.guards.end()) return build_.boolean(true);
  const Node*& lowered = guards_[&edge];
  if (lowered == nullptr) lowered = as_condition(guard->second.term, guard->second);
  return lowered;
}

const Node* ScriptLowering::actions_of(const Element& element) {
  const Node*& lowered = actions_[&element];
  if (lowered != nullptr) return lowered;
  Nodes statements;
  for (const Script& script : scripts_.actions.at(&element)) {
    for (const Assignment& assignment : script.assignments) {
      if (variables_[assignment.target] != nullptr) statements.push_back(assign(assignment, script));
    }
  }
  lowered = build_.block(std::move(statements));
  return lowered;
}

const Node* ScriptLowering::view_of(const Script& script) {
  // A view may show a variable that is not set yet.
  if (script.term.kind == Term::Kind::Name) return build_.read(variable_of(script.term), {});
  return value(script.term, script);
}

std::vector<const ir::Variable*> ScriptLowering::parameters_in(const Node& code) const {
  std::vector<const ir::Variable*> parameters;
  if (parameter_names_.empty()) return parameters;
  for_each_node(code, [&](const Node& node) {
    if (node.op == Op::Read && node.variable->observed && std::ranges::count(parameters, node.variable) == 0)
      parameters.push_back(node.variable);
  });
  return parameters;
}

const ir::Variable* ScriptLowering::variable_of(const Term& name) const {
  return name.number == control_index ? model_.control : variables_[static_cast<size_t>(name.number)];
}

const Node* ScriptLowering::read(const Term& name, const Script& script) {
  const Node* stored = build_.read(variable_of(name), name.span);
  if (stored->type == stored->type->required()) return stored;
  const Node* known = build_.convert(stored, stored->type->required());
  if (scripts_.variables[static_cast<size_t>(name.number)].is_set_at_start && script.owner != nullptr) return known;
  const Node* is_set = build_.equality(Op::NotEqual, {}, stored, build_.zero(stored->type, {}));
  const std::string message = fmt::format("{} reads {} before it is set", script.description, name.text);
  ir::Function* reader = build_.function(name.text, name.span);
  reader->result = known->type;
  define(*reader, build_.block({build_.with_text(Op::Assert, name.span, message, {is_set}),
                                build_.statement(Op::Return, {}, {known})}));
  return build_.call(reader, name.span, {});
}

const Node* ScriptLowering::as_number(const Term& term, const Script& script) {
  const Node* own = value(term, script);
  if (scripts_.type_of(term) == ScriptType::Number) return build_.convert(own, build_.types().integer());
  return build_.make(Op::Choose, build_.types().integer(), {}, {own, build_.integer(1), build_.integer(0)});
}

const Node* ScriptLowering::as_condition(const Term& term, const Script& script) {
  const ScriptType type = scripts_.type_of(term);
  if (type == ScriptType::Number)
    return build_.test(Op::NotEqual, term.span, {as_number(term, script), build_.integer(0)});
  if (type == ScriptType::String)
    return compare_strings(Op::NotEqual, term.span, term, {.kind = Term::Kind::String}, script);
  return value(term, script);
}

const Node* ScriptLowering::as_widest(const Term& term, const Script& script) {
  return scripts_.type_of(term) == ScriptType::Number ? as_number(term, script) : value(term, script);
}

/// A view may compare the vertex with a string constant, although the vertex has a type of its own.
const Node* ScriptLowering::compare_strings(Op op, const Span& span, const Term& left, const Term& right,
                                            const Script& script) {
  const bool is_constant = right.kind == Term::Kind::String;
  if (left.kind == Term::Kind::String && !is_constant) return compare_strings(op, span, right, left, script);
  const Node* first = value(left, script);
  if (!is_constant) {
    const Node* second = value(right, script);
    if (first->type != second->type) script.refuse("the vertex can be compared only with a string constant");
    return build_.equality(op, span, first, second);
  }
  const std::vector<std::string>& names = first->type->names;
  const auto index = static_cast<size_t>(std::ranges::find(names, right.text) - names.begin());
  if (index < names.size()) return build_.equality(op, span, first, build_.literal(first->type, {index}, right.span));
  // No value equals the constant. The other side is still read, because it may be unset.
  return build_.equality(op == Op::Equal ? Op::NotEqual : Op::Equal, span, first, first);
}

const Node* ScriptLowering::value(const Term& term, const Script& script) {
  if (term.kind == Term::Kind::Boolean) return build_.boolean(term.number != 0, term.span);
  if (term.kind == Term::Kind::Number) return build_.integer(term.number, term.span);
  if (term.kind == Term::Kind::Name) return read(term, script);
  if (term.kind == Term::Kind::Operation) return build_.with_operator(term.operator_span, operation(term, script));
  const std::vector<std::string>& names = string_type_->names;
  const auto index = static_cast<size_t>(std::ranges::lower_bound(names, term.text) - names.begin());
  return build_.literal(string_type_, {index}, term.span);
}

const Node* ScriptLowering::operation(const Term& term, const Script& script) {
  const Term& left = term.operands[0];
  const Term& right = term.operands.back();
  if (term.op == Op::Not) return build_.test(Op::Not, term.span, {as_condition(left, script)});
  if (term.op == Op::And || term.op == Op::Or)
    return build_.test(term.op, term.span, {as_condition(left, script), as_condition(right, script)});
  if (term.op == Op::Choose) {
    const Node* then = as_widest(term.operands[1], script);
    const Node* otherwise = as_widest(right, script);
    if (then->type != otherwise->type) script.refuse("the vertex can only be compared");
    return build_.make(Op::Choose, then->type, term.span, {as_condition(left, script), then, otherwise});
  }
  if (ir::is_arithmetic(term.op)) {
    return build_.add({.op = term.op,
                       .type = build_.types().integer(),
                       .span = term.span,
                       .args = {as_number(left, script), as_number(right, script)},
                       .text = script.description});
  }
  if (term.is_strict && scripts_.type_of(left) != scripts_.type_of(right))
    return build_.boolean(term.op == Op::NotEqual, term.span);
  if (scripts_.type_of(left) == ScriptType::String) return compare_strings(term.op, term.span, left, right, script);
  return build_.test(term.op, term.span, {as_number(left, script), as_number(right, script)});
}

/// The value comes from an `observed` parameter. A list of constants becomes an enum with a member for each.
const Node* ScriptLowering::chosen_by_test(const Assignment& assignment, const Script& script) {
  const std::vector<Term>& operands = assignment.value.operands;
  std::map<std::string, const Node*> options;
  for (const Term& option : operands) {
    const Node* constant = build_.at({}, as_widest(option, script));
    options.emplace(option.kind == Term::Kind::String ? option.text : std::to_string(option.number), constant);
  }
  if (options.size() == 1) return options.begin()->second;
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const auto& [name, constant] : options) names.push_back(name);
  const ir::Type* type = build_.types().boolean();
  if (assignment.value.kind == Term::Kind::Range) {
    type = build_.types().range({operands[0].number, operands[1].number});
  } else if (operands[0].kind != Term::Kind::Boolean) {
    type = build_.types().new_enum("Value", names);
  }
  // One step may visit several elements that set the same variable.
  std::string name = scripts_.variables[assignment.target].title;
  if (!parameter_names_.insert(name).second) name += " at " + script.owner->title;
  ir::Variable* parameter = build_.variable(name, type, script.owner->span);
  parameter->observed = true;
  const Node* argument = build_.read(parameter, {});
  if (!type->is(ir::Type::Kind::Enum)) return argument;
  const Node* chosen = options.at(names[0]);
  for (size_t index = 1; index < names.size(); ++index) {
    const Node* is_this = build_.equality(Op::Equal, {}, argument, build_.literal(type, {index}, {}));
    chosen = build_.make(Op::Choose, chosen->type, {}, {is_this, options.at(names[index]), chosen});
  }
  return chosen;
}

const Node* ScriptLowering::assign(const Assignment& assignment, const Script& script) {
  const ScriptVariable& variable = scripts_.variables[assignment.target];
  const Term& term = assignment.value;
  const Node* assigned = term.is_chosen_by_test() ? chosen_by_test(assignment, script) : as_widest(term, script);
  Nodes statements;
  if (variable.limit == ScriptVariable::Limit::Cap && !term.has_fixed_values())
    assigned = build_.arithmetic(Op::Minimum, {}, assigned, build_.integer(variable.range.high));
  if (variable.limit == ScriptVariable::Limit::Bound && !term.has_fixed_values()) {
    const ir::Variable* fresh = build_.variable("new value", assigned->type, {});
    statements.push_back(build_.binding(Op::Let, fresh, {}, {assigned}));
    assigned = build_.read(fresh, {});
    const auto impose = [&](Op comparison, int64_t limit) {
      statements.push_back(build_.add(
          {.op = Op::Assume,
           .span = assignment.span,
           .args = {build_.test(comparison, {}, {assigned, build_.integer(limit)})},
           .number = ir::imposed_assumption,
           .text = fmt::format("{} would pass its bound of {}, which --bound raises", variable.title, limit)}));
    };
    impose(Op::GreaterEqual, variable.range.low);
    impose(Op::LessEqual, variable.range.high);
  }
  const ir::Variable* stored = variables_[assignment.target];
  statements.push_back(
      build_.statement(Op::Assign, assignment.span, {build_.read(stored, {}), build_.convert(assigned, stored->type)}));
  return build_.block(std::move(statements));
}

}  // namespace vervet::graphwalker
