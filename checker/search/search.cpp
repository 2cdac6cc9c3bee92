// Both strategies are made of rounds, in which workers expand a set of states. A breadth-first round is a whole level,
// shared among the threads. A depth-first round is a batch from the top of the stack.
#include "search/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "search/trace_reconstruction.hpp"
#include "search/worker.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

using Task = Worker::Task;
using Outcome = Worker::Outcome;

class Search {
 public:
  Search(const System& system, const SearchOptions& options, Budget& budget)
      : system_(system),
        signature_(system.signature()),
        options_(options),
        budget_(budget),
        sizes_(signature_),
        pool_(options.strategy == Strategy::BreadthFirst ? options.threads : 1),
        levels_(budget.memory()),
        outcomes_(pool_.size()) {
    found_.store = std::make_unique<Store>(signature_.state_bits, budget.limits().max_states.value_or(UINT64_MAX),
                                           budget.memory());
    if (options.keep_graph) found_.graph = std::make_unique<Graph>(signature_, budget.memory());
    for (const PropertyInfo& property : signature_.properties)
      found_.facts.properties.push_back({.triggered = std::vector<bool>(property.triggers.size())});
    for (const size_t index : options.properties) {
      if (signature_.properties[index].heading.kind == PropertyKind::Reachable) expect_witnesses(index);
    }
    hire(1);
  }

  Exploration run() && {
    try {
      workers_[0].begin_with_starts();
      run_round({}, Task::Expand, -1);
      options_.strategy == Strategy::BreadthFirst ? breadth_first() : depth_first();
    } catch (const std::bad_alloc&) {
      end_at_limit(budget_.why_out_of_memory());
    }
    found_.store->close();
    if (!is_refuted()) gather_sightings();
    report_sightings();
    if (!found_.cut_short && !found_.facts.error) found_.cut_short = found_.facts.bound;
    tally();
    return std::move(found_);
  }

 private:
  Store& store() const { return *found_.store; }

  bool is_refuted() const { return options_.symmetry != nullptr && options_.symmetry->is_refuted(); }

  void expect_witnesses(size_t property) {
    PropertyFacts& facts = found_.facts.properties[property];
    if (options_.symmetry != nullptr) facts.leaders = options_.symmetry->orbit_representatives(property);
    for (uint32_t instance = 0; instance < signature_.properties[property].instances; ++instance) {
      facts.reached.push_back(facts.leader_of(instance) != instance);
      if (facts.reached.back()) ++instances_reached_[property];
    }
  }

  void hire(size_t count) {
    const TransitionSystem& system = options_.symmetry != nullptr ? options_.symmetry->instrumented_system() : system_;
    while (workers_.size() < count) {
      workers_.emplace_back(system, store(), found_.graph.get(), options_.symmetry,
                            Watcher(system, options_.properties, options_.deadlock, found_.facts, budget_.stop_flag()),
                            budget_);
    }
  }

  void breadth_first() {
    while (true) {
      for (Worker& worker : workers_) worker.writer().take_new_ids(levels_.ranges);
      if (!levels_.close_level()) return;
      found_.depth = levels_.size() - 1;
      if (ended_) break;
      visit_last_level();
    }
    if (!has_time_to_look_around()) return;
    for (size_t level = std::max<size_t>(2, levels_.size()) - 2; level < levels_.size(); ++level) {
      run_round(levels_[level], Task::Inspect, static_cast<int64_t>(level));
    }
  }

