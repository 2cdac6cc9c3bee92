#include "search/worker.hpp"

#include "system/expansion.hpp"

namespace vervet {

Worker::Worker(const TransitionSystem& system, const SearchOptions& options, Exploration& found, CycleProviso& proviso,
               Budget& budget)
    : buffers(system.signature(), options.symmetry, budget.stop_flag(), budget.memory()),
      monitor(system, options.properties, options.deadlock, found.status, budget.stop_flag()),
      writer(found.store->new_writer()),
      edges(found.graph != nullptr ? &found.graph->new_writer() : nullptr),
      cuts_of_action(system.signature().actions.size()),
      cuts_by_assumption(system.signature().assumptions.size()) {
  // On a cluster, only the owner of a successor knows its id.
  if (options.needs_ids() && options.cluster == nullptr) targets.resize(buffers.successors.capacity);
  if (options.partial_order == nullptr) return;
  reduced =
      std::make_unique<ReducedExpansion>(system, options.partial_order->selector(found.status, budget.stop_flag()),
                                         proviso, found.graph != nullptr, budget.memory());
}

void Worker::try_steps(const TransitionSystem& system, StateBatch states,
                       const std::function<void(const Successors&)>& visit) {
  const std::vector<uint64_t> fired = buffers.successors.fired;
  expand_all(system, states, system.signature().steps, buffers.successors, [&] {
    buffers.canonicalise_successors();
    visit(buffers.successors);
    return true;
  });
  buffers.successors.fired = fired;
}

void Worker::add_edges(const Transitions& transitions, Graph& graph) const {
  const Successors& successors = transitions.successors;
  if (transitions.first_source) return edges->add(successors, transitions.targets);
  for (size_t i = 0; i < successors.count; ++i)
    graph.starts.push_back({transitions.targets[i], successors.origins[i].step});
}

void Worker::note_cuts(const ModelSignature& signature, bool has_sources) {
  Successors& successors = buffers.successors;
  size_t action = 0;
  for (const auto& [origin, assumption] : successors.cuts) {
    if (!signature.actions[action].steps.contains(number_of(origin.step))) action = signature.action_index(origin.step);
    const bool is_bound = signature.assumptions[assumption].is_bound;
    ++(is_bound ? cuts_of_action : successors.fired)[action];
    ++cuts_by_assumption[assumption];
    if (is_bound && has_sources && edges != nullptr) edges->add_cut(origin);
  }
}

void add_up_counts(const std::deque<Worker>& workers, const ModelSignature& signature, Exploration& found) {
  found.fired.resize(signature.actions.size());
  found.cut.resize(signature.actions.size());
  for (size_t index = 0; index < signature.assumptions.size(); ++index) {
    CutCount& count = found.cuts.emplace_back(CutCount{signature.assumptions[index]});
    for (const Worker& worker : workers) count.steps += worker.cuts_by_assumption[index];
  }
  for (size_t action = 0; action < signature.actions.size(); ++action) {
    for (const Worker& worker : workers) {
      found.fired[action] += worker.buffers.successors.fired[action];
      found.cut[action] += worker.cuts_of_action[action];
    }
    if (!signature.is_start(signature.actions[action])) found.transitions += found.fired[action];
  }
}

}  // namespace vervet
