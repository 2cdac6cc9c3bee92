// The states that some random runs visited, with all the transitions among them. A step that leads to any other state
// is stored as a cut, so it counts as enabled. The temporal checks can then look for bad prefixes and fair loops here,
// as they do in the graph of an unfinished search.
#pragma once

#include "search/search.hpp"

namespace vervet {

/// Its functions throw Stopped and std::bad_alloc.
class VisitedGraph {
 public:
  VisitedGraph(const TransitionSystem& system, Budget& budget);

  void add_start(StepId step, const Word* state);
  /// Each state is an initial one, or a successor of one that was added. Past a fixed size, states are left out.
  void add(StateBatch states);
  Exploration finish() &&;

 private:
  void insert(StateBatch states, StateId* ids);

  const TransitionSystem& system_;
  Budget& budget_;
  Exploration graph_;
  Store::Writer& writer_;
  ThreadPool pool_{1};
};

}  // namespace vervet
