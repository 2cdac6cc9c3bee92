#include "testgen/requirement_log.hpp"

#include <algorithm>

#include "system/expansion.hpp"
#include "system/trace.hpp"

namespace vervet::testgen {

RequirementLog::RequirementLog(const TransitionSystem& system, std::vector<ScenarioRun> scenarios)
    : system_(system),
      declared_(declared_goals(system.signature(), Cover::Requirements)),
      scenarios_(std::move(scenarios)) {
  for (const CoverageGoal& goal : declared_.goals) requirements_.push_back({goal.name});
  for (const auto& [name, property] : system.signature().requirement_checks) {
    auto found = std::ranges::find(requirements_, name, &TracedRequirement::name);
    if (found == requirements_.end()) found = requirements_.insert(found, {name});
    if (std::ranges::count(found->properties, property) == 0) found->properties.push_back(property);
  }
}

void RequirementLog::add(const Walk& walk, const std::string& scenario) {
  ++walks_;
  const auto is_covered = [](const TracedRequirement& requirement) { return requirement.covered_by.has_value(); };
  if (walk.empty() || std::ranges::all_of(requirements_, is_covered)) return;
  const ModelSignature& signature = system_.signature();
  const std::vector<size_t> shown = shown_positions(walk, signature.elapse());
  const auto cover = [&](TracedRequirement& requirement, size_t position) {
    const auto step = static_cast<size_t>(std::ranges::lower_bound(shown, position) - shown.begin());
    if (!requirement.covered_by) requirement.covered_by = {walks_, step};
  };
  const auto is_open = [&](uint32_t goal) { return !requirements_[goal].covered_by; };
  Successors next(signature, 1);
  std::vector<Word> state(next.words);
  for (size_t position = 0; position < walk.size(); ++position) {
    const StepId step = walk[position];
    first_enabled(system_, state.data(), range_of_one(step), next);
    // A forbidden step changes nothing.
    if (next.count == 0) continue;
    const ActionMarks& marks = declared_.marks[signature.action_index(step)];
    if (std::ranges::any_of(marks.always, is_open) || std::ranges::any_of(marks.sometimes, is_open)) {
      for (const uint32_t goal : declared_.met_by(system_, state.data(), step).goals)
        cover(requirements_[goal], position);
    }
    state.swap(next.states);
  }
  for (TracedRequirement& requirement : requirements_) {
    if (std::ranges::count(requirement.properties, scenario) > 0) cover(requirement, walk.size() - 1);
    for (const ScenarioRun& run : scenarios_) {
      const bool is_run = std::ranges::mismatch(run.walk, walk).in1 == run.walk.end();
      if (is_run && std::ranges::count(run.requirements, requirement.name) > 0) cover(requirement, run.walk.size() - 1);
    }
  }
}

}  // namespace vervet::testgen
