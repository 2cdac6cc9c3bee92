#include "temporal/kripke_structure.hpp"

#include "search/batch_buffers.hpp"
#include "search/frontier.hpp"

namespace vervet::temporal {

FairKripkeStructure::FairKripkeStructure(const TransitionSystem& explored, const Exploration& exploration,
                                         Budget& limits)
    : system(explored),
      signature(explored.signature()),
      store(*exploration.store),
      graph(*exploration.graph),
      budget(limits),
      size(store.id_end()),
      ids(store.ids()),
      is_complete(exploration.is_complete()),
      bound_met(exploration.bound_met()),
      has_cut_start(bound_met != nullptr && exploration.cut[0] > 0),
      has_fairness_(signature.has_fairness()),
      constraints_(has_fairness_ ? signature.steps.end : 0, limits.memory(), [&](const auto& add) {
        for (uint32_t constraint = 0; constraint < signature.fairness.size(); ++constraint) {
          for (const StepId step : signature.fairness[constraint].steps) add(number_of(step), constraint);
        }
      }) {
  for (const FairnessConstraint& constraint : signature.fairness) is_strong_.push_back(constraint.strong);
  if (signature.state_fairness.empty()) return;
  StateConstraints& found = state_constraints_.emplace(system, size, budget);
  const std::function fixed = [&](StepId step) { return constraints_[number_of(step)]; };
  for_each_batch([&](uint32_t first, StateBatch states) {
    for (uint32_t i = 0; i < states.count; ++i)
      found.add_state(StateId{first + i}, states.words + (i * signature.words()), graph, fixed);
  });
  is_strong_.insert(is_strong_.end(), found.strengths().begin(), found.strengths().end());
}

bool FairKripkeStructure::can_stop(StateId state) const {
  if (!has_fairness_) return true;
  for (const Edges steps : {graph.edges(state), graph.cuts(state)}) {
    for (const Edge edge : steps) {
      if (!constraints_of(state, edge.step).empty()) return false;
    }
  }
  return knows_enabled(state);
}

void FairKripkeStructure::for_each_batch(const std::function<void(uint32_t, StateBatch)>& visit) const {
  const uint32_t most = BatchSizes(signature).states;
  std::vector<Word> states(most * signature.words());
  Frontier all(ids, most);
  for (Range batch = all.take(); !batch.empty(); batch = all.take()) {
    store.load(batch, states.data());
    visit(batch.begin, {states.data(), batch.size()});
    budget.throw_if_stopped();
  }
}

}  // namespace vervet::temporal
