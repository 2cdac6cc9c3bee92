// Plans walks that cover a System. A Planner explores once; a Coverage then follows real runs and ticks off goals,
// and both a whole plan and the way to the next goal can be asked for again at any time, for the goals still open.
#pragma once

#include <memory>

#include "system/verdict.hpp"
#include "testgen/cover.hpp"
#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

struct Suite {
  std::vector<Walk> walks;
  uint64_t steps = 0;
  uint64_t cost = 0;
  /// No walks that meet the same goals cost less.
  uint64_t lower_bound = 0;
  /// Whether goals were left out to keep within a number of steps.
  bool is_abridged = false;
  /// How many of the first walks were kept from an earlier suite, or run a scenario. They may leave the planner's
  /// graph.
  size_t kept = 0;
};

/// A declared goal that no walk can meet. Unless it is excused, the suite is incomplete.
struct UnreachedGoal {
  std::string name;
  std::string reason;
  /// Whether no run at all meets it. Otherwise a bound or a limit may have hidden the way.
  bool is_impossible = false;
  bool is_excused = false;
};

class Planner;

/// Goals that no edge meets, and that a run meets by beginning with the steps of a scenario.
struct ScenarioGoals {
  const Walk* walk = nullptr;
  std::vector<GoalId> goals;
};

/// Which goals the runs so far have met, and where the current run is.
class Coverage {
 public:
  explicit Coverage(const Planner& planner);

  /// Follows a step, or begins a new run with a start. A step that the explored graph lacks leaves the run lost
  /// until the next start, and returns false.
  bool take(StepId step);
  /// Plans no longer head for the goal. It still counts if a run meets it.
  void give_up(GoalId goal) { open_[goal] = false; }

  uint32_t goals() const { return static_cast<uint32_t>(met_.size()); }
  uint32_t covered() const { return covered_; }
  bool is_covered(GoalId goal) const { return met_[goal]; }
  /// For each goal, whether it is neither covered nor given up.
  const std::vector<bool>& open() const { return open_; }
  /// This is `root` before the first start, and while the run is lost.
  Node node() const { return node_; }
  /// The steps of the current run.
  uint32_t length() const { return length_; }

 private:
  void meet(GoalId goal);

  const CoverageGraph* graph_;
  /// Each scenario, and whether the current run has kept to its steps.
  std::vector<std::pair<const ScenarioGoals*, bool>> scenarios_;
  std::vector<bool> met_;
  std::vector<bool> open_;
  uint32_t covered_ = 0;
  Node node_ = root;
  uint32_t length_ = 0;
};

/// Any of its work may throw Stopped or std::bad_alloc, as the budget says. Nothing here depends on a seed.
class Planner {
 public:
  /// Throws InputError if the view is an error in some state.
  Planner(const System& system, Options options, Budget& budget);
  ~Planner();

  /// The shortest run to an error in the model. There are then no goals.
  const std::optional<Violated>& error() const;
  /// Why a limit or a bound may have hidden a goal, or the way to one.
  std::optional<std::string> cut_short() const;
  /// The same, or else that a cover of states or transitions leaves out an action that is never enabled.
  std::optional<std::string> why_incomplete() const;
  /// Whether nothing was hidden, not even where no goal could lie.
  bool saw_everything() const;
  /// Whether the search ran out of states or memory.
  bool hit_limit() const;
  /// How many steps each assumption cut.
  const std::vector<CutCount>& cuts() const;
  /// Replaces the reason that `cut_short` gives, for a caller that chose the limit itself.
  void set_why_limited(std::string why);
  const CoverageGraph& graph() const;
  const std::vector<ScenarioRun>& scenarios() const;
  const std::vector<ScenarioGoals>& scenario_goals() const;
  /// As in "press(5) in mode = Setup". `rewrite` may put concrete values in place of symmetric ones.
  std::string describe(GoalId goal, const std::function<void(Value&)>& rewrite = {}) const;
  /// Why no walk can meet the goal, if none can.
  std::optional<std::string> obstacle(GoalId goal) const;
  /// Whether only a step that the model forbids can meet the goal.
  bool needs_a_refusal(GoalId goal) const;
  /// In a cover of declared goals, those of them that are not excused are goals with an obstacle too.
  std::vector<UnreachedGoal> unreached() const;
  /// For each of the signature's actions, whether an explored state enables it.
  const std::vector<bool>& enabled_actions() const;
  /// Says for each action whether another analysis has proved that no state enables it, not even a hidden one.
  void set_dead_actions(std::vector<bool> is_dead);

  /// The kept walks, and then others that meet every open goal that is left and has no obstacle.
  Suite plan(const Coverage& coverage) const;
  /// The same with every goal open, and no kept walks. It is remembered for `plan`; a caller may raise its lower bound.
  Suite& whole_suite();
  /// Part `index` (from 0) of `count` about equal parts of a planned suite; long walks are cut. Gives up the goals
  /// that fall to the other parts.
  Suite shard(const Suite& suite, uint32_t index, uint32_t count, Coverage& coverage) const;
  /// Runs the walks on the System itself, and ticks off what they meet. Throws std::logic_error if they are no runs.
  void replay(const Suite& suite, Coverage& coverage) const;

  /// The cheapest steps from where the run is to an open goal, the last of which meets it. They begin with a start
  /// where a restart is cheaper, or the length limit needs one. Empty when no open goal can be reached.
  /// It takes time for the neighbourhood that it searches, so it suits a run that often leaves its plan.
  Walk route(const Coverage& coverage);
  /// Keeps `route` from taking this step at this node: the program never seems to offer it there.
  void avoid(Node node, StepId step);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vervet::testgen
