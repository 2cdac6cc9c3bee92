#include "testgen/guided_search.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

#include "support/random.hpp"
#include "system/expansion.hpp"
#include "system/trace.hpp"

namespace vervet::testgen {
namespace {

/// One attempt at a suite.
class GuidedWalks {
 public:
  GuidedWalks(const System& system, const Options& options, const Guidance& guidance, uint32_t tie_break,
              Budget& budget)
      : system_(system),
        signature_(system.signature()),
        options_(options),
        guidance_(guidance),
        budget_(budget),
        tie_break_(tie_break),
        relaxed_(guidance.relaxed),
        states_(signature_.state_bits, budget.memory()),
        visits_(1, Visit{}, &budget.memory()),
        next_(signature_, max_batch),
        state_(signature_.words()),
        open_(guidance.declared.goals.size(), true) {
    next_.stop = &budget.stop_flag();
  }

  /// Every goal gets a brief search before any gets a long one.
  void run(const OpenGoals& wanted) {
    search(root, none, 0);
    for (const uint32_t stall : {100U, 3'000U, 100'000U}) {
      OpenGoals untried = wanted;
      for (GoalId goal = choose(untried); goal != none && !has_error_; goal = choose(untried)) {
        const bool is_long = stall > 100;
        if (is_long && wasted_ > guidance_.patience) break;
        const bool is_worth_it = !is_long || !guidance_.declared.goals[goal].is_excused;
        if (!is_worth_it || !((at_ != root && search(at_, goal, stall)) || search(root, goal, stall)))
          untried[goal] = false;
      }
    }
    for (const Walk& spare : guidance_.spare_walks) {
      if (!has_error_ && add_walk(spare) == 0) walks_.pop_back();
    }
  }

  const std::vector<Walk>& walks() const { return walks_; }
  const OpenGoals& open() const { return open_; }
  bool has_error() const { return has_error_; }
  uint64_t work() const { return work_ + relaxed_.work(); }
  /// The better of two attempts has the lesser score.
  std::tuple<bool, int64_t, uint64_t> score() const {
    uint64_t cost = 0;
    for (const Walk& walk : walks_) cost += walk.size() - 1 + options_.restart_cost;
    return {!has_error_, std::ranges::count(open_, true), cost};
  }

 private:
  struct Visit {
    uint32_t search = 0;
    Node parent = root;
    StepId step = no_step;
    /// The steps of the walk that leads here, with its start.
    uint32_t length = 0;
  };
  /// A step that waits to be taken, under the estimate of the state that it leaves. Ties go to the earliest.
  struct Candidate {
    uint64_t estimate = 0;
    uint64_t order = 0;
    Node source = root;
    StepId step{};

    bool operator>(const Candidate& other) const {
      return std::tie(estimate, order) > std::tie(other.estimate, other.order);
    }
  };
  using Queue = std::priority_queue<Candidate, BigVector<Candidate>, std::greater<>>;

  void load(Node node) {
    std::ranges::fill(state_, 0);
    if (node != root) states_.load(StateId{node - 1}, state_.data());
  }

  Node successor(Node source, StepId step) {
    load(source);
    expand_all(system_, {state_.data(), 1}, range_of_one(step), next_, [] { return true; });
    const Node node = number_of(states_.intern(next_.state(0))) + 1;
    if (node == visits_.size()) {
      visits_.emplace_back();
      budget_.report_more_states(1);
    }
    return node;
  }

  /// The open goals that the step meets from the loaded state.
  std::vector<GoalId> met_by(StepId step) {
    const ActionMarks& marks = guidance_.declared.marks[signature_.action_index(step)];
    const auto is_open = [&](GoalId goal) -> bool { return open_[goal]; };
    if (std::ranges::none_of(marks.always, is_open) && std::ranges::none_of(marks.sometimes, is_open)) return {};
    std::vector<GoalId> goals = guidance_.declared.met_by(system_, state_.data(), step).goals;
    std::erase_if(goals, [&](GoalId goal) { return !open_[goal]; });
    return goals;
  }

