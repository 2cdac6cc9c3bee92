#include "testing/refusal_tester.hpp"

#include <algorithm>

namespace vervet::testing {

RefusalTester::RefusalTester(const ModelSignature& signature, Session& session, Budget& budget)
    : signature_(signature),
      session_(session),
      budget_(budget),
      states_(signature, budget.memory()),
      next_(&budget.memory()) {}

bool RefusalTester::try_here() {
  Oracle& model = session_.model();
  const NodeId node = states_.of(model.state().data());
  if (node >= next_.size()) next_.resize(node + 1, signature_.steps.begin);
  if (next_[node] == signature_.steps.end) return true;
  const std::vector<Word> state(model.state().begin(), model.state().end());
  for (uint32_t& next = next_[node]; next < signature_.steps.end;) {
    budget_.throw_if_stopped();
    const StepId step{next};
    next = outcomes_of(signature_, step).end;
    const bool is_another_request = with_choice(signature_, step, 0) == step;
    if (!is_another_request || is_spontaneous(signature_, step) || model.must_not_send(step)) continue;
    if (model.enabled_like(step) || model.probe(step) != Outcome::Disabled) continue;
    const std::optional<StepId> taken = session_.play({Request::Kind::Step, step});
    if (session_.is_lost() || taken == no_step || !std::ranges::equal(state, model.state())) return false;
  }
  return true;
}

}  // namespace vervet::testing
