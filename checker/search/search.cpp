// Both strategies are made of rounds, each of which expands a set of states. A breadth-first round is a whole level,
// shared among the threads. A depth-first round is one batch from the top of the stack.
#include "search/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <barrier>
#include <deque>
#include <mutex>
#include <utility>

#include "search/batch_buffers.hpp"
#include "search/findings.hpp"
#include "search/frontier.hpp"
#include "search/reduced_expansion.hpp"
#include "search/skipped_states.hpp"
#include "support/text.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

/// Thrown out of a round once the search has noted why it ends.
struct SearchEnded : std::exception {};

/// What each thread has for itself.
struct Worker {
  BatchBuffers buffers;
  SafetyMonitor monitor;
  Store::Writer& writer;
  /// Null unless the graph is kept.
  Graph::Writer* edges;
  /// The id of each successor. This is empty if nobody needs them, because the store is faster without.
  std::vector<StateId> targets;
  /// How many steps were cut, for each action and for each assumption.
  std::vector<uint64_t> cuts_of_action;
  std::vector<uint64_t> cuts_by_assumption;
  /// Null without partial-order reduction.
  std::unique_ptr<ReducedExpansion> reduced;
};

class Search {
 public:
  Search(const TransitionSystem& system, const SearchOptions& options, Budget& budget)
      : system_(options.symmetry != nullptr ? options.symmetry->instrumented_system() : system),
        signature_(system.signature()),
        options_(options),
        budget_(budget),
        sizes_(signature_),
        found_{.store =
                   std::make_unique<Store>(signature_.state_bits, max_states(), budget.memory(), &budget.grace_flag()),
               .graph = options.keep_graph ? std::make_unique<Graph>(signature_, budget.memory()) : nullptr},
        store_(*found_.store),
        pool_(options.strategy == Strategy::BreadthFirst && !options.on_transitions ? options.threads : 1),
        growth_pool_(pool_.size()),
        levels_(budget.memory()),
        findings_(system, options, found_.status, budget),
        proviso_(budget.memory()),
        skipped_(system_, store_) {}

  Exploration run() && {
    budget_.report_progress(0, 0);
    within_limits([&] {
      add_initial_states();
      if (options_.strategy == Strategy::BreadthFirst) {
        breadth_first();
      } else {
        depth_first();
      }
    });
    store_.close();
    findings_.report_all(store_, levels_, pool_);
    if (!found_.cut_short && !found_.status.error) found_.cut_short = found_.status.bound;
    add_up_counts();
    return std::move(found_);
  }

 private:
  // ---- The search

  void add_initial_states() {
    add_workers(1);
    Worker& worker = workers_[0];
    within_limits([&] { add_successors(worker, worker.buffers.blank_state(), std::nullopt, before_starts); });
    end_round(0);
  }

  void breadth_first() {
    while (begin_next_level() && !ended_) visit_last_level();
    // The level that a limit cut short, and what it had found of the next, can still break an invariant.
    for (size_t level = std::max<size_t>(2, levels_.size()) - 2; level < levels_.size(); ++level) {
      if (should_check_frontier()) inspect_level(level);
    }
  }

  void depth_first() {
    // For each depth, the states that are yet to be expanded. On one thread, a round's new states are one range of ids.
    BigVector<Range> stack(&budget_.memory());
    workers_[0].writer.take_new_ids(stack);
    for (uint64_t round = 0; !ended_ && has_states(stack); ++round) {
      // It dives one state at a time at first, and later in batches, which are several times as fast.
      begin_level_from(stack, static_cast<uint32_t>(std::min<uint64_t>(1 + (round / 512), sizes_.states)));
      visit_last_level();
      workers_[0].writer.take_new_ids(stack);
    }
    while (should_check_frontier() && has_states(stack)) {
      begin_level_from(stack, stack.back().size());
      inspect_level(levels_.size() - 1);
    }
  }

  void visit_last_level() {
    const size_t level = levels_.size() - 1;
    if (budget_.limits().max_depth == level && leads_further(level)) {
      cut_short(fmt::format("the depth limit of {} was reached", with_commas(level)), true);
      inspect_level(level);
    } else if (!ended_) {
      if (options_.partial_order != nullptr) proviso_.begin_round(levels_[level]);
      run_round(level, [&](Worker& worker, Range ids) { expand_batch(worker, ids, static_cast<int64_t>(level)); });
      if (options_.partial_order != nullptr && options_.must_pay && !ended_ &&
          skipped_.are_reached_anyway(levels_[level], options_.symmetry, budget_))
        abandon();
    }
  }

