#include "stepper/nearest_state.hpp"

#include <algorithm>

#include "search/forwarding_system.hpp"
#include "search/search.hpp"

namespace vervet::stepper {
namespace {

/// The same system, with one given state as its only start.
class RestartedSystem : public ForwardingSystem {
 public:
  RestartedSystem(const TransitionSystem& system, const Word* start) : ForwardingSystem(system), start_(start) {}

  void expand(StateBatch states, Range& steps, Successors& out) const override {
    if (steps.begin >= signature().starts.end) {
      ForwardingSystem::expand(states, steps, out);
      return;
    }
    out.clear();
    out.count = 1;
    std::copy_n(start_, out.words, out.states.begin());
    out.origins[0] = {0, StepId{steps.begin}};
    steps.begin = steps.end;
  }

 private:
  const Word* start_;
};

}  // namespace

std::vector<StepId> steps_to_nearest(const TransitionSystem& system, const Word* from,
                                     const std::function<bool(const Word*)>& is_goal, Budget& budget) {
  // For each state, in the order of discovery, the step that first reached it.
  std::vector<TransitionSource> parents;
  bool is_found = false;
  SearchOptions options;
  options.traces = false;
  options.on_finding = [](const Finding&) {};
  options.on_transitions = [&](const Transitions& batch) {
    const uint32_t first = batch.first_source ? static_cast<uint32_t>(*batch.first_source) : 0;
    for (uint32_t index = 0; index < batch.successors.count && !is_found; ++index) {
      if (static_cast<size_t>(batch.targets[index]) != parents.size()) continue;
      const TransitionSource origin = batch.successors.origins[index];
      parents.push_back({first + origin.source, origin.step});
      is_found = is_goal(batch.successors.state(index));
    }
    return !is_found;
  };
  const RestartedSystem restarted(system, from);
  const Exploration explored = explore(restarted, options, budget);
  if (!is_found) {
    if (explored.cut_short) throw InputError("the search ended before it found such a state: " + *explored.cut_short);
    if (!explored.is_complete() || explored.bound_met() != nullptr)
      throw InputError("no such state was found, but some steps ended at an error or a bound");
    throw InputError("no such state can be reached from here");
  }
  std::vector<StepId> steps;
  for (size_t state = parents.size() - 1; state != 0; state = parents[state].source)
    steps.push_back(parents[state].step);
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace vervet::stepper
