#include "testing/conformance/new_ids.hpp"

#include <algorithm>
#include <set>

#include "ir/builder.hpp"
#include "ir/generated_types.hpp"
#include "ir/rewrite.hpp"

namespace vervet::testing {
namespace {

using ir::Op;

bool is_read_of(const ir::Node& node, const ir::Variable& variable) {
  return unconverted(node).op == Op::Read && unconverted(node).variable == &variable;
}

bool is_in_the_state(const ir::Node& place) {
  const ir::Variable* root = ir::root_of(unconverted(place));
  return root != nullptr && root->storage == ir::Variable::Storage::State;
}

/// Whether the node says that a part of the state is, or holds, the id.
bool finds_id(const ir::Node& node, const ir::Variable& id) {
  if (node.op != Op::Contains && !is_equality(node.op)) return false;
  return (is_in_the_state(node[0]) && is_read_of(node[1], id)) || (is_read_of(node[0], id) && is_in_the_state(node[1]));
}

/// Whether the node reads no variable but the id and its array entries.
bool reads_only_entries(const ir::Node& node, const ir::Variable& id) {
  if (node.op == Op::Index && node[0].op == Op::Read && is_in_the_state(node[0]) && is_read_of(node[1], id))
    return true;
  if (node.op == Op::Read) return node.variable == &id;
  if (node.op == Op::Call && !node.function->reads.empty()) return false;
  return std::ranges::all_of(node.args, [&](const ir::Node* part) { return reads_only_entries(*part, id); });
}

bool reads_only_the_state(const ir::Node& node) {
  std::set<const ir::Variable*> bound;
  bool is_closed = true;
  for_each_node(node, [&](const ir::Node& part) {
    if (part.op != Op::Read && part.variable != nullptr) bound.insert(part.variable);
    if (part.op == Op::Read && !is_in_the_state(part)) is_closed &= bound.contains(part.variable);
  });
  return is_closed;
}

/// The condition that a call stands for, if its function is one expression.
const ir::Node* returned_by(const ir::Node& call) {
  if (call.op != Op::Call || call.function->recursive) return nullptr;
  const ir::Node* body = call.function->body;
  while (body->op == Op::Block && body->args.size() == 1) body = body->args[0];
  return body->op == Op::Return ? body->args[0] : nullptr;
}

}  // namespace

NewIds::NewIds(const codegen::CompiledModel& system, std::vector<Word> starts, const MemberUses& uses)
    : system_(system), starts_(std::move(starts)), uses_(uses) {
  owner_.types.adopt(system.model().types);
}

bool NewIds::is_forbidden(const ir::Action& action, size_t parameter, std::span<const Word> states) {
  if (action.member(parameter) != nullptr) return true;
  const ir::Variable& id = *action.effect->parameters[parameter];
  if (!ir::is_as_type(*id.type) || starts_.empty()) return false;
  for (size_t at = 0; at < states.size(); at += system_.signature().words()) {
    if (!has_value(*action.guard, false, id, &states[at])) return false;
  }
  return true;
}

bool NewIds::has_value(const ir::Node& condition, bool value, const ir::Variable& id, const Word* state) {
  if (condition.op == Op::Not) return has_value(condition[0], !value, id, state);
  if (condition.op == Op::And || condition.op == Op::Or) {
    const auto has_it = [&](const ir::Node* part) { return has_value(*part, value, id, state); };
    return (condition.op == Op::Or) == value ? std::ranges::any_of(condition.args, has_it)
                                             : std::ranges::all_of(condition.args, has_it);
  }
  if (finds_id(condition, id)) return value == (condition.op == Op::NotEqual);
  if (reads_only_the_state(condition)) return evaluate(condition, id, state) == value;
  if (reads_only_entries(condition, id)) return evaluate(condition, id, starts_.data()) == value;
  const ir::Node* returned = returned_by(condition);
  for (size_t i = 0; returned != nullptr && i < condition.args.size(); ++i) {
    const ir::Variable& inner = *condition.function->parameters[i];
    if (is_read_of(condition[i], id) && inner.type == id.type && has_value(*returned, value, inner, state)) return true;
  }
  return false;
}

std::optional<bool> NewIds::evaluate(const ir::Node& condition, const ir::Variable& id, const Word* state) {
  const auto [entry, is_new] = projections_.try_emplace({&condition, &id});
  const SymmetricType& type = id.type->symmetric_type;
  KnownSet no_states;
  for (uint32_t member = 0; is_new && !entry->second && !condition.has_effects && member < type.size; ++member) {
    if (uses_.of(no_states, type, member) != KnownSet::Use::None) continue;
    ir::Builder build(owner_);
    const ir::Node* closed =
        substitute(owner_, condition, std::array{&id}, std::array{build.literal(id.type, {member}, {})});
    entry->second = system_.projection({build.returning("condition", closed)});
  }
  Word image = 0;
  if (!entry->second || entry->second->project(state, &image)) return std::nullopt;
  return image != 0;
}

}  // namespace vervet::testing
