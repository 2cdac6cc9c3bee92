#include "testing/system_under_test.hpp"

#include <array>

namespace vervet {

std::string_view to_string(Request::Kind kind) {
  constexpr std::array names{"reset", "step", "reopen", "undo", "redo", "close"};
  return names[static_cast<size_t>(kind)];
}

StepId step_with(const ActionInfo& action, std::span<const uint32_t> ranks) {
  uint32_t list = 0;
  for (size_t i = 0; i < ranks.size(); ++i) list = (list * action.parameters[i].size) + ranks[i];
  return StepId{action.steps.begin + list};
}

}  // namespace vervet