  /// Adds a step to the walks, and returns how many open goals it meets.
  size_t take(StepId step) {
    if (signature_.starts.contains(number_of(step))) {
      walks_.emplace_back();
      at_ = root;
    }
    load(at_);
    const std::vector<GoalId> goals = met_by(step);
    for (const GoalId goal : goals) open_[goal] = false;
    budget_.report_depth(walks_.back().size());
    walks_.back().push_back(step);
    at_ = successor(at_, step);
    return goals.size();
  }

  /// Such a walk is never extended.
  size_t add_walk(const Walk& walk) {
    size_t met = 0;
    for (const StepId step : walk) met += take(step);
    at_ = root;
    return met;
  }

  /// The goal that seems nearest or, if none can be met from here, any that is left.
  GoalId choose(OpenGoals& untried) {
    for (GoalId goal = 0; goal < untried.size(); ++goal) untried[goal] = untried[goal] && open_[goal];
    const auto first = std::find(untried.begin(), untried.end(), true);
    if (first == untried.end()) return none;
    load(at_);
    const GoalId nearest = at_ == root ? none : relaxed_.estimate(state_.data(), untried, tie_break_).goal;
    return nearest != none ? nearest : static_cast<GoalId>(first - untried.begin());
  }

  void follow_to(Node from, Node node) {
    Walk steps;
    for (; node != from; node = visits_[node].parent) steps.push_back(visits_[node].step);
    std::for_each(steps.rbegin(), steps.rend(), [&](StepId step) { take(step); });
  }

  /// Offers the steps of the loaded state to the queues. Returns the one that meets the most open goals, if any does.
  std::optional<StepId> expand(Node node, uint64_t estimate, std::array<Queue, 2>& queues) {
    const Range steps = node == root ? signature_.starts : signature_.steps;
    std::optional<StepId> best;
    std::tuple<size_t, bool, uint32_t> best_worth;
    work_ += steps.size();
    expand_all(system_, {state_.data(), 1}, steps, next_, [&] {
      for (const TransitionSource fault : next_.faults) {
        if (system_.step_fault(state_.data(), fault.step).is_cut) continue;
        has_error_ = true;
        return false;
      }
      for (uint32_t index = 0; index < next_.count; ++index) {
        const StepId step = next_.origins[index].step;
        const bool stays = node != root && std::equal(state_.begin(), state_.end(), next_.state(index));
        // A step that stays here goes first, because it saves the way back.
        const std::tuple worth{met_by(step).size(), stays, (number_of(step) + 1) * tie_break_};
        if (std::get<0>(worth) > 0 && (!best || worth > best_worth))
          std::tie(best, best_worth) = std::pair(step, worth);
        if (stays) continue;
        queues[0].push({estimate, ++work_, node, step});
        if (node != root && relaxed_.is_helpful(step)) queues[1].push({estimate, work_, node, step});
      }
      return true;
    });
    return best;
  }

  /// Heads for the goal, and extends the walks by the way to the first open goal that it comes by. It gives up after
  /// `stall` states in a row that seem no nearer. Without a goal, it only takes a start.
  bool search(Node from, GoalId goal, uint32_t stall) {
    constexpr uint32_t turns_after_progress = 100;
    const uint64_t work_before = work();
    OpenGoals only(open_.size());
    if (goal != none) only[goal] = true;
    const auto new_queue = [&] { return Queue(std::greater<>(), BigVector<Candidate>(&budget_.memory())); };
    std::array queues{new_queue(), new_queue()};
    visits_[from] = {.search = ++searches_, .length = from == root ? 0 : static_cast<uint32_t>(walks_.back().size())};
    uint64_t least = UINT64_MAX;
    uint32_t stalled = 0;
    for (Node node = from; node != none && stalled <= stall; ++stalled) {
      budget_.throw_if_stopped();
      if (stalled > turns_after_progress && wasted_ + work() - work_before > guidance_.patience) break;
      load(node);
      const auto estimate =
          node == root ? RelaxedPlanner::Estimate{0, UINT64_MAX} : relaxed_.estimate(state_.data(), only, tie_break_);
      if (estimate.goal != none && visits_[node].length <= options_.max_length.value_or(none)) {
        if (estimate.steps < least) std::tie(least, stalled) = std::pair(estimate.steps, 0U);
        std::optional<StepId> last = expand(node, node == root ? 0 : estimate.steps, queues);
        if (goal == none && !last && !queues[0].empty()) last = queues[0].top().step;
        if (last || has_error_) {
          follow_to(from, node);
          if (!has_error_) take(*last);
          return true;
        }
      }
      node = pop(queues, stalled < turns_after_progress / 2 || stalled % 2 == 0);
    }
    wasted_ += work() - work_before;
    return false;
  }