  void expand_batch(Worker& worker, Range ids, int64_t level) {
    const StateBatch states = worker.buffers.load(store_, ids);
    Successors& successors = worker.buffers.successors;
    std::fill_n(successors.moved.begin(), states.count, 0);
    worker.monitor.inspect_states(states, level);
    add_successors(worker, states, StateId{ids.begin}, level);
    worker.monitor.inspect_for_deadlock(states, successors, level);
    if (worker.edges != nullptr) worker.edges->finish(ids, worker.monitor.had_fault());
  }

  void add_successors(Worker& worker, StateBatch states, std::optional<StateId> first, int64_t level) {
    Successors& successors = worker.buffers.successors;
    successors.keep_self_loops = !first || !worker.targets.empty() || worker.monitor.needs_self_loops();
    const auto visit = [&] {
      worker.monitor.inspect_steps(states, successors, level);
      if (!successors.cuts.empty()) note_cuts(worker, first.has_value());
      worker.buffers.canonicalise_successors();
      store_successors(worker);
      if (!worker.targets.empty()) record(worker, {states, first, successors, worker.targets.data()});
      return true;
    };
    if (first && worker.reduced != nullptr)
      return worker.reduced->expand(states, *first, successors, worker.targets, visit);
    expand_all(system_, states, first ? signature_.steps : signature_.starts, successors, visit);
  }

  void note_cuts(Worker& worker, bool has_sources) {
    Successors& successors = worker.buffers.successors;
    size_t action = 0;
    for (const auto& [origin, assumption] : successors.cuts) {
      if (!signature_.actions[action].steps.contains(number_of(origin.step)))
        action = signature_.action_index(origin.step);
      const bool is_bound = signature_.assumptions[assumption].is_bound;
      ++(is_bound ? worker.cuts_of_action : successors.fired)[action];
      ++worker.cuts_by_assumption[assumption];
      if (is_bound && has_sources && worker.edges != nullptr) worker.edges->add_cut(origin);
    }
  }

  void store_successors(Worker& worker) {
    const Successors& successors = worker.buffers.successors;
    StateId* ids = worker.targets.empty() ? nullptr : worker.targets.data();
    while (true) {
      const uint32_t before = worker.writer.states_added();
      const bool fitted = store_.insert(worker.writer, successors.states.data(), successors.count, ids);
      const uint32_t added = worker.writer.states_added() - before;
      if (added > 0) budget_.report_more_states(added);
      if (options_.should_abandon_large) {
        const uint64_t in_all = states_added_ += added;
        if (in_all > next_question_) ask_whether_to_abandon();
      }
      if (fitted) return;
      wait_for_room();
    }
  }

  /// The round in which the count passes each mark is the same on any number of threads, and so is the decision.
  void ask_whether_to_abandon() {
    constexpr uint64_t growth_between_questions = 32;
    const std::scoped_lock lock(asking_);
    if (states_added_ <= next_question_) return;
    found_.is_abandoned = found_.is_abandoned || options_.should_abandon_large(next_question_);
    if (found_.is_abandoned) throw SearchEnded();
    next_question_ = next_question_ * growth_between_questions;
  }

  void record(Worker& worker, const Transitions& transitions) {
    const Successors& successors = transitions.successors;
    if (worker.edges != nullptr && transitions.first_source) {
      worker.edges->add(successors, transitions.targets);
    } else if (worker.edges != nullptr) {
      for (size_t i = 0; i < successors.count; ++i) {
        found_.graph->starts.push_back({transitions.targets[i], successors.origins[i].step});
      }
    }
    if (options_.on_transitions && !options_.on_transitions(transitions)) {
      end("the search was no longer needed", false);
      throw SearchEnded();
    }
  }

  // ---- Levels

  /// Returns false if the last round found no new state.
  bool begin_next_level() {
    for (Worker& worker : workers_) worker.writer.take_new_ids(levels_.ranges);
    if (!levels_.close_level()) return false;
    note_depth();
    return true;
  }

  /// Drops the depths that are done from the top of the stack, and returns whether any is left.
  static bool has_states(BigVector<Range>& stack) {
    while (!stack.empty() && stack.back().empty()) stack.pop_back();
    return !stack.empty();
  }

