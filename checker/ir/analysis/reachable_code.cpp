#include "ir/analysis/reachable_code.hpp"

#include <algorithm>

namespace vervet::ir {

ReachableCode::ReachableCode(const std::vector<const Node*>& roots) {
  std::set<const Node*> listed;
  const auto add = [&](const Node* body) {
    if (listed.insert(body).second) bodies_.push_back(body);
  };
  for (const Node* root : roots) add(root);
  // The list grows on the way.
  for (size_t scanned = 0, followed = 0; scanned < bodies_.size(); ++scanned) {
    scan(bodies_[scanned]);
    for (; followed < calls_.size(); ++followed) add(calls_[followed].call->function->body);
  }
}

void ReachableCode::scan(const Node* body) {
  const auto bind = [&](const Variable* variable, const Node& value) {
    if (variable->storage == Variable::Storage::Reference) roots_.emplace(variable, root_of(value));
  };
  for_each_node(*body, [&](const Node& node) {
    if (node.op == Op::Let && node.variable->storage != Variable::Storage::Mutable) {
      const Node*& definition = definitions_.emplace(node.variable, node.args[0]).first->second;
      if (definition != nullptr && !are_same(*definition, node[0])) definition = nullptr;
      bind(node.variable, node[0]);
    }
    has_trials_ |= node.op == Op::Trial;
    if (node.op != Op::Call) return;
    calls_.push_back({&node, body});
    for (size_t i = 0; i < node.args.size(); ++i) bind(node.function->parameters[i], node[i]);
  });
}

const Node* ReachableCode::definition_of(const Variable* variable) const {
  const auto found = definitions_.find(variable);
  return found != definitions_.end() ? found->second : nullptr;
}

std::set<const Variable*> ReachableCode::referents_of(const Variable* variable) const {
  std::set found{variable};
  for (std::vector pending{variable}; !pending.empty();) {
    auto [root, end] = roots_.equal_range(pending.back());
    for (pending.pop_back(); root != end; ++root) {
      if (root->second != nullptr && found.insert(root->second).second) pending.push_back(root->second);
    }
  }
  return found;
}

bool ReachableCode::are_alike(const Node& a, const Node& b) const {
  if (are_same(a, b)) return true;
  if (const Node* definition = a.op == Op::Read ? definition_of(a.variable) : nullptr) return are_alike(*definition, b);
  if (const Node* definition = b.op == Op::Read ? definition_of(b.variable) : nullptr) return are_alike(a, *definition);
  const auto alike = [&](const Node* x, const Node* y) { return are_alike(*x, *y); };
  return are_same_operation(a, b) && std::ranges::equal(a.args, b.args, alike);
}

}  // namespace vervet::ir
