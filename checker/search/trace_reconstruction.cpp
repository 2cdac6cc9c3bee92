#include "search/trace_reconstruction.hpp"

#include <algorithm>
#include <bitset>
#include <functional>
#include <stdexcept>

#include "search/batch_buffers.hpp"
#include "search/cluster/cluster.hpp"
#include "search/lift.hpp"
#include "support/hash.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

/// A trace that is being rebuilt from its end.
struct PartialTrace {
  PartialTrace(const Candidate& end, bool keeps_states, MemoryBudget& memory)
      : last_level(end.level),
        state(end.state),
        steps(static_cast<size_t>(end.length() + 1), end.step, &memory),
        states(keeps_states ? static_cast<size_t>(end.level + 1) * state.size() : 0, &memory) {}

  int64_t last_level;
  /// The state whose predecessor is sought, and the least predecessor so far, which is empty until one is found.
  std::vector<Word> state;
  std::vector<Word> predecessor;
  /// For each level, the step that leads into it. The candidate's own step comes last, if it has one.
  BigVector<StepId> steps;
  /// The state in each level. These are kept only under symmetry, for lifting.
  BigVector<Word> states;
};

class PredecessorSearch {
 public:
  PredecessorSearch(const TransitionSystem& system, const Symmetry* symmetry, const Store& store, const Levels& levels,
                    ThreadPool& pool, Cluster* cluster, Budget& budget)
      : system_(system),
        symmetry_(symmetry),
        signature_(system.signature()),
        store_(store),
        levels_(levels),
        pool_(pool),
        cluster_(cluster),
        budget_(budget),
        sizes_(signature_),
        buffers_(pool.size()) {}

  /// Finds the step by which each of the traces enters `level`, and moves the trace back to where that step is from.
  void step_back(std::span<PartialTrace* const> traces, size_t level) {
    traces_ = traces;
    level_ = level;
    for (const PartialTrace* trace : traces) wanted_.set(filter_slot(trace->state.data()));
    if (cluster_ != nullptr) {
      scan_on_all_ranks();
    } else {
      scan_own_states();
    }
    for (PartialTrace* trace : traces) {
      wanted_.reset(filter_slot(trace->state.data()));
      if (trace->predecessor.empty())
        throw std::logic_error("a state has no predecessor: the model must behave the same every time");
      if (!trace->states.empty()) std::ranges::copy(trace->state, &trace->states[level * signature_.words()]);
      trace->state.swap(trace->predecessor);
      trace->predecessor.clear();
    }
  }

 private:
  static constexpr unsigned filter_bits = 16;

  size_t filter_slot(const Word* state) const { return fibonacci_hash({state, signature_.words()}, filter_bits); }

  BatchBuffers& buffers(unsigned thread) {
    std::optional<BatchBuffers>& own = buffers_[thread];
    if (!own) own.emplace(signature_, symmetry_, budget_.grace_flag(), budget_.memory());
    return *own;
  }

  void scan_own_states() {
    if (level_ == 0) {
      scan(buffers(0), buffers(0).blank_state(), signature_.starts);
    } else {
      scan_level(levels_[level_ - 1]);
    }
  }

  void scan_on_all_ranks() {
    const std::vector<Message> messages = cluster_->gather("predecessors", [&](Message& message) {
      scan_own_states();
      for (const PartialTrace* trace : traces_) {
        append_words(message, trace->predecessor);
        message.push_back(number_of(trace->steps[level_]));
      }
    });
    for (const Message& message : messages) {
      MessageReader reader(message);
      for (PartialTrace* trace : traces_) {
        const std::vector<Word> source = reader.words();
        const auto step = static_cast<StepId>(reader.word());
        if (!source.empty()) keep_least(*trace, source, step);
      }
    }
  }

  void scan_level(std::span<const IdRange> level) {
    const unsigned threads = count_ids(level) > 4 * uint64_t{sizes_.states} ? pool_.size() : 1;
    Frontier frontier(level, sizes_.states, threads);
    const auto work = [&](unsigned thread) {
      for (IdRange ids = frontier.take(thread); !ids.empty(); ids = frontier.take(thread)) {
        scan(buffers(thread), buffers(thread).load(store_, ids), signature_.steps);
      }
    };
    if (threads > 1) {
      pool_.run(work);
    } else {
      work(0);
    }
  }

