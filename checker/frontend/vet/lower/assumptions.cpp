// A named assumption is about the state that a step leads to, so it is the last thing that the step runs.
#include <algorithm>

#include "frontend/vet/lower/lower.hpp"

namespace vervet::vet {
namespace {

bool may_change_what_is_read(const ir::Action& action, const ir::Function& reader) {
  const auto changes = [&](const ir::Function* code) {
    return std::ranges::any_of(code->writes, [&](const Variable* written) { return reader.reads.contains(written); });
  };
  return changes(action.effect) || std::ranges::any_of(action.hooks, changes);
}

}  // namespace

bool has_assumption(const ir::Function& function) {
  bool found = false;
  for_each_node_and_callee(*function.body, [&](const Node& node) { found |= node.op == Op::Assume; });
  return found;
}

void lower_assumptions(Lowering& lowering, const Program& program) {
  ir::Model& model = lowering.build().model();
  if (model.assumptions.empty()) return;
  std::erase_if(model.observables, [](const ir::Function* function) { return has_assumption(*function); });
  for (const Term* assumption : program.assumptions) {
    ir::Function* hook = lowering.build().function(assumption->span.quote(), assumption->span);
    define(*hook, lowering.lower(*assumption));
    for (ir::Action& start : model.starts) start.hooks.push_back(hook);
    // It was true before the step, so only a step that changes what it reads can break it.
    for (ir::Action& action : model.actions) {
      if (may_change_what_is_read(action, *hook)) action.hooks.push_back(hook);
    }
  }
}

}  // namespace vervet::vet
