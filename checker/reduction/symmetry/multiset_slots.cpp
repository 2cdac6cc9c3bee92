#include "reduction/symmetry/multiset_slots.hpp"

namespace vervet::symmetry {
namespace {

/// The variable that a node only reads, if that is all it does.
const Variable* variable_read_by(const Node& node) {
  return unconverted(node).op == Op::Read ? unconverted(node).variable : nullptr;
}

bool takes_a_slot(const Node& node) {
  return (node.op == Op::Index || node.op == Op::Occupied || node.op == Op::Remove) &&
         node[0].type->is(ir::Type::Kind::Multiset);
}

}  // namespace

MultisetSlots::MultisetSlots(const ir::ReachableCode& code) : code_(code) {
  for (const Node* body : code.bodies()) {
    for_each_node(*body, [&](const Node& node) {
      if (!takes_a_slot(node)) return;
      const Variable* slot = variable_read_by(node[1]);
      if (slot == nullptr || slot->storage != Variable::Storage::Fixed || code.definition_of(slot) != nullptr ||
          !code.are_alike(*multisets_.emplace(slot, node.args[0]).first->second, node[0]))
        misuses_.push_back(&node);
    });
  }
  for (size_t known = 0; known < multisets_.size();) {
    known = multisets_.size();
    for (const auto& call : code.calls()) follow(*call.call);
  }
}

void MultisetSlots::follow(const Node& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    const Node* multiset = multiset_of(call.function->parameters[i]);
    if (multiset != nullptr && variable_read_by(call[i]) != nullptr)
      multisets_.emplace(variable_read_by(call[i]), multiset);
  }
}

const Node* MultisetSlots::multiset_of(const Variable* slot) const {
  const auto found = multisets_.find(slot);
  return found != multisets_.end() ? found->second : nullptr;
}

bool MultisetSlots::is_proper(const Node& node, size_t argument) const {
  const Node* multiset = multiset_of(variable_read_by(node[argument]));
  if (multiset == nullptr) return false;
  if (node.op == Op::Call) return multiset_of(node.function->parameters[argument]) != nullptr;
  if (node.op != Op::Equal && node.op != Op::NotEqual) return takes_a_slot(node) && argument == 1;
  const Node* other = multiset_of(variable_read_by(node[1 - argument]));
  return other != nullptr && code_.are_alike(*multiset, *other);
}

std::map<const ir::Type*, std::set<const Variable*>> MultisetSlots::by_type() const {
  std::map<const ir::Type*, std::set<const Variable*>> slots;
  for (const auto& [slot, multiset] : multisets_) slots[multiset->type].insert(slot);
  return slots;
}

}  // namespace vervet::symmetry