  /// Takes up to `most` states from the top of the stack, and makes them the last level.
  void begin_level_from(BigVector<Range>& stack, uint32_t most) {
    Range& top = stack.back();
    const Range batch{top.begin, top.begin + std::min(most, top.size())};
    top.begin = batch.end;
    levels_.keep_first(stack.size() - 1);
    levels_.ranges.push_back(batch);
    levels_.close_level();
    note_depth();
  }

  void note_depth() {
    found_.depth = std::max<uint64_t>(found_.depth, levels_.size() - 1);
    budget_.report_depth(found_.depth);
  }

  /// Checks the properties of a level's states, without expanding them.
  void inspect_level(size_t level) {
    run_round(level, [&](Worker& worker, Range ids) {
      worker.monitor.inspect_states(worker.buffers.load(store_, ids), static_cast<int64_t>(level));
    });
  }

  /// Whether some step from this level is an error, or gives a state that is not stored. If none does, a limit on depth
  /// at this level cuts nothing off.
  bool leads_further(size_t level) {
    std::atomic<bool> is_closed = true;
    run_round(level, [&](Worker& worker, Range ids) {
      if (is_closed && !leads_only_to_stored_states(worker.buffers, ids)) is_closed = false;
    });
    return !is_closed && !ended_;
  }

  bool leads_only_to_stored_states(BatchBuffers& buffers, Range ids) const {
    Successors& successors = buffers.successors;
    const std::vector<uint64_t> fired = successors.fired;
    const bool all_stored = expand_all(system_, buffers.load(store_, ids), signature_.steps, successors, [&] {
      buffers.canonicalise_successors();
      for (size_t i = 0; i < successors.count; ++i) {
        if (!store_.find(successors.state(i))) return false;
      }
      return successors.faults.empty();
    });
    // These transitions were only looked at, so they must not be counted.
    successors.fired = fired;
    return all_stored;
  }

  // ---- Rounds and threads

  /// Calls `visit(worker, ids)` for each batch of a level, on all the threads if the level is large enough.
  template <class Visit>
  void run_round(size_t level, const Visit& visit) {
    const uint64_t count = count_ids(levels_[level]);
    const unsigned threads = count >= 2 * uint64_t{sizes_.states} ? pool_.size() : 1;
    Frontier frontier(levels_[level], sizes_.states, threads);
    const auto work = [&](unsigned thread) {
      for (Range ids = frontier.take(thread); !ids.empty(); ids = frontier.take(thread)) {
        visit(workers_[thread], ids);
        budget_.throw_if_stopped();
      }
    };
    if (threads > 1) {
      within_limits([&] { run_on_all_threads(work); });
    } else {
      within_limits([&] { work(0); });
    }
    end_round(count);
  }

  void end_round(uint64_t states) {
    ended_ |= is_refuted();
    if (found_.is_abandoned) abandon();
    if (is_refuted() || found_.is_abandoned) return;
    for (Worker& worker : workers_) {
      findings_.collect(worker.monitor);
      if (worker.reduced != nullptr) worker.reduced->end_round();
    }
    if (findings_.end_round(states)) end("the search stopped at the first violation", false);
    // A depth-first search replaces its levels as it goes, so its traces cannot wait.
    if (options_.strategy == Strategy::DepthFirst || (!ended_ && findings_.can_afford_traces())) {
      findings_.report(store_, levels_, pool_);
    }
    states_expanded_ += states;
    if (ended_ || !options_.after_round) return;
    if (auto why = options_.after_round(states_expanded_, found_.status, pool_)) end(std::move(*why), false);
  }

  void add_workers(size_t count) {
    const bool needs_targets = found_.graph != nullptr || options_.on_transitions || options_.partial_order != nullptr;
    while (workers_.size() < count) {
      workers_.push_back(
          {BatchBuffers(signature_, options_.symmetry, budget_.stop_flag(), budget_.memory()),
           SafetyMonitor(system_, options_.properties, options_.deadlock, found_.status, budget_.stop_flag()),
           store_.new_writer(), found_.graph != nullptr ? &found_.graph->new_writer() : nullptr,
           std::vector<StateId>(needs_targets ? sizes_.successors : 0),
           std::vector<uint64_t>(signature_.actions.size()), std::vector<uint64_t>(signature_.assumptions.size())});
      if (options_.partial_order == nullptr) continue;
      workers_.back().reduced = std::make_unique<ReducedExpansion>(
          system_, options_.partial_order->selector(found_.status, budget_.stop_flag()), proviso_, options_.keep_graph,
          budget_.memory());
    }
  }

