#include "search/worker.hpp"

#include <algorithm>

namespace vervet {

BatchSizes::BatchSizes(const ModelSignature& signature)
    : successors(
          static_cast<uint32_t>(std::clamp<size_t>(16384 / (signature.words() + signature.result_words), 16, 2048))),
      states(std::min(max_batch, successors / 4)) {}

Worker::Worker(const TransitionSystem& system, Store& store, Graph* graph, const Symmetry* symmetry, Watcher watcher,
               Budget& budget)
    : system_(system),
      signature_(system.signature()),
      store_(store),
      writer_(store.new_writer()),
      graph_(graph),
      edges_(graph != nullptr ? &graph->new_writer() : nullptr),
      canonicaliser_(symmetry != nullptr ? symmetry->canonicaliser(&budget.stop_flag(), &budget.memory()) : nullptr),
      watcher_(std::move(watcher)),
      budget_(budget),
      sizes_(signature_),
      states_(sizes_.states * signature_.words()),
      successors_(signature_, sizes_.successors),
      targets_(graph != nullptr ? sizes_.successors : 0),
      had_fault_(sizes_.states) {
  successors_.stop = &budget.stop_flag();
}

void Worker::begin_with_starts() {
  batch_ = {0, 1};
  steps_ = signature_.starts;
}

void Worker::abandon() {
  batch_ = steps_ = {};
  has_unstored_ = false;
}

Worker::Outcome Worker::work(Frontier& frontier, unsigned thread, Task task, int64_t level) {
  while (true) {
    if (batch_.empty()) {
      if (!begin_batch(frontier.take(thread))) return Outcome::Done;
      if (task != Task::Probe) watcher_.inspect_states(batch(), level);
    }
    const Outcome outcome = task == Task::Expand  ? expand_batch(level)
                            : task == Task::Probe ? probe_batch()
                                                  : Outcome::Done;
    if (outcome != Outcome::Done) return outcome;
    if (budget_.stopped()) return Outcome::Stopped;
    batch_ = {};
  }
}

bool Worker::begin_batch(Range ids) {
  batch_ = ids;
  if (batch_.empty()) return false;
  store_.load(batch_, states_.data());
  steps_ = signature_.steps;
  std::fill_n(successors_.moved.begin(), batch_.size(), 0);
  std::fill_n(had_fault_.begin(), batch_.size(), 0);
  return true;
}

Worker::Outcome Worker::expand_batch(int64_t level) {
  const bool starting = level < 0;
  successors_.keep_self_loops = starting || graph_ != nullptr || watcher_.needs_self_loops();
  while (has_unstored_ || !steps_.empty()) {
    if (!has_unstored_) {
      system_.expand(batch(), steps_, successors_);
      // Code that was told to stop gives up as if it had failed.
      if (budget_.stopped()) return Outcome::Stopped;
      for (const TransitionSource& fault : successors_.faults) had_fault_[fault.source] = 1;
      watcher_.inspect_steps(batch(), successors_, level);
      canonicalise_successors();
      if (budget_.stopped()) return Outcome::Stopped;
    }
    has_unstored_ = !store_.insert(writer_, successors_.states.data(), successors_.count,
                                   graph_ != nullptr ? targets_.data() : nullptr);
    if (has_unstored_) return Outcome::NeedsRoom;
    if (graph_ == nullptr) continue;
    if (!starting) edges_->add(successors_, targets_.data());
    for (size_t i = 0; starting && i < successors_.count; ++i)
      graph_->starts.push_back({targets_[i], successors_.origins[i].step});
  }
  if (starting) return Outcome::Done;
  watcher_.inspect_ends(batch(), successors_.moved.data(), had_fault_.data(), level);
  if (graph_ != nullptr) edges_->finish(batch_, had_fault_.data());
  return Outcome::Done;
}

void Worker::canonicalise_successors() {
  if (canonicaliser_) canonicaliser_->canonicalise(successors_.states.data(), successors_.count);
}

Worker::Outcome Worker::probe_batch() {
  const std::vector<uint64_t> fired = successors_.fired;
  bool all_known = true;
  while (all_known && !steps_.empty() && !budget_.stopped()) {
    system_.expand(batch(), steps_, successors_);
    canonicalise_successors();
    for (size_t i = 0; all_known && i < successors_.count; ++i)
      all_known = store_.find(successors_.state(i)).has_value();
    all_known &= successors_.faults.empty();
  }
  successors_.fired = fired;
  return all_known ? Outcome::Done : Outcome::FoundUnknown;
}

}  // namespace vervet
