#include "ir/analysis/live_variables.hpp"

#include <algorithm>
#include <utility>

namespace vervet::ir {
namespace {

using Storage = Variable::Storage;

bool reads(const Node& tree, const Variable* variable) {
  bool found = false;
  for_each_node(tree, [&](const Node& node) { found |= node.op == Op::Read && node.variable == variable; });
  return found;
}

/// Works backwards through a function, noting whether the variable may yet be read.
class LiveVariableAnalysis {
 public:
  LiveVariableAnalysis(const Node& statement, const Variable* variable) : statement_(statement), variable_(variable) {}

  bool is_live_in(const Node& body) {
    is_live_before(body, false, false);
    return is_live_;
  }

  bool is_dead_in(const Node& body) {
    is_live_before(body, false, false);
    // The statement must not also stand within an expression, and the variable must have no other name.
    bool has_alias = false;
    for_each_node(body, [&](const Node& node) {
      unseen_ += &node == &statement_ ? 1 : 0;
      has_alias |= node.op == Op::Let && node.variable->storage == Storage::Reference && root_of(node[0]) == variable_;
    });
    return unseen_ == 0 && !is_live_ && !has_alias;
  }

 private:
  bool is_live_before(const Node& node, bool after, bool at_break) {
    if (&node == &statement_ && is_recording_) {
      --unseen_;
      is_live_ |= after;
    }
    if (node.op == Op::Block) {
      for (size_t i = node.args.size(); i-- > 0;) after = is_live_before(node[i], after, at_break);
      return after;
    }
    if (node.op == Op::If) {
      const bool in_then = is_live_before(node[1], after, at_break);
      return is_live_before(node[2], after, at_break) || in_then || reads(node[0], variable_);
    }
    if (node.op == Op::Break) return at_break;
    if (node.op == Op::Return) return reads(node, variable_);
    const bool declares = node.op == Op::Let && node.variable == variable_;
    const bool overwrites = node.op == Op::Assign && node[0].variable == variable_;
    if (declares || overwrites) return reads(*node.args.back(), variable_);
    if (!is_loop(node.op)) return after || reads(node, variable_);
    const auto in_head = [&](const Node* part) { return reads(*part, variable_); };
    const bool is_endless =
        node.op == Op::While && node[0].is_literal() && node[0].number != 0 && !node[0].uses_constant;
    bool at_head = (after && !is_endless) || std::any_of(node.args.begin(), node.args.end() - 1, in_head);
    // A first pass finds whether the next round may read the variable, which the end of this round must know.
    const bool was_recording = std::exchange(is_recording_, false);
    at_head = is_live_before(*node.args.back(), at_head, after) || at_head;
    is_recording_ = was_recording;
    if (is_recording_) is_live_before(*node.args.back(), at_head, after);
    return at_head;
  }

  const Node& statement_;
  const Variable* variable_;
  int unseen_ = 0;
  bool is_live_ = false;
  bool is_recording_ = true;
};

}  // namespace

bool is_live_after(const Node& statement, const Variable* variable, const Node& body) {
  return LiveVariableAnalysis(statement, variable).is_live_in(body);
}

bool is_dead_after(const ReachableCode& code, const Node& statement, const Variable* variable, const Node& body) {
  if (variable->storage == Storage::State || !LiveVariableAnalysis(statement, variable).is_dead_in(body)) return false;
  if (variable->storage != Storage::Reference) return true;
  bool is_called = false;
  for (const auto& [call, caller] : code.calls()) {
    const std::vector<const Variable*>& parameters = call->function->parameters;
    const auto position = static_cast<size_t>(std::ranges::find(parameters, variable) - parameters.begin());
    if (position == parameters.size()) continue;
    is_called = true;
    const Node& argument = (*call)[position];
    const auto is_passed = [&](const Node* other) { return root_of(*other) == argument.variable; };
    if (argument.op != Op::Read || argument.variable->storage != Storage::Mutable ||
        std::ranges::count_if(call->args, is_passed) > 1 || !is_dead_after(code, *call, argument.variable, *caller))
      return false;
  }
  return is_called;
}

}  // namespace vervet::ir