  void depth_first() {
    // For each depth, the states that are yet to be expanded. One writer's ids are all in a row.
    BigVector<Range> stack(&budget_.memory());
    uint64_t rounds = 0;
    for (workers_[0].writer().take_new_ids(stack); !stack.empty() && !ended_;
         workers_[0].writer().take_new_ids(stack)) {
      while (!stack.empty() && stack.back().empty()) stack.pop_back();
      if (stack.empty()) return;
      // It dives one state at a time at first, and then in batches, which are several times as fast.
      const auto width =
          static_cast<uint32_t>(std::min<uint64_t>({stack.back().size(), 1 + (rounds++ / 512), sizes_.states}));
      descend(stack, width);
      visit_last_level();
    }
    for (; !stack.empty() && has_time_to_look_around(); stack.pop_back()) {
      if (stack.back().empty()) continue;
      descend(stack, stack.back().size());
      run_round(levels_[stack.size() - 1], Task::Inspect, std::ssize(stack) - 1);
    }
  }

  /// Makes some states from the top of the stack the last level.
  void descend(BigVector<Range>& stack, uint32_t width) {
    levels_.keep_first(stack.size() - 1);
    levels_.ranges.push_back({stack.back().begin, stack.back().begin + width});
    levels_.close_level();
    stack.back().begin += width;
    found_.depth = std::max<uint64_t>(found_.depth, stack.size() - 1);
  }

  /// What a limit on states or memory left unexpanded can still break an invariant.
  bool has_time_to_look_around() const { return ended_ && found_.hit_limit && !budget_.stopped() && !is_refuted(); }

  void visit_last_level() {
    const size_t level = levels_.size() - 1;
    const auto round = [&](Task task) { return run_round(levels_[level], task, static_cast<int64_t>(level)); };
    if (budget_.limits().max_depth != level || round(Task::Probe)) {
      if (!ended_) round(Task::Expand);
    } else {
      cut_short(fmt::format("the depth limit of {} was reached", with_commas(level)), true);
      round(Task::Inspect);
    }
  }

  /// Returns whether the task was done for every state.
  bool run_round(std::span<const Range> states, Task task, int64_t level) {
    uint64_t count = 0;
    for (const Range range : states) count += range.size();
    const bool shared = pool_.size() > 1 && count >= 2 * uint64_t{sizes_.states};
    if (shared) hire(pool_.size());
    Frontier frontier(states, sizes_.states, shared ? pool_.size() : 1);
    const auto work = [&](unsigned member) {
      outcomes_[member] = workers_[member].work(frontier, member, task, level);
    };
    const auto some_worker = [&](Outcome outcome) { return std::ranges::find(outcomes_, outcome) != outcomes_.end(); };
    do {
      std::ranges::fill(outcomes_, Outcome::Done);
      store().set_shared(shared);
      shared ? pool_.run(work) : work(0);
      budget_.report_progress(store().id_end(), found_.depth);
    } while (some_worker(Outcome::NeedsRoom) && make_room());

    const bool finished = std::ranges::count(outcomes_, Outcome::Done) == std::ssize(outcomes_);
    if (!finished) std::ranges::for_each(workers_, &Worker::abandon);
    if (some_worker(Outcome::Stopped)) end_at_limit(budget_.why_stopped());
    ended_ |= is_refuted();
    if (is_refuted()) return true;
    expanded_ += count;
    gather_sightings();
    // Each trace costs a pass over the levels. Past a few passes, the rest wait for the end and share one.
    if (options_.strategy == Strategy::DepthFirst || (!ended_ && retraced_ <= 2 * expanded_)) report_sightings();
    return finished;
  }

  bool make_room() {
    const Limits& limits = budget_.limits();
    try {
      if (store().make_room(pool_)) {
        if (found_.graph) found_.graph->reserve(store().capacity());
        return true;
      }
      // The state that found no room may be one that another thread was adding at that moment.
      if (!std::exchange(is_full_, true)) return true;
      end_at_limit(fmt::format(
          "the limit of {} was reached",
          counted(std::min<uint64_t>(limits.max_states.value_or(UINT64_MAX), Store::most_states), "state")));
    } catch (const std::bad_alloc&) {
      end_at_limit(budget_.why_out_of_memory());
    }
    return false;
  }

  void cut_short(std::string why, bool is_limit) {
    if (ended_) return;
    found_.cut_short = std::move(why);
    found_.hit_limit = is_limit;
  }

