#include <vervet/detail/machine_spec.hpp>

#include "api/condition_node.hpp"
#include "support/text.hpp"

namespace vervet::api {
namespace {

using detail::ConditionNode;
using Kind = ConditionNode::Kind;
using Op = Formula::Op;

Condition finish(ConditionNode node) {
  constexpr size_t longest_text = 200;
  node.text = shorten(node.text, longest_text);
  node.has_ctl = node.op >= Op::AX;
  node.has_ltl = (node.op >= Op::Next && !node.has_ctl) || node.kind == Kind::LeadsTo;
  node.has_taken = node.kind == Kind::Taken;
  for (const Condition& operand : node.operands) {
    node.has_ltl |= operand.node->has_ltl;
    node.has_ctl |= operand.node->has_ctl;
    node.has_taken |= operand.node->has_taken;
  }
  return Condition(std::make_shared<const ConditionNode>(std::move(node)));
}

Condition call(const std::string& name, Op op, std::vector<Condition> operands, Kind kind = Kind::Operator) {
  std::vector<std::string> texts;
  for (const Condition& operand : operands) texts.push_back(operand.node->text);
  return finish({.kind = kind, .op = op, .operands = std::move(operands), .text = name + "(" + join(texts) + ")"});
}

std::string bracketed(const Condition& operand, Op beside) {
  const Op op = operand.node->op;
  return (op == Op::And || op == Op::Or) && op != beside ? "(" + operand.node->text + ")" : operand.node->text;
}

Condition junction(const char* sign, Op op, const Condition& left, const Condition& right) {
  return finish({.op = op, .operands = {left, right}, .text = bracketed(left, op) + sign + bracketed(right, op)});
}

}  // namespace

Condition detail::named_test(std::string text, const Type& state, TestFunction test) {
  return finish({.kind = Kind::Test, .text = std::move(text), .state = &state, .test = std::move(test)});
}

std::string detail::describe(const Steps& steps) {
  std::vector<std::string> texts;
  for (const auto& [action, list] : steps.choices) {
    const std::string name = action ? action->name.text : "_";
    texts.push_back(list ? call_text(name, action->parameters, *list) : name);
  }
  return join(texts, " or ");
}

Steps operator||(Steps left, const Steps& right) {
  left.choices.insert(left.choices.end(), right.choices.begin(), right.choices.end());
  return left;
}

Steps any_action() { return {.choices = {Steps::Choice{}}}; }

Condition taken(const Steps& steps) {
  return finish({.kind = Kind::Taken, .text = "taken(" + detail::describe(steps) + ")", .steps = steps});
}

Condition enabled(const Steps& steps) {
  return finish({.kind = Kind::Enabled, .text = "enabled(" + detail::describe(steps) + ")", .steps = steps});
}

Condition operator!(const Condition& operand) {
  return finish({.op = Op::Not, .operands = {operand}, .text = "not " + bracketed(operand, Op::Not)});
}
Condition operator&&(const Condition& left, const Condition& right) { return junction(" and ", Op::And, left, right); }
Condition operator||(const Condition& left, const Condition& right) { return junction(" or ", Op::Or, left, right); }

Condition implies(const Condition& trigger, const Condition& outcome) {
  return call("implies", Op::Atom, {trigger, outcome}, Kind::Implies);
}
Condition leads_to(const Condition& trigger, const Condition& outcome) {
  return call("leads_to", Op::Atom, {trigger, outcome}, Kind::LeadsTo);
}

Condition always(const Condition& operand) { return call("always", Op::Always, {operand}); }
Condition eventually(const Condition& operand) { return call("eventually", Op::Eventually, {operand}); }
Condition next(const Condition& operand) { return call("next", Op::Next, {operand}); }
Condition until(const Condition& meanwhile, const Condition& goal) {
  return call("until", Op::Until, {meanwhile, goal});
}
Condition unless(const Condition& meanwhile, const Condition& goal) {
  return call("unless", Op::Unless, {meanwhile, goal});
}

Condition AG(const Condition& operand) { return call("AG", Op::AG, {operand}); }
Condition AF(const Condition& operand) { return call("AF", Op::AF, {operand}); }
Condition AX(const Condition& operand) { return call("AX", Op::AX, {operand}); }
Condition EG(const Condition& operand) { return call("EG", Op::EG, {operand}); }
Condition EF(const Condition& operand) { return call("EF", Op::EF, {operand}); }
Condition EX(const Condition& operand) { return call("EX", Op::EX, {operand}); }
Condition AU(const Condition& meanwhile, const Condition& goal) { return call("AU", Op::AU, {meanwhile, goal}); }
Condition EU(const Condition& meanwhile, const Condition& goal) { return call("EU", Op::EU, {meanwhile, goal}); }

}  // namespace vervet::api
