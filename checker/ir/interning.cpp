#include "ir/interning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ir/choices.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"
#include "system/argument_table.hpp"

namespace vervet::ir {
namespace {

/// Why a test would have to go through all of the action's argument lists, if it would.
std::optional<std::string> obstacle_to_interning(const Action& action) {
  if (action.traits.is_spontaneous) return "is spontaneous";
  for (size_t i = 0; i < action.effect->parameters.size(); ++i) {
    const Variable& parameter = *action.effect->parameters[i];
    if (parameter.observed) return fmt::format("has the observed parameter '{}'", parameter.name);
    if (action.member(i) != nullptr) return fmt::format("takes '{}' from a collection", parameter.name);
    if (parameter.type->count > limits::argument_lists)
      return fmt::format("has as many values for '{}' alone", parameter.name);
  }
  return std::nullopt;
}

}  // namespace

void intern_argument_lists(Model& model) {
  constexpr uint64_t most_steps = uint64_t{1} << 30;
  constexpr uint64_t least_capacity = uint64_t{1} << 10;
  const auto lists_of = [](const Action* action) { return count_argument_lists(action->effect->parameters); };
  std::vector<Action*> actions;
  for (Action& action : model.actions) actions.push_back(&action);
  // The actions that cannot be interned take their share of the numbers first.
  std::ranges::stable_sort(
      actions, {}, [&](const Action* action) { return std::pair(!obstacle_to_interning(*action), lists_of(action)); });
  uint64_t total = 0;
  std::erase_if(actions, [&](const Action* action) {
    total = saturating_add(total, lists_of(action));
    return total <= limits::argument_lists;
  });
  for (Action* action : actions) {
    const Function& effect = *action->effect;
    const uint64_t room = std::bit_floor(most_steps / actions.size() / count_outcomes(effect));
    std::optional<std::string> obstacle = obstacle_to_interning(*action);
    if (!obstacle && room < least_capacity) obstacle = "has too many outcomes";
    if (obstacle) {
      throw InputError(effect.span,
                       fmt::format("with '{}' there are more argument lists than the limit of {}, and it {}",
                                   effect.name, with_commas(limits::argument_lists), *obstacle),
                       "use smaller types, or choose the arguments in several steps");
    }
    std::vector<uint32_t> sizes;
    for (const Variable* parameter : effect.parameters) {
      if (!parameter->is_choice) sizes.push_back(static_cast<uint32_t>(parameter->type->count));
    }
    action->interned =
        std::make_shared<ArgumentTable>(sizes, static_cast<uint32_t>(std::min(room, limits::interned_lists)));
  }
}

}  // namespace vervet::ir