  /// The next state that this search has not seen, or `none`.
  Node pop(std::array<Queue, 2>& queues, bool prefers_helpful) {
    while (!queues[0].empty()) {
      Queue& queue = queues[prefers_helpful && !queues[1].empty() ? 1 : 0];
      const Candidate candidate = queue.top();
      queue.pop();
      const Node node = successor(candidate.source, candidate.step);
      if (visits_[node].search == searches_) continue;
      visits_[node] = {searches_, candidate.source, candidate.step, visits_[candidate.source].length + 1};
      return node;
    }
    return none;
  }

  const System& system_;
  const ModelSignature& signature_;
  const Options& options_;
  const Guidance& guidance_;
  Budget& budget_;
  uint32_t tie_break_;
  RelaxedPlanner relaxed_;
  /// A node is a state's id plus one.
  StateInterner states_;
  BigVector<Visit> visits_;
  Successors next_;
  std::vector<Word> state_;
  OpenGoals open_;
  std::vector<Walk> walks_;
  /// Where the last walk ends, or the root if the next step must be a start.
  Node at_ = root;
  bool has_error_ = false;
  uint32_t searches_ = 0;
  uint64_t work_ = 0;
  uint64_t wasted_ = 0;
};

/// The goals that some action marks which may be taken.
OpenGoals possible_goals(const Guidance& guidance) {
  OpenGoals possible(guidance.declared.goals.size());
  for (size_t action = 0; action < guidance.declared.marks.size(); ++action) {
    if (!guidance.is_dead.empty() && guidance.is_dead[action]) continue;
    for (const GoalId goal : guidance.declared.marks[action].always) possible[goal] = true;
    for (const GoalId goal : guidance.declared.marks[action].sometimes) possible[goal] = true;
  }
  return possible;
}

/// No step meets more goals than its action marks.
uint64_t fewest_steps(const ModelSignature& signature, const DeclaredGoals& declared, OpenGoals free) {
  size_t most = 1;
  for (size_t action = 0; action < declared.marks.size(); ++action) {
    const ActionMarks& marks = declared.marks[action];
    if (signature.is_start(signature.actions[action])) {
      for (const GoalId goal : marks.always) free[goal] = true;
      for (const GoalId goal : marks.sometimes) free[goal] = true;
    } else {
      most = std::max(most, marks.always.size() + marks.sometimes.size());
    }
  }
  return (static_cast<uint64_t>(std::ranges::count(free, false)) + most - 1) / most;
}

}  // namespace

Part search_for_goals(const System& system, const Options& options, const Guidance& guidance, Budget& budget) {
  constexpr uint64_t work_for_other_attempts = 5'000'000;
  constexpr int most_attempts = 16;
  budget.report_activity("searching for goals");
  budget.report_progress(0, 0);
  Part part{.why_incomplete = "the model is too large to explore; --max-states N explores its N nearest states"};
  OpenGoals wanted = possible_goals(guidance);
  Random random(0, "guided search");
  std::optional<std::tuple<bool, int64_t, uint64_t>> best;
  uint64_t work = 0;
  for (int attempt = 0; attempt < most_attempts && work < work_for_other_attempts; ++attempt) {
    GuidedWalks walks(system, options, guidance, attempt == 0 ? 0 : static_cast<uint32_t>(random.bits()), budget);
    walks.run(wanted);
    work += walks.work();
    if (best && *best <= walks.score()) continue;
    best = walks.score();
    part.walks = walks.walks();
    part.lower_bound = fewest_steps(system.signature(), guidance.declared, walks.open());
    if (walks.has_error()) break;
    for (GoalId goal = 0; goal < wanted.size(); ++goal) wanted[goal] = !walks.open()[goal];
  }
  return part;
}

}  // namespace vervet::testgen