  void scan(BatchBuffers& own, StateBatch sources, Range steps) {
    Successors& successors = own.successors;
    // A start may give the state of all zeros, which looks like a self-loop.
    successors.keep_self_loops = level_ == 0;
    expand_all(system_, sources, steps, successors, [&] {
      own.canonicalise_successors();
      for (size_t i = 0; i < successors.count; ++i) {
        if (!wanted_[filter_slot(successors.state(i))]) continue;
        const auto [source, step] = successors.origins[i];
        offer({sources.words + (source * successors.words), successors.words}, step, successors.state(i));
      }
      return true;
    });
  }

  void offer(std::span<const Word> source, StepId step, const Word* target) {
    const std::scoped_lock lock(mutex_);
    for (PartialTrace* trace : traces_) {
      if (std::equal(trace->state.begin(), trace->state.end(), target)) keep_least(*trace, source, step);
    }
  }

  /// A state's steps are offered in order, so its first is its least.
  void keep_least(PartialTrace& trace, std::span<const Word> source, StepId step) const {
    if (!trace.predecessor.empty() && !std::ranges::lexicographical_compare(source, trace.predecessor)) return;
    trace.predecessor.assign(source.begin(), source.end());
    trace.steps[level_] = step;
  }

  const TransitionSystem& system_;
  const Symmetry* symmetry_;
  const ModelSignature& signature_;
  const Store& store_;
  const Levels& levels_;
  ThreadPool& pool_;
  Cluster* cluster_;
  Budget& budget_;
  BatchSizes sizes_;
  std::vector<std::optional<BatchBuffers>> buffers_;
  std::span<PartialTrace* const> traces_;
  size_t level_ = 0;
  /// A filter on the hashes of the states that are sought, which spares nearly all successors the lock.
  std::bitset<size_t{1} << filter_bits> wanted_;
  std::mutex mutex_;
};

}  // namespace

std::vector<Trace> reconstruct_traces(const TransitionSystem& system, const Symmetry* symmetry, const Store& store,
                                      const Levels& levels, std::span<const Candidate> candidates, ThreadPool& pool,
                                      Cluster* cluster, Budget& budget) {
  std::vector<PartialTrace> partial;
  partial.reserve(candidates.size());
  together(cluster, "room for traces", [&] {
    for (const Candidate& candidate : candidates) partial.emplace_back(candidate, symmetry != nullptr, budget.memory());
  });
  std::vector<PartialTrace*> deepest_first;
  deepest_first.reserve(partial.size());
  for (PartialTrace& trace : partial) deepest_first.push_back(&trace);
  std::ranges::sort(deepest_first, std::greater(), &PartialTrace::last_level);

  PredecessorSearch search(system, symmetry, store, levels, pool, cluster, budget);
  size_t active = 0;
  for (int64_t level = deepest_first.at(0)->last_level; level >= 0; --level) {
    while (active < partial.size() && deepest_first[active]->last_level == level) ++active;
    search.step_back(std::span(deepest_first).first(active), static_cast<size_t>(level));
  }

  std::vector<Trace> traces;
  traces.reserve(partial.size());
  together(cluster, "replayed traces", [&] {
    for (size_t i = 0; i < partial.size(); ++i) {
      if (symmetry != nullptr) {
        lift(system, *symmetry, partial[i].states, candidates[i], partial[i].steps, budget);
      }
      traces.push_back(replay_within(budget, system, partial[i].steps));
    }
  });
  return traces;
}

Trace replay_within(Budget& budget, const TransitionSystem& system, std::span<const StepId> steps) {
  const ModelSignature& signature = system.signature();
  const size_t bytes_per_step = sizeof(StepId) + ((signature.words() + signature.result_words) * sizeof(Word));
  budget.memory().claim(steps.size() * bytes_per_step);
  return Trace::replay(system, steps, &budget.grace_flag());
}

}  // namespace vervet
