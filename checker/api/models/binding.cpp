#include "api/models/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ir/generated_types.hpp"
#include "support/text.hpp"
#include "testing/process/json_matching.hpp"

namespace vervet::api::detail {
namespace {

using Handler = ModelFixtureSpec::Handler;

std::vector<Name> names_of(const std::vector<Handler>& handlers) {
  std::vector<Name> names;
  names.reserve(handlers.size());
  for (const Handler& handler : handlers) names.push_back(handler.name);
  return names;
}

void require_known_names(const std::vector<Name>& names, const std::vector<std::string>& known, std::string_view kind) {
  std::set<std::string> seen;
  for (const auto& [name, where] : names) {
    if (!seen.insert(name).second) throw Misuse(where, fmt::format("the fixture already has the {} '{}'", kind, name));
    if (std::ranges::count(known, name) > 0) continue;
    std::string hint = suggest(name, known);
    if (hint.empty()) hint = known.empty() ? "it has none" : "it has " + in_words(known);
    throw Misuse(where, fmt::format("the model has no {} '{}'; {}", kind, name, hint));
  }
}

std::vector<std::string> parameter_names(const ActionInfo& action, bool observed) {
  std::vector<std::string> names;
  for (const Parameter& parameter : action.parameters) {
    if (parameter.observed == observed) names.push_back(parameter.name);
  }
  return names;
}

void require_parameters(const ActionInfo& action, size_t taken, std::string_view taker,
                        const std::source_location& where) {
  const std::vector<std::string> sent = parameter_names(action, false);
  if (taken == sent.size()) return;
  throw Misuse(where, fmt::format("the model sends {}({}), and {} takes {}", action.name, join(sent), taker,
                                  counted(taken, "argument")));
}

BoundAction bind_action(const ActionInfo& action, const Handler& handler) {
  const std::source_location& where = handler.name.where;
  if (action.traits.is_spontaneous)
    throw Misuse(where, fmt::format("'{}' is spontaneous, so it is never sent and needs no .on(…)", action.name));
  require_parameters(action, handler.parameters, "its function", where);
  BoundAction bound{&handler, parameter_names(action, true), action.has_result};
  if (bound.outputs() > 0 && handler.answer == ModelFixtureSpec::Answer::Nothing) {
    std::vector<std::string> wanted = bound.observed;
    if (bound.has_result) wanted.emplace_back("the result");
    throw Misuse(where, fmt::format("the function for '{}' must return {}", action.name, in_words(wanted)));
  }
  return bound;
}

void check_variables_and_types(const ModelFixtureSpec& spec, const codegen::CompiledModel& system) {
  std::vector<std::string> readable = testing::process::variable_names(system);
  for (const ir::Function* function : system.model().observables) readable.push_back(function->name);
  require_known_names(spec.compared, readable, "variable or def");
  std::vector<std::string> types;
  for (const SymmetricType* type : ir::generated_types(system.model())) types.push_back(type->name);
  require_known_names(names_of(spec.value_lists), types, "'as' type");
  for (const Handler& handler : spec.value_lists) {
    if (handler.parameters != 1)
      throw Misuse(handler.name.where, "'values_of' takes a function of the object and a container");
  }
}

}  // namespace

Binding::Binding(const ModelFixtureSpec& fixture, const codegen::CompiledModel& system,
                 const std::source_location& test)
    : spec(fixture), where(test) {
  const ModelSignature& signature = system.signature();
  std::vector<std::string> names;
  for (const ActionInfo& action : signature.actions) {
    if (!signature.is_start(action)) names.push_back(action.name);
  }
  require_known_names(names_of(spec.actions), names, "action");
  check_variables_and_types(spec, system);
  bool each_says = true;
  for (const ActionInfo& action : signature.actions) {
    if (signature.is_start(action)) {
      if (action.steps.size() != signature.starts.size())
        throw Misuse(where, "this model names several starts, and a factory cannot tell them apart; use 'vervet test'");
      if (spec.factory_parameters > 0) require_parameters(action, spec.factory_parameters, "the factory", where);
      continue;
    }
    const auto handler = std::ranges::find(spec.actions, action.name, [](const Handler& it) { return it.name.text; });
    if (handler == spec.actions.end()) {
      if (action.traits.is_spontaneous) continue;
      throw Misuse(where, fmt::format("the fixture needs .on(…) for the action '{}'", action.name));
    }
    const BoundAction& bound = actions[action.name] = bind_action(action, *handler);
    each_says = each_says && (bound.says_if_accepted() || action.traits.duration > 0);
  }
  supports_refusals = each_says || !spec.refusals.empty();
}

}  // namespace vervet::api::detail