  void end_at_limit(std::string why) {
    cut_short(std::move(why), true);
    ended_ = true;
  }

  bool is_failure(const Goal& goal) const {
    return goal.kind != Goal::Kind::Witness && goal.heading_in(signature_).expected != Result::Violated;
  }

  void gather_sightings() {
    std::map<Goal, Sighting> sightings;
    for (Worker& worker : workers_) worker.watcher().hand_over(found_.facts, sightings);
    int64_t shortest_failure = INT64_MAX;
    for (const auto& [goal, sighting] : sightings) {
      if (options_.fail_fast && is_failure(goal)) shortest_failure = std::min(shortest_failure, sighting.length());
    }
    for (auto& [goal, sighting] : sightings) {
      if (is_failure(goal) && sighting.length() > shortest_failure) continue;
      if (goal.kind == Goal::Kind::Witness && !completes_property(goal)) continue;
      goals_.push_back(goal);
      sightings_.push_back(std::move(sighting));
    }
    if (shortest_failure == INT64_MAX) return;
    cut_short("the search stopped at the first violation", false);
    ended_ = true;
  }

  bool completes_property(const Goal& witness) {
    return ++instances_reached_[witness.property] == signature_.properties[witness.property].instances;
  }

  void report_sightings() {
    if (sightings_.empty()) return;
    retraced_ += expanded_;
    budget_.report_activity("rebuilding a trace");
    std::vector<Trace> traces = reconstruct_trace(system_, options_.symmetry, store(), levels_, sightings_, pool_);
    for (size_t i = 0; i < traces.size() && options_.on_finding; ++i) {
      const Sighting& sighting = sightings_[i];
      if (goals_[i].kind == Goal::Kind::Witness) goals_[i].instance = instance_shown(goals_[i], traces[i]);
      options_.on_finding(
          {goals_[i], std::move(traces[i]), sighting.predicate, sighting.property, sighting.step != no_step});
    }
    budget_.report_activity("searching");
    goals_.clear();
    sightings_.clear();
  }

  /// Under symmetry, the real run may have reached another instance of the leader's orbit.
  uint32_t instance_shown(const Goal& witness, const Trace& trace) const {
    const PropertyInfo& property = signature_.properties[witness.property];
    std::vector<Truth> truths(property.instances);
    system_.test(property.formula.predicate, {0, property.instances}, {trace.state(trace.length()), 1}, truths.data());
    for (uint32_t instance = 0; instance < property.instances; ++instance) {
      if (truths[instance] == Truth::True &&
          found_.facts.properties[witness.property].leader_of(instance) == witness.instance)
        return instance;
    }
    throw std::logic_error("a trace does not end as it did in the search");
  }

  void tally() {
    found_.states = store().size();
    found_.fired.resize(signature_.actions.size());
    for (const Worker& worker : workers_)
      std::ranges::transform(found_.fired, worker.fired(), found_.fired.begin(), std::plus());
    for (size_t action = 0; action < signature_.actions.size(); ++action) {
      if (!signature_.is_start(signature_.actions[action])) found_.transitions += found_.fired[action];
    }
  }

  const System& system_;
  const ModelSignature& signature_;
  const SearchOptions& options_;
  Budget& budget_;
  BatchSizes sizes_;
  Exploration found_;
  ThreadPool pool_;
  Levels levels_;
  std::deque<Worker> workers_;
  std::vector<Outcome> outcomes_;
  bool ended_ = false;
  bool is_full_ = false;

  /// Those that still need their traces.
  std::vector<Goal> goals_;
  std::vector<Sighting> sightings_;
  std::map<size_t, uint32_t> instances_reached_;
  uint64_t expanded_ = 0;
  uint64_t retraced_ = 0;
};

}  // namespace

Exploration explore(const System& system, const SearchOptions& options, Budget& budget) {
  return Search(system, options, budget).run();
}

}  // namespace vervet
