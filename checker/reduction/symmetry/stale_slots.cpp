#include "reduction/symmetry/stale_slots.hpp"

#include <algorithm>
#include <utility>

namespace vervet::symmetry {
namespace {

/// The worst that may have happened to the multiset, on any path to a place in the code.
enum class Stage : uint8_t { Unreached, Intact, Emptied, Refilled };

bool holds(const ir::Type* whole, const ir::Type& multiset) {
  if (whole == nullptr || !whole->has_multiset) return false;
  return whole == &multiset || holds(whole->element, multiset) ||
         std::ranges::any_of(whole->parts, [&](const ir::Type* part) { return holds(part, multiset); });
}

class StaleSlotFinder {
 public:
  StaleSlotFinder(const ir::Type& multiset, std::set<const Variable*> slots)
      : multiset_(multiset), handles_(std::move(slots)) {}

  const Node* run(const ir::ReachableCode& code) && {
    // Each pass may find more aliases.
    for (size_t known = 0; known < handles_.size();) {
      known = handles_.size();
      results_.clear();
      for (const Node* body : code.bodies()) after_body(*body, Stage::Intact);
    }
    return stale_;
  }

 private:
  Stage after_body(const Node& body, Stage stage) {
    const auto [result, is_new] = results_.emplace(std::pair(&body, stage), stage);
    if (!is_new) return result->second;
    const Stage outer = std::exchange(returned_, Stage::Unreached);
    stage = after(body, stage);
    return result->second = std::max(stage, std::exchange(returned_, outer));
  }

  Stage after(const Node& node, Stage stage) {
    if (stage == Stage::Unreached) return stage;
    if (node.op == Op::If) {
      stage = after(node[0], stage);
      const Stage then = after(node[1], stage);
      return std::max(then, after(node[2], stage));
    }
    if (is_loop(node.op)) return after_loop(node, stage);
    for (const Node* argument : node.args) stage = after(*argument, stage);
    if (node.op == Op::Read && stale_ == nullptr && stage == Stage::Refilled && handles_.contains(node.variable))
      stale_ = &node;
    if (node.op == Op::Let) bind(node.variable, node[0]);
    if (node.op == Op::Call) return after_call(node, stage);
    if (is_write(node.op) && holds(node[0].type, multiset_)) return after_write(node, stage);
    if (node.op != Op::Return) return stage;
    returned_ = std::max(returned_, stage);
    return Stage::Unreached;
  }

  Stage after_write(const Node& write, Stage stage) const {
    if (write.op == Op::Assign) return write[1].is_literal() ? std::max(stage, Stage::Emptied) : Stage::Refilled;
    if (write[0].type != &multiset_) return stage;
    if (write.op == Op::Remove) return std::max(stage, Stage::Emptied);
    return write.op == Op::Push && stage == Stage::Emptied ? Stage::Refilled : stage;
  }

  Stage after_loop(const Node& loop, Stage stage) {
    // A slot that the loop itself goes through is left to the proof of that loop.
    const bool takes_slots = handles_.erase(loop.variable) > 0;
    for (Stage before = Stage::Unreached; before < stage;) {
      before = stage;
      for (const Node* part : loop.args) stage = std::max(stage, after(*part, stage));
    }
    if (takes_slots) handles_.insert(loop.variable);
    return stage;
  }

  Stage after_call(const Node& call, Stage stage) {
    const ir::Function& callee = *call.function;
    for (size_t i = 0; i < call.args.size(); ++i) bind(callee.parameters[i], call[i]);
    return after_body(*callee.body, callee.recursive && callee.has_effects() ? Stage::Refilled : stage);
  }

  void bind(const Variable* variable, const Node& place) {
    if (variable->storage != Variable::Storage::Reference) return;
    for_each_node(place, [&](const Node& part) {
      if (part.op == Op::Read && handles_.contains(part.variable)) handles_.insert(variable);
    });
  }

  const ir::Type& multiset_;
  /// The slots, and the references that were reached through them.
  std::set<const Variable*> handles_;
  std::map<std::pair<const Node*, Stage>, Stage> results_;
  /// The worst stage at a `return` of the function that is being followed.
  Stage returned_ = Stage::Unreached;
  const Node* stale_ = nullptr;
};

}  // namespace

const Node* find_stale_slot(const ir::ReachableCode& code, const ir::Type& multiset, std::set<const Variable*> slots) {
  return StaleSlotFinder(multiset, std::move(slots)).run(code);
}

}  // namespace vervet::symmetry
