#include "testing/strategies.hpp"
#include "testing/tracker.hpp"

namespace vervet {

ShownTrace show_run(const System& system, const Requests& run) {
  struct Position {
    Request request;
    testing::Outcome outcome;
    std::vector<Word> state;
    std::vector<Word> result;
  };
  auto positions = std::make_shared<std::vector<Position>>();
  testing::Tracker model(system);
  for (const Request request : run) {
    const testing::Outcome outcome = model.apply(request);
    positions->push_back({request,
                          outcome,
                          {model.state().begin(), model.state().end()},
                          {model.result(), model.result() + system.signature().result_words}});
  }
  const auto step_at = [&system, positions](size_t index) {
    const auto& [request, outcome, state, result] = (*positions)[index];
    ShownStep shown;
    if (request.has_step()) {
      shown = show_step(system.signature(), request.step);
      shown.refused = outcome != testing::Outcome::Taken;
      if (!shown.refused && system.signature().action_of(request.step).has_result)
        shown.result = system.show_result(request.step, result.data());
    }
    if (index > 0 && request.kind != Request::Kind::Step) shown.op = to_string(request.kind);
    shown.state = system.show_state(state.data());
    return shown;
  };
  return {run.size() - 1, step_at};
}

}  // namespace vervet
