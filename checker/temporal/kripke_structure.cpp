#include "temporal/kripke_structure.hpp"

#include "search/batch_buffers.hpp"
#include "search/frontier.hpp"

namespace vervet::temporal {

constexpr uint64_t most_states_on_one_thread = 10'000;

FairKripkeStructure::FairKripkeStructure(const TransitionSystem& explored, const Exploration& exploration,
                                         Budget& limits, unsigned threads)
    : system(explored),
      signature(explored.signature()),
      store(*exploration.store),
      graph(*exploration.graph),
      budget(limits),
      // Starting threads takes longer than deciding a small graph.
      pool(exploration.states > most_states_on_one_thread ? threads : 1),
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

void FairKripkeStructure::share_batches(const std::function<void(uint32_t, StateBatch)>& visit,
                                        unsigned threads) const {
  const uint32_t most = BatchSizes(signature).states;
  Frontier all(ids, most, threads);
  const auto work = [&](unsigned thread) {
    std::vector<Word> states(most * signature.words());
    for (Range batch = all.take(thread); !batch.empty(); batch = all.take(thread)) {
      store.load(batch, states.data());
      visit(batch.begin, {states.data(), batch.size()});
      budget.throw_if_stopped();
    }
  };
  if (threads == 1) return work(0);
  pool.run(work);
}

}  // namespace vervet::temporal
