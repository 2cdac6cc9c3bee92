#include "report/commands/graphviz.hpp"

#include <cmath>
#include <new>

#include "support/platform/child_process.hpp"
#include "support/source.hpp"

namespace vervet {

std::string run_graphviz(const std::string& dot, Budget& budget) {
  std::optional<ChildProcess> child;
  try {
    child.emplace(std::vector<std::string>{"dot", "-Tsvg"}, &budget.stop_flag());
  } catch (const InputError& error) {
    throw InputError(error.what(), "install Graphviz, which lays out the diagram");
  }
  const bool has_memory_limit = budget.limits().max_memory.has_value();
  if (has_memory_limit) child->limit_memory(budget.memory().left());
  child->send(dot);
  const auto ending = child->finish(HUGE_VAL);
  if (ending && ending->number == 0) return std::string(child->unread());
  budget.throw_if_stopped();
  const std::string complaint = child->errors();
  // Graphviz checks only some of its allocations, and crashes after the others.
  const bool crashed = ending && ending->by_signal;
  if (has_memory_limit && (crashed || complaint.find("memory") != std::string::npos)) throw std::bad_alloc();
  throw InputError("Graphviz could not lay out the diagram", complaint.substr(0, complaint.find('\n')));
}

}  // namespace vervet
