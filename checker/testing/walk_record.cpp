#include "testing/walk_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace vervet::testing {

WalkRecord::WalkRecord(const System& system, const testgen::Planner& planner, std::vector<testgen::Walk> plan,
                       std::function<void(Value&)> rewrite)
    : signature_(system.signature()),
      planner_(planner),
      plan_(std::move(plan)),
      rewrite_(std::move(rewrite)),
      named_(planner),
      requirements_(system, planner.scenarios()) {}

void WalkRecord::take(StepId step) {
  if (signature_.starts.contains(number_of(step)) && !run_.empty()) {
    if (runs_ < plan_.size() && run_ != plan_[runs_]) plan_.clear();
    end_run(TestedWalk::Ending::Passed);
  }
  run_.push_back(step);
}

bool WalkRecord::keeps_to_the_plan() const {
  return runs_ < plan_.size() && std::ranges::mismatch(run_, plan_[runs_]).in1 == run_.end();
}

/// A walk that ends early has the name that it would have had, so that a CI server sees the same test each time.
void WalkRecord::end_run(TestedWalk::Ending ending) {
  requirements_.add(run_);
  list(keeps_to_the_plan() ? plan_[runs_] : run_, ending);
  run_.clear();
  ++runs_;
}

void WalkRecord::list(const testgen::Walk& walk, TestedWalk::Ending ending) {
  constexpr size_t most_walks = 10'000;
  constexpr size_t most_named = 3;
  constexpr size_t longest_name = 80;
  if (walks_.size() >= most_walks && ending != TestedWalk::Ending::Failed) return;
  const testgen::CoverageGraph& graph = planner_.graph();
  const uint32_t before = named_.covered();
  std::vector<std::string> names;
  for (size_t position = 0; position < walk.size(); ++position) {
    const testgen::EdgeId edge = graph.find(position == 0 ? testgen::root : named_.node(), walk[position]);
    for (const testgen::GoalId goal : edge != testgen::none ? graph.goals_of(edge) : std::span<const uint32_t>()) {
      if (names.size() == most_named) break;
      if (!named_.is_covered(goal)) names.push_back(shorten(planner_.describe(goal, rewrite_), longest_name));
    }
    named_.take(walk[position]);
  }
  // A program with choices may need many tries, most of which add nothing.
  if (names.empty() && ending != TestedWalk::Ending::Failed && runs_ >= plan_.size()) return;
  if (const size_t more = named_.covered() - before - names.size(); more > 0)
    names.push_back(fmt::format("and {} more", with_commas(more)));
  walks_.push_back({fmt::format("walk {}: {}", runs_ + 1, names.empty() ? "nothing new" : join(names, "; ")), ending});
}

void WalkRecord::finish(TestResult& result, bool was_running) {
  using enum TestedWalk::Ending;
  const bool is_on_plan = keeps_to_the_plan();
  const bool is_unfinished = is_on_plan && run_.size() < plan_[runs_].size();
  // A failure after the end of a planned walk may belong to the next start, or to the close.
  const bool has_failed = result.failure && was_running && (is_unfinished || !is_on_plan);
  if (!run_.empty()) end_run(has_failed ? Failed : is_unfinished ? NotRun : Passed);
  for (; is_on_plan && runs_ < plan_.size(); ++runs_) list(plan_[runs_], NotRun);
  result.walks = std::move(walks_);
  result.requirements = requirements_.requirements();
}

}  // namespace vervet::testing
