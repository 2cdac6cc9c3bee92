#include "report/commands/graphviz.hpp"

#include <cmath>

#include "support/platform/child_process.hpp"
#include "support/source.hpp"

namespace vervet {

std::string run_graphviz(const std::string& dot, const Budget& budget) {
  std::optional<ChildProcess> child;
  try {
    child.emplace(std::vector<std::string>{"dot", "-Tsvg"}, &budget.stop_flag());
  } catch (const InputError& error) {
    throw InputError(error.what(), "install Graphviz, which lays out the diagram");
  }
  child->send(dot);
  const auto ending = child->finish(HUGE_VAL);
  if (ending && ending->number == 0) return std::string(child->unread());
  budget.throw_if_stopped();
  const std::string complaint = child->errors();
  throw InputError("Graphviz could not lay out the diagram", complaint.substr(0, complaint.find('\n')));
}

}  // namespace vervet
