#include "ir/marks.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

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
  for_each_node_and_callee(*action.effect->body, [&](const Node& node) {
    if (node.op == Op::Mark) all.insert(static_cast<uint32_t>(node.number));
  });
  add_certain_marks(*action.effect->body, certain);
  ActionMarks marks;
  for (const uint32_t goal : all) (certain.contains(goal) ? marks.always : marks.sometimes).push_back(goal);
  return marks;
}

}  // namespace vervet::ir
