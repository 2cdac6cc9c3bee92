// The part of a Session that tells InventedIds which states are possible.
#include "testing/session.hpp"

namespace vervet::testing {

bool Session::lacks_id(Request request) const {
  return ids_ != nullptr && request.has_step() && !is_spontaneous(signature_, request.step) &&
         ids_->lacks_id(model_.state().data(), request.step);
}

void Session::prepare_ids(Request request, const Reply& reply, const Ways& chosen) {
  // That the program accepted a request may show that a spontaneous step had freed a member.
  std::vector<const Word*> sources;
  for (const PossibleStates::Way& way : chosen) sources.push_back(possible_.state(way.source));
  if (!sources.empty() && is_uncertain()) ids_->finish_unused(sources);
  if (request.kind == Request::Kind::Step && reply.refused != true) ids_->hold(possible_.state(0), request.step);
}

bool Session::may_fit_with_other_ids(const Ways& chosen) {
  std::vector<const Word*> states;
  for (const PossibleStates::Way& way : chosen) {
    if (!way.state.empty()) states.insert(states.end(), {possible_.state(way.source), way.state.data()});
  }
  return std::ranges::any_of(chosen, [&](const PossibleStates::Way& way) {
    const auto fits = [&] { return sut_.agrees(expectation_of(way)); };
    return !way.state.empty() && ids_->fits_if_finished(possible_.state(way.source), states, fits);
  });
}

void Session::finish_unused_ids() {
  const StateSet& possible = possible_.states();
  std::vector<const Word*> states;
  states.reserve(possible.roots());
  for (uint32_t root = 0; root < possible.roots(); ++root) states.push_back(possible_.state(root));
  ids_->finish_unused(states);
  for (const StateSet::Edge& edge : possible.edges()) {
    if (edge.source < possible.roots())
      ids_->note_spontaneous_step(possible_.state(edge.source), possible_.state(edge.target));
  }
}

}  // namespace vervet::testing
