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
  if (const auto found = waiting_.find(node); found != waiting_.end()) {
    for (const StepId step : std::set(found->second)) {
      if (session_.lacks_id({.step = step})) continue;
      found->second.erase(step);
      if (!send(step)) return false;
    }
  }
  for (uint32_t& next = next_[node]; next < signature_.steps.end;) {
    budget_.throw_if_stopped();
    const StepId step{next};
    next = outcomes_of(signature_, step).end;
    const bool is_another_request = with_choice(signature_, step, 0) == step;
    if (!is_another_request || is_spontaneous(signature_, step) || model.must_not_send(step)) continue;
    if (model.enabled_like(step) || model.probe(step) != Outcome::Disabled) continue;
    if (session_.lacks_id({.step = step})) {
      waiting_[node].insert(step);
    } else if (!send(step)) {
      return false;
    }
  }
  return true;
}

bool RefusalTester::send(StepId step) {
  if (session_.steps_left <= reserved_steps) {
    ran_out_of_steps = true;
    return true;
  }
  const std::vector<Word> state(session_.model().state().begin(), session_.model().state().end());
  const std::optional<StepId> taken = session_.play({Request::Kind::Step, step});
  return !session_.is_lost() && taken != no_step && std::ranges::equal(state, session_.model().state());
}

}  // namespace vervet::testing
