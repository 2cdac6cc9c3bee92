#include "search/visited_graph.hpp"

#include <algorithm>

#include "search/batch_buffers.hpp"
#include "search/frontier.hpp"
#include "system/expansion.hpp"

namespace vervet {

VisitedGraph::VisitedGraph(const TransitionSystem& system, Budget& budget)
    : system_(system),
      budget_(budget),
      graph_{.store = std::make_unique<Store>(system.signature().state_bits, StateTable::most_states, budget.memory()),
             .graph = std::make_unique<Graph>(system.signature(), budget.memory()),
             .cut_short = "only the states of some runs are known"},
      writer_(graph_.store->new_writer()) {}

void VisitedGraph::insert(StateBatch states, StateId* ids) {
  while (!graph_.store->insert(writer_, states.words, states.count, ids)) {
    if (!graph_.store->make_room(pool_)) throw std::bad_alloc();
  }
}

void VisitedGraph::add_start(StepId step, const Word* state) {
  StateId id{};
  insert({state, 1}, &id);
  graph_.graph->starts.push_back({id, step});
}

void VisitedGraph::add(StateBatch states) {
  constexpr uint64_t most_states = uint64_t{1} << 17;
  constexpr uint64_t most_words = uint64_t{1} << 20;
  if (writer_.states_added() < std::min(most_states, most_words / system_.signature().words())) insert(states, nullptr);
}

Exploration VisitedGraph::finish() && {
  const ModelSignature& signature = system_.signature();
  Store& store = *graph_.store;
  graph_.graph->reserve(store.capacity());
  Graph::Writer& edges = graph_.graph->new_writer();
  BatchBuffers buffers(signature, nullptr, budget_.stop_flag(), budget_.memory());
  Successors& successors = buffers.successors;
  std::vector<StateId> targets(successors.capacity);
  std::vector<uint8_t> had_fault;
  const auto add_edges = [&] {
    for (const TransitionSource& fault : successors.faults) had_fault[fault.source] = 1;
    for (const Cut& cut : successors.cuts) {
      if (signature.assumptions[cut.assumption].is_bound) edges.add_cut(cut.origin);
    }
    uint32_t kept = 0;
    for (uint32_t row = 0; row < successors.count; ++row) {
      if (const std::optional<StateId> target = store.find(successors.state(row))) {
        targets[kept] = *target;
        successors.origins[kept++] = successors.origins[row];
      } else {
        edges.add_cut(successors.origins[row]);
      }
    }
    successors.count = kept;
    edges.add(successors, targets.data());
    return true;
  };
  const std::vector<Range> all = store.ids();
  Frontier frontier(all, BatchSizes(signature).states);
  for (Range ids = frontier.take(); !ids.empty(); ids = frontier.take()) {
    had_fault.assign(ids.size(), 0);
    expand_all(system_, buffers.load(store, ids), signature.steps, successors, add_edges);
    edges.finish(ids, had_fault.data());
  }
  store.close();
  graph_.states = store.size();
  return std::move(graph_);
}

}  // namespace vervet
