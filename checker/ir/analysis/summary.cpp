// Function summaries: what a call may read, write and return, and whether it may fail. A function is defined after
// those that it calls, so no analysis has to follow a chain of calls for these facts.
#include <algorithm>
#include <map>

#include "ir/analysis/bounds.hpp"
#include "ir/analysis/may_fail.hpp"

namespace vervet::ir {
namespace {

using Storage = Variable::Storage;

class Summariser {
 public:
  explicit Summariser(Function& function) : function_(function) {}

  /// `written` collects the state variables that the node assigns.
  void visit(const Node& node, std::set<const Variable*>& written) {
    if (node.op == Op::Read && node.variable->storage == Storage::State) function_.reads.insert(node.variable);
    if (node.op == Op::Let && node.variable->storage == Storage::Reference) aliases_[node.variable] = root_of(node[0]);
    if (is_write(node.op)) note_write(node[0], written);
    if (node.op == Op::Call) note_call(node, written);
    if (node.op == Op::Return && !node.args.empty()) {
      const Interval values = bounds_of(node[0]);
      returned_ = returned_.value_or(values).hull(values);
    }
    // Isolated code assigns only a copy of the state, which is then compared with the original.
    const bool is_on_a_copy = node.op == Op::Isolated || node.op == Op::Completes;
    for (const Node* argument : node.args) visit(*argument, is_on_a_copy ? function_.reads : written);
  }

  Interval returned() const { return returned_.value_or(Interval{}); }

 private:
  void note_write(const Node& place, std::set<const Variable*>& written) {
    const Variable* root = root_of(place);
    while (aliases_.contains(root)) root = aliases_[root];
    if (root == nullptr) return;
    if (root->storage == Storage::State) written.insert(root);
    if (root->storage == Storage::Reference) function_.written_references.insert(root);
  }

  void note_call(const Node& call, std::set<const Variable*>& written) {
    const Function& callee = *call.function;
    function_.recursive |= &callee == &function_;
    if (&callee != &function_ && called_.emplace(&callee, &written).second) {
      function_.reads.insert(callee.reads.begin(), callee.reads.end());
      written.insert(callee.writes.begin(), callee.writes.end());
    }
    for (size_t i = 0; i < call.args.size(); ++i) {
      if (callee.written_references.contains(callee.parameters[i])) note_write(call[i], written);
    }
  }

  Function& function_;
  std::map<const Variable*, const Variable*> aliases_;
  std::set<std::pair<const Function*, const void*>> called_;
  std::optional<Interval> returned_;
};

void note_discards(const Node& node, Function& function) {
  if (node.op == Op::Completes) return;
  const bool calls = node.op == Op::Call;
  function.picks |= node.op == Op::Pick || (calls && node.function->picks);
  function.may_discard |= function.picks || node.op == Op::Discard || (calls && node.function->may_discard);
  for (const Node* argument : node.args) note_discards(*argument, function);
}

bool ends_with_return(const Node& statement) {
  if (statement.op == Op::Block) return !statement.args.empty() && ends_with_return(*statement.args.back());
  if (statement.op == Op::If) return ends_with_return(statement[1]) && ends_with_return(statement[2]);
  return statement.op == Op::Return;
}

}  // namespace

void define(Function& function, const Node* body) {
  function.body = body;
  function.ending = {.span = function.span, .text = function.name};
  Summariser summariser(function);
  summariser.visit(*body, function.writes);
  // Only now is it known whether a call to itself assigns to its arguments.
  for (size_t known = 0; function.recursive && known < function.written_references.size();) {
    known = function.written_references.size();
    summariser.visit(*body, function.writes);
  }
  note_discards(*body, function);
  function.result_bounds = summariser.returned();
  function.may_fail = (function.result != nullptr && !ends_with_return(*body)) || may_fail(*body);
}

bool calls_with_effects(const Node& node) {
  if (node.op == Op::Isolated || node.op == Op::Completes) return false;
  if (node.op == Op::Pick) return true;
  // A function that has no body yet is the one being defined, and may turn out to have effects.
  if (node.function != nullptr && (node.function->has_effects() || node.function->body == nullptr)) return true;
  return std::ranges::any_of(node.args, &Node::has_effects);
}

}  // namespace vervet::ir
