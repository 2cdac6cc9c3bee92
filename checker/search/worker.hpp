// One thread's part in a round of the search: take a batch, inspect it, expand it, store what is new.
#pragma once

#include "search/frontier.hpp"
#include "search/graph.hpp"
#include "search/symmetry.hpp"
#include "search/watcher.hpp"
#include "support/budget.hpp"

namespace vervet {

/// Buffers that suit the width of a model's states.
struct BatchSizes {
  explicit BatchSizes(const ModelSignature& signature);

  uint32_t successors;
  uint32_t states;
};

class Worker {
 public:
  enum class Task : uint8_t {
    Expand,
    Inspect,  // only look at the states
    Probe,    // only find out whether they have a successor that is not stored
  };
  enum class Outcome : uint8_t { Done, Stopped, NeedsRoom, FoundUnknown };

  /// The graph is null where none is kept, and the symmetry where there is no reduction.
  Worker(const TransitionSystem& system, Store& store, Graph* graph, const Symmetry* symmetry, Watcher watcher,
         Budget& budget);

  /// Makes the starts the next thing that `work` takes.
  void begin_with_starts();
  /// After NeedsRoom, the next call goes on where this one left off.
  Outcome work(Frontier& frontier, unsigned thread, Task task, int64_t level);
  /// Forgets the work in hand.
  void abandon();

  Watcher& watcher() { return watcher_; }
  Store::Writer& writer() { return writer_; }
  const std::vector<uint64_t>& fired() const { return successors_.fired; }

 private:
  StateBatch batch() const { return {states_.data(), batch_.size()}; }
  bool begin_batch(Range ids);
  Outcome expand_batch(int64_t level);
  Outcome probe_batch();
  void canonicalise_successors();

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  Store& store_;
  Store::Writer& writer_;
  Graph* graph_;
  Graph::Writer* edges_;
  std::unique_ptr<Canonicaliser> canonicaliser_;
  Watcher watcher_;
  const Budget& budget_;
  BatchSizes sizes_;
  std::vector<Word> states_;
  Successors successors_;
  std::vector<StateId> targets_;
  std::vector<uint8_t> had_fault_;

  // Where it has got to.
  Range batch_;
  Range steps_;
  bool has_unstored_ = false;
};

}  // namespace vervet
