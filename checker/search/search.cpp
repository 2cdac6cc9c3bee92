// Both strategies are made of rounds, each of which expands a set of states. A breadth-first round is a whole level,
// shared among the threads. A depth-first round is one batch from the top of the stack.
//
// On a cluster, each rank expands the states that it owns, and all go through the rounds together. They agree at the
// end of each round, so whatever decides the course of the search must depend only on what they have agreed.
#include "search/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <barrier>
#include <deque>
#include <mutex>
#include <utility>

#include "search/cluster/agreement.hpp"
#include "search/cluster/exchange.hpp"
#include "search/cluster/shared_proviso.hpp"
#include "search/findings.hpp"
#include "search/frontier.hpp"
#include "search/skipped_states.hpp"
#include "search/worker.hpp"
#include "support/platform/unnamed_file.hpp"
#include "support/text.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

/// What the owner of a successor does with it, on a cluster.
enum class OnArrival : uint8_t { Store, StoreAndAnswer, LookUp };

class Search {
 public:
  /// On a cluster, `hashes_whole_states` says how to share the states out. The search sets it if it gives up for that.
  Search(const TransitionSystem& system, const SearchOptions& options, Budget& budget, bool& hashes_whole_states)
      : plain_system_(system),
        system_(options.symmetry != nullptr ? options.symmetry->instrumented_system() : system),
        signature_(system.signature()),
        options_(options),
        cluster_(options.cluster),
        budget_(budget),
        sizes_(signature_),
        found_{.store = std::make_unique<Store>(signature_.state_bits, budget.limits().max_states.value_or(UINT64_MAX),
                                                budget.memory(), &budget.grace_flag()),
               .graph = options.keep_graph && cluster_ == nullptr ? std::make_unique<Graph>(signature_, budget.memory())
                                                                  : nullptr},
        store_(*found_.store),
        pool_(options.strategy == Strategy::BreadthFirst && !options.on_transitions ? options.threads : 1),
        growth_pool_(pool_.size()),
        levels_(budget.memory()),
        findings_(system, options, found_.status, budget),
        proviso_(budget.memory()),
        shared_proviso_(proviso_, budget.memory()),
        partition_(signature_.words(), cluster_ != nullptr ? cluster_->size() : 1),
        hashes_whole_states_(hashes_whole_states),
        skipped_(system_, store_, cluster_, partition_) {
    if (!options.needs_ids()) store_.allow_compaction(options.compact_from);
    if (cluster_ != nullptr) exchange_.emplace(*cluster_, partition_, signature_.words(), pool_.size());
  }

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
    found_.states = store_.size();
    add_up_counts(workers_, signature_, found_);
    if (cluster_ != nullptr) agree_on_counts(*cluster_, found_);
    return std::move(found_);
  }

 private:
  // ---- The search

  void add_initial_states() {
    add_workers(1);
    Worker& worker = workers_[0];
    if (cluster_ != nullptr) {
      agree_on_start(*cluster_, found_.status, options_, budget_);
      if (!hashes_whole_states_) partition_.choose_bits(*cluster_, plain_system_, options_.symmetry, budget_);
    }
    with_exchange(OnArrival::Store, [&] {
      if (cluster_ == nullptr || cluster_->rank() == 0)
        add_successors(worker, worker.buffers.blank_state(), std::nullopt, before_starts);
    });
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
    BigVector<IdRange> stack(&budget_.memory());
    workers_[0].writer.take_new_ids(stack);
    for (uint64_t round = 0; !ended_ && has_states(stack); ++round) {
      // It dives one state at a time at first, and later in batches, which are several times as fast.
      levels_.descend(stack, std::min<uint64_t>(1 + (round / 512), sizes_.states));
      note_depth();
      visit_last_level();
      workers_[0].writer.take_new_ids(stack);
    }
    while (should_check_frontier() && has_states(stack)) {
      levels_.descend(stack, stack.back().size());
      note_depth();
      inspect_level(levels_.size() - 1);
    }
  }

  void visit_last_level() {
    const size_t level = levels_.size() - 1;
    if (budget_.limits().max_depth == level && leads_further(level)) {
      cut_short(fmt::format("the depth limit of {} was reached", with_commas(level)), true);
      inspect_level(level);
    } else if (!ended_) {
      expand_level(level);
      if (options_.partial_order != nullptr && options_.must_pay && !ended_ &&
          skipped_.are_reached_anyway(levels_[level], options_.symmetry, budget_))
        abandon();
    }
  }

  void expand_level(size_t level) {
    const auto expand = [&](Worker& worker, IdRange ids) { expand_batch(worker, ids, static_cast<int64_t>(level)); };
    if (options_.partial_order != nullptr) {
      together(cluster_, "proviso", [&] {
        proviso_.begin_round(levels_[level]);
        if (cluster_ != nullptr) shared_proviso_.begin_round(levels_[level]);
      });
    }
    if (options_.partial_order == nullptr || cluster_ == nullptr) return run_round(level, expand);
    visit_batches(levels_[level], OnArrival::StoreAndAnswer, expand);
    for (Worker& worker : workers_) worker.reduced->end_round();
    std::span<const IdRange> rest;
    if (!ended_) within_limits([&] { rest = shared_proviso_.end_round(levels_[level]); });
    visit_batches(rest, OnArrival::Store, [&](Worker& worker, IdRange ids) {
      const StateBatch states = worker.buffers.load(store_, ids);
      worker.reduced->expand_rest(states, worker.buffers.successors, [&] {
        use_successors(worker, states, StateId{ids.narrow().begin}, static_cast<int64_t>(level));
      });
    });
    end_round(count_ids(levels_[level]));
  }

  void expand_batch(Worker& worker, IdRange ids, int64_t level) {
    const StateBatch states = worker.buffers.load(store_, ids);
    Successors& successors = worker.buffers.successors;
    std::fill_n(successors.moved.begin(), states.count, 0);
    worker.monitor.inspect_states(states, level);
    add_successors(worker, states, StateId{ids.narrow().begin}, level);
    worker.monitor.inspect_for_deadlock(states, successors, level);
    if (worker.edges != nullptr) worker.edges->finish(ids.narrow(), worker.monitor.had_fault());
  }

  void add_successors(Worker& worker, StateBatch states, std::optional<StateId> first, int64_t level) {
    Successors& successors = worker.buffers.successors;
    successors.keep_self_loops = !first || !worker.targets.empty() || worker.monitor.needs_self_loops();
    const auto visit = [&] {
      use_successors(worker, states, first, level);
      return true;
    };
    if (first && worker.reduced != nullptr)
      return worker.reduced->expand(states, *first, successors, worker.targets, visit);
    expand_all(system_, states, first ? signature_.steps : signature_.starts, successors, visit);
  }

  void use_successors(Worker& worker, StateBatch states, std::optional<StateId> first, int64_t level) {
    const Successors& successors = worker.buffers.successors;
    worker.monitor.inspect_steps(states, successors, level);
    if (!successors.cuts.empty()) worker.note_cuts(signature_, first.has_value());
    worker.buffers.canonicalise_successors();
    if (exchange_) return exchange_->post(worker.writer.number(), successors, first.value_or(StateId{}));
    store(worker, successors.states.data(), successors.count, worker.targets.empty() ? nullptr : worker.targets.data());
    if (!worker.targets.empty()) record(worker, {states, first, successors, worker.targets.data()});
  }

  void store(Worker& worker, const Word* states, size_t count, StateId* ids) {
    while (true) {
      const uint64_t before = worker.writer.states_added();
      const bool fitted = store_.insert(worker.writer, states, count, ids);
      const uint64_t added = worker.writer.states_added() - before;
      if (added > 0) budget_.report_more_states(added);
      if (options_.should_abandon_large && cluster_ == nullptr) {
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
    if (worker.edges != nullptr) worker.add_edges(transitions, *found_.graph);
    if (options_.on_transitions && !options_.on_transitions(transitions)) {
      end("the search was no longer needed", false);
      throw SearchEnded();
    }
  }

  // ---- Levels

  /// Returns false if the last round found no new state.
  bool begin_next_level() {
    bool has_own_states = false;
    const uint64_t ranks_with_states = sum_over(cluster_, "level", [&] {
      for (Worker& worker : workers_) worker.writer.take_new_ids(levels_.ranges);
      return has_own_states = levels_.close_level();
    });
    if (ranks_with_states == 0) return false;
    if (!has_own_states) levels_.add_empty_level();
    note_depth();
    return true;
  }

  void note_depth() {
    found_.depth = std::max<uint64_t>(found_.depth, levels_.size() - 1);
    budget_.report_depth(found_.depth);
  }

  /// Checks the properties of a level's states, without expanding them.
  void inspect_level(size_t level) {
    run_round(level, [&](Worker& worker, IdRange ids) {
      worker.monitor.inspect_states(worker.buffers.load(store_, ids), static_cast<int64_t>(level));
    });
  }

  /// Whether some step from this level is an error, or gives a state that is not stored. If none does, a limit on depth
  /// at this level cuts nothing off.
  bool leads_further(size_t level) {
    leads_further_ = false;
    end_round(visit_batches(levels_[level], OnArrival::LookUp, [&](Worker& worker, IdRange ids) {
      if (leads_further_) return;
      worker.try_steps(system_, worker.buffers.load(store_, ids), [&](const Successors& successors) {
        if (!successors.faults.empty()) leads_further_ = true;
        if (exchange_) return exchange_->post(worker.writer.number(), successors, {});
        look_up({successors.states.data(), successors.count});
      });
    }));
    return !on_all_ranks(cluster_, "closed", !leads_further_) && !ended_;
  }

  void look_up(const Parcel& parcel) {
    for (size_t i = 0; i < parcel.count && !leads_further_; ++i) {
      if (!store_.contains(parcel.states + (i * signature_.words()))) leads_further_ = true;
    }
  }

  // ---- Rounds and threads

  template <class Visit>
  void run_round(size_t level, const Visit& visit) {
    end_round(visit_batches(levels_[level], OnArrival::Store, visit));
  }

  /// Calls `visit(worker, ids)` for each batch, on all the threads if there are enough states. Returns their count.
  template <class Visit>
  uint64_t visit_batches(std::span<const IdRange> states, OnArrival on_arrival, const Visit& visit) {
    const uint64_t count = count_ids(states);
    const unsigned threads = count >= 2 * uint64_t{sizes_.states} ? pool_.size() : 1;
    Frontier frontier(states, sizes_.states, threads);
    const auto work = [&](unsigned thread) {
      for (IdRange ids = frontier.take(thread); !ids.empty(); ids = frontier.take(thread)) {
        visit(workers_[thread], ids);
        budget_.throw_if_stopped();
      }
    };
    with_exchange(on_arrival, [&] { threads > 1 ? run_on_all_threads(work) : work(0); });
    return count;
  }

  void end_round(uint64_t states) {
    for (Worker& worker : workers_) {
      findings_.collect(worker.monitor);
      if (worker.reduced != nullptr) worker.reduced->end_round();
    }
    if (cluster_ != nullptr) states = end_round_on_cluster(states);
    ended_ |= is_refuted();
    if (found_.is_abandoned) abandon();
    if (is_refuted() || found_.is_abandoned) return;
    if (findings_.end_round(states)) end("the search stopped at the first violation", false);
    // A depth-first search replaces its levels as it goes, so its traces cannot wait.
    if (options_.strategy == Strategy::DepthFirst || (!ended_ && findings_.can_afford_traces())) {
      findings_.report(store_, levels_, pool_);
    }
    states_expanded_ += states;
    if (ended_ || !options_.after_round) return;
    // Every rank does the same work there, so its amount goes by one rank's share of the states.
    const uint64_t share = cluster_ != nullptr ? states_expanded_ / cluster_->size() : states_expanded_;
    within_limits([&] {
      if (auto why = options_.after_round(share, found_.status, pool_)) end(std::move(*why), false);
    });
    if (cluster_ != nullptr) agree(0);
  }

  void add_workers(size_t count) {
    while (workers_.size() < count) workers_.emplace_back(system_, options_, found_, proviso_, budget_);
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
        end_at_most_states();
      }
    });
  }

  struct GrowStore {
    Search* search;
    void operator()() const noexcept { search->grow_store(); }
  };

  // ---- On a cluster

  /// Does the work within the limits, while the successors that it posts go to their owners.
  template <class Work>
  void with_exchange(OnArrival on_arrival, const Work& work) {
    if (!exchange_) return within_limits(work);
    Exchange::Round round{std::bind_front(&Search::receive, this, on_arrival)};
    if (on_arrival == OnArrival::StoreAndAnswer)
      round.on_answer = std::bind_front(&SharedProviso::note, &shared_proviso_);
    exchange_->begin(std::move(round));
    within_limits(work);
    if (!ended_) within_limits([&] { exchange_->finish(); });
    exchange_->end();
  }

  Message receive(OnArrival on_arrival, size_t thread, const Parcel& parcel) {
    std::vector<StateId> ids(on_arrival == OnArrival::StoreAndAnswer ? parcel.count : 0);
    if (on_arrival == OnArrival::LookUp) {
      look_up(parcel);
    } else {
      store(workers_[thread], parcel.states, parcel.count, ids.empty() ? nullptr : ids.data());
    }
    return ids.empty() ? Message() : shared_proviso_.answer(parcel, ids);
  }

  /// Returns how many states all ranks visited. Only here is the count of all stored states known.
  uint64_t end_round_on_cluster(uint64_t states) {
    const Standing all = agree(states);
    budget_.report_progress(all.stored, found_.depth);
    if (all.stored > budget_.limits().max_states.value_or(UINT64_MAX)) end_at_most_states();
    if (!ended_ && !found_.is_abandoned && partition_.is_uneven(all.stored_on_fullest_rank, all.stored)) {
      hashes_whole_states_ = true;
      abandon();
    }
    states_added_ = all.stored;
    if (options_.should_abandon_large && all.stored > next_question_ && !ended_ && !is_refuted()) {
      within_limits([&] { ask_whether_to_abandon(); });
      agree(0);
    }
    return all.visited;
  }

  Standing agree(uint64_t visited) {
    const Standing all =
        agree_on_round(*cluster_, {ended_, visited, store_.size()}, found_, findings_.in_round(), options_.symmetry);
    ended_ = all.has_ended;
    return all;
  }

  // ---- Ending

  bool is_refuted() const { return options_.symmetry != nullptr && options_.symmetry->is_refuted(); }
  bool should_check_frontier() const {
    return ended_ && found_.hit_limit && !is_refuted() && on_all_ranks(cluster_, "in time", !budget_.stopped());
  }

  template <class Work>
  void within_limits(const Work& work) {
    try {
      work();
    } catch (const SearchEnded&) {
      return;
    } catch (const Stopped&) {
      end(budget_.why_stopped(), true);
    } catch (const DiskError& error) {
      end(error.what(), true);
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

  void end_at_most_states() {
    end(fmt::format("the limit of {} was reached", counted(store_.max_states(), "state")), true);
  }

  void abandon() {
    found_.is_abandoned = true;
    end("another search takes its place", false);
  }

  const TransitionSystem& plain_system_;
  /// With symmetry, it also checks that each step is symmetric.
  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const SearchOptions& options_;
  Cluster* cluster_;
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
  SharedProviso shared_proviso_;
  Partition partition_;
  bool& hashes_whole_states_;
  SkippedStates skipped_;
  std::optional<Exchange> exchange_;
  std::atomic<bool> leads_further_ = false;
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
  // The walks that choose a partition would go past a limit on depth.
  bool hashes_whole_states = budget.limits().max_depth.has_value();
  while (true) {
    const bool before = hashes_whole_states;
    Exploration found = Search(system, options, budget, hashes_whole_states).run();
    if (hashes_whole_states == before) return found;
  }
}

}  // namespace vervet
