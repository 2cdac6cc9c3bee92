#include "ir/load_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/builder.hpp"
#include "support/text.hpp"

namespace vervet::ir {

void account_for_defines(const LoadOptions& request, const std::vector<std::string>& constants) {
  for (const auto& [name, value] : request.defines) {
    const bool is_known = std::ranges::count(constants, name) > 0;
    if (request.used_defines != nullptr) {
      if (is_known) request.used_defines->insert(name);
    } else if (!is_known) {
      throw InputError(fmt::format("-D {}: the model has no such constant", name), suggest(name, constants));
    }
  }
}

void keep_only_the_machine(Model& model) {
  for (const Property& property : model.properties) {
    for (const std::string& name : property.heading.requirements)
      model.requirement_checks.emplace_back(name, property.heading.name);
  }
  model.properties.clear();
  model.predicates.clear();
  model.refinements.clear();
  const auto is_history = [](const Variable* variable) { return variable->history; };
  // A test holds a program to the fairness of what it does by itself.
  std::erase_if(model.fairness, [&](const Fairness& line) {
    const auto is_spontaneous = [&](const Fairness::Alternative& alternative) {
      return model.actions[alternative.action].traits.is_spontaneous;
    };
    const auto reads_history = [&](const Function* matcher) { return std::ranges::any_of(matcher->reads, is_history); };
    return std::ranges::none_of(line.alternatives, is_spontaneous) || std::ranges::any_of(line.matchers, reads_history);
  });
  const auto is_assumption = [](const Function* hook) { return hook->body->op == Op::Assume; };
  // History that bounds the model decides which steps there are, so it has to stay.
  for (const Function* hook : model.starts.empty() ? std::vector<const Function*>() : model.starts[0].hooks) {
    if (is_assumption(hook) && std::ranges::any_of(hook->reads, is_history)) return;
  }
  Builder build(model);
  Nodes forgetting;
  for (const Variable* variable : model.state) {
    if (!variable->history) continue;
    forgetting.push_back(
        build.statement(Op::Assign, variable->span, {build.read(variable, {}), build.zero(variable->type, {})}));
  }
  if (!forgetting.empty()) {
    Function* forget = build.function("forget history", {});
    define(*forget, build.block(std::move(forgetting)));
    for (Action& start : model.starts) start.hooks.push_back(forget);
  }
  for (Action& action : model.actions) {
    std::erase_if(action.hooks, [&](const Function* hook) {
      return !is_assumption(hook) && std::ranges::all_of(hook->writes, is_history);
    });
  }
  std::erase_if(model.observables,
                [&](const Function* function) { return std::ranges::any_of(function->reads, is_history); });
  for (const Function* part : model.view) {
    if (std::ranges::none_of(part->reads, is_history)) continue;
    throw InputError(part->span, "this reads a history variable, and those play no part here");
  }
  std::erase_if(model.state, is_history);
}

}  // namespace vervet::ir
