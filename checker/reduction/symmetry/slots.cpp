#include "reduction/symmetry/slots.hpp"

namespace vervet::symmetry {
namespace {

bool takes_a_slot(const Node& node) {
  return (node.op == Op::Index || node.op == Op::Occupied || node.op == Op::Remove) &&
         node[0].type->is(ir::Type::Kind::Multiset);
}

}  // namespace

Slots::Slots(const Program& program) : program_(program) {
  for (const Node* body : program.bodies()) {
    for_each_node(*body, [&](const Node& node) {
      if (!takes_a_slot(node)) return;
      const Variable* slot = variable_read_by(node[1]);
      if (slot == nullptr || slot->storage != Variable::Storage::Fixed || program.definition_of(slot) != nullptr ||
          !program.are_alike(*multisets_.emplace(slot, node.args[0]).first->second, node[0]))
        misuses_.push_back(&node);
    });
  }
  for (size_t known = 0; known < multisets_.size();) {
    known = multisets_.size();
    for (const auto& call : program.calls()) follow(*call.first);
  }
}

void Slots::follow(const Node& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    const Node* multiset = multiset_of(call.function->parameters[i]);
    if (multiset != nullptr && variable_read_by(call[i]) != nullptr)
      multisets_.emplace(variable_read_by(call[i]), multiset);
  }
}

const Node* Slots::multiset_of(const Variable* slot) const {
  const auto found = multisets_.find(slot);
  return found != multisets_.end() ? found->second : nullptr;
}

bool Slots::is_proper(const Node& node, size_t argument) const {
  const Node* multiset = multiset_of(variable_read_by(node[argument]));
  if (multiset == nullptr) return false;
  if (node.op == Op::Call) return multiset_of(node.function->parameters[argument]) != nullptr;
  if (node.op != Op::Equal && node.op != Op::NotEqual) return takes_a_slot(node) && argument == 1;
  const Node* other = multiset_of(variable_read_by(node[1 - argument]));
  return other != nullptr && program_.are_alike(*multiset, *other);
}

std::map<const ir::Type*, std::set<const Variable*>> Slots::by_type() const {
  std::map<const ir::Type*, std::set<const Variable*>> slots;
  for (const auto& [slot, multiset] : multisets_) slots[multiset->type].insert(slot);
  return slots;
}

}  // namespace vervet::symmetry
