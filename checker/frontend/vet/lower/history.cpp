// History variables are those that `after` blocks assign. No action may use them, so they never change what the
// machine does.
#include <fmt/core.h>

#include <map>

#include "frontend/vet/lower/lower.hpp"

namespace vervet::vet {

void mark_history(const Program& program, ir::Model& model, ErrorLog& errors) {
  std::map<const Variable*, const ir::Function*> first_user;
  for (const ir::Action& action : model.actions) {
    const ir::Function* guard = ir::Builder(model).returning("guard", action.guard);
    for (const auto* used : {&action.effect->reads, &guard->reads}) {
      for (const Variable* variable : *used) first_user.emplace(variable, action.effect);
    }
  }
  for (const Program::After& after : program.after_blocks) {
    for (Variable* variable : model.state) {
      if (!after.function->writes.contains(variable)) continue;
      variable->history = true;
      if (!first_user.contains(variable)) continue;
      errors.record(
          {after.function->span,
           fmt::format("this assigns '{}', which the action '{}' uses", variable->name, first_user[variable]->name),
           "an 'after' block may assign only variables that no action reads or writes"});
    }
  }
}

}  // namespace vervet::vet