  void run_on_all_threads(const std::function<void(unsigned)>& work) {
    add_workers(pool_.size());
    safepoint_.emplace(pool_.size(), GrowStore{this});
    store_.set_shared(true);
    pool_.run([&](unsigned thread) {
      try {
        work(thread);
      } catch (...) {
        safepoint_->arrive_and_drop();
        throw;
      }
      safepoint_->arrive_and_drop();
    });
    store_.set_shared(false);
    safepoint_.reset();
  }

  /// The store can grow only while no thread is using it. So each thread that finds it full waits at the safepoint,
  /// and it grows once all the others are waiting too, or have finished the round.
  void wait_for_room() {
    needs_room_ = true;
    if (safepoint_) {
      safepoint_->arrive_and_wait();
    } else {
      grow_store();
    }
    if (ended_) throw SearchEnded();
  }

  void grow_store() {
    if (!needs_room_.exchange(false)) return;
    within_limits([&] {
      if (store_.make_room(growth_pool_)) {
        if (found_.graph != nullptr) found_.graph->reserve(store_.capacity());
      } else if (std::exchange(was_full_, true)) {
        // The first time, the state that found no room may be one that another thread was adding at that moment.
        end(fmt::format("the limit of {} was reached", counted(max_states(), "state")), true);
      }
    });
  }

  struct GrowStore {
    Search* search;
    void operator()() const noexcept { search->grow_store(); }
  };

  // ---- Ending

  uint64_t max_states() const {
    return std::min<uint64_t>(budget_.limits().max_states.value_or(UINT64_MAX), StateTable::most_states);
  }
  bool is_refuted() const { return options_.symmetry != nullptr && options_.symmetry->is_refuted(); }
  bool should_check_frontier() const { return ended_ && found_.hit_limit && !budget_.stopped() && !is_refuted(); }

  template <class Work>
  void within_limits(const Work& work) {
    try {
      work();
    } catch (const SearchEnded&) {
      return;
    } catch (const Stopped&) {
      end(budget_.why_stopped(), true);
    } catch (const std::bad_alloc&) {
      end(budget_.why_out_of_memory(), true);
    }
  }

  /// Notes that some states will not be expanded. The search goes on with the others.
  void cut_short(std::string why, bool is_limit) {
    if (ended_) return;
    found_.cut_short = std::move(why);
    found_.hit_limit = is_limit;
  }

  void end(std::string why, bool is_limit) {
    cut_short(std::move(why), is_limit);
    ended_ = true;
  }

  void abandon() {
    found_.is_abandoned = true;
    end("another search takes its place", false);
  }

  void add_up_counts() {
    found_.states = store_.size();
    found_.fired.resize(signature_.actions.size());
    found_.cut.resize(signature_.actions.size());
    for (size_t index = 0; index < signature_.assumptions.size(); ++index) {
      CutCount& count = found_.cuts.emplace_back(CutCount{signature_.assumptions[index]});
      for (const Worker& worker : workers_) count.steps += worker.cuts_by_assumption[index];
    }
    for (size_t action = 0; action < signature_.actions.size(); ++action) {
      for (const Worker& worker : workers_) {
        found_.fired[action] += worker.buffers.successors.fired[action];
        found_.cut[action] += worker.cuts_of_action[action];
      }
      if (!signature_.is_start(signature_.actions[action])) found_.transitions += found_.fired[action];
    }
  }

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const SearchOptions& options_;
  Budget& budget_;
  BatchSizes sizes_;
  Exploration found_;
  Store& store_;
  ThreadPool pool_;
  /// These threads rebuild the store's table while the others wait at the safepoint.
  ThreadPool growth_pool_;
  Levels levels_;
  Findings findings_;
  CycleProviso proviso_;
  SkippedStates skipped_;
  uint64_t states_expanded_ = 0;
  /// These three serve `should_abandon_large`.
  std::atomic<uint64_t> states_added_ = 0;
  std::atomic<uint64_t> next_question_ = most_states_of_small_model;
  std::mutex asking_;
  std::deque<Worker> workers_;
  /// This exists only during a round on several threads, or after one that ended the search.
  std::optional<std::barrier<GrowStore>> safepoint_;
  std::atomic<bool> needs_room_ = false;
  bool was_full_ = false;
  bool ended_ = false;
};

}  // namespace

Exploration explore(const TransitionSystem& system, const SearchOptions& options, Budget& budget) {
  return Search(system, options, budget).run();
}

}  // namespace vervet
