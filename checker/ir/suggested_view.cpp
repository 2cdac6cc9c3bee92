#include "ir/suggested_view.hpp"

#include <algorithm>
#include <tuple>

#include "ir/builder.hpp"
#include "support/text.hpp"

namespace vervet::ir {

std::vector<const Function*> suggest_view(Model& model) {
  constexpr uint64_t most_nodes = 30;
  std::vector<const Variable*> candidates(model.state.begin(), model.state.end());
  // An enum usually holds the mode of a machine, and a number its data.
  std::ranges::sort(candidates, {}, [](const Variable* variable) {
    return std::tuple(!variable->type->is(Type::Kind::Enum), !variable->type->is(Type::Kind::Bool), variable->offset);
  });
  Builder build(model);
  std::vector<const Function*> view;
  uint64_t nodes = 1;
  for (const Variable* variable : candidates) {
    const uint64_t count = variable->type->count;
    if (variable->history || count < 2 || count > most_nodes / nodes) continue;
    view.push_back(build.returning(variable->name, build.read(variable, variable->span)));
    nodes *= count;
  }
  return view;
}

std::string view_text(const std::vector<const Function*>& view) {
  std::vector<std::string> names;
  names.reserve(view.size());
  for (const Function* part : view) names.push_back(part->name);
  return join(names);
}

}  // namespace vervet::ir
