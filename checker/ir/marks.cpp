#include "ir/marks.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

void add_all_marks(const Node& code, std::set<uint32_t>& goals, std::set<const Function*>& visited) {
  for_each_node(code, [&](const Node& node) {
    if (node.op == Op::Mark) goals.insert(static_cast<uint32_t>(node.number));
    if (node.function != nullptr && visited.insert(node.function).second)
      add_all_marks(*node.function->body, goals, visited);
  });
}

/// Returns whether the statements after this one are sure to run.
bool add_certain_marks(const Node& statement, std::set<uint32_t>& goals) {
  if (statement.op == Op::Block)
    return std::ranges::all_of(statement.args, [&](const Node* part) { return add_certain_marks(*part, goals); });
  if (statement.op == Op::Mark && statement[0].is_literal() && statement[0].number != 0)
    goals.insert(static_cast<uint32_t>(statement.number));
  bool may_return = false;
  for_each_node(statement, [&](const Node& node) { may_return |= node.op == Op::Return; });
  return !may_return;
}

}  // namespace

ActionMarks marks_of(const Action& action) {
  std::set<uint32_t> all;
  std::set<uint32_t> certain;
  std::set<const Function*> visited;
  add_all_marks(*action.effect->body, all, visited);
  add_certain_marks(*action.effect->body, certain);
  ActionMarks marks;
  for (const uint32_t goal : all) (certain.contains(goal) ? marks.always : marks.sometimes).push_back(goal);
  return marks;
}

}  // namespace vervet::ir
