#include "testing/drive.hpp"
#include "testing/tracker.hpp"

namespace vervet {

ShownTrace show_run(const System& system, const Moves& run) {
  struct Position {
    Move move;
    testing::Outcome outcome;
    std::vector<Word> state;
    std::vector<Word> result;
  };
  auto positions = std::make_shared<std::vector<Position>>();
  testing::Tracker model(system);
  for (const Move move : run) {
    const testing::Outcome outcome = model.apply(move);
    positions->push_back({move,
                          outcome,
                          {model.state().begin(), model.state().end()},
                          {model.result(), model.result() + system.signature().result_words}});
  }
  const auto step_at = [&system, positions](size_t index) {
    const auto& [move, outcome, state, result] = (*positions)[index];
    ShownStep shown;
    if (move.has_step()) {
      shown = show_step(system.signature(), move.step);
      shown.refused = outcome != testing::Outcome::Taken;
      if (!shown.refused && system.signature().action_of(move.step).has_result)
        shown.result = system.show_result(move.step, result.data());
    }
    if (index > 0 && move.kind != Move::Kind::Step) shown.op = to_string(move.kind);
    shown.state = system.show_state(state.data());
    return shown;
  };
  return {run.size() - 1, step_at};
}

}  // namespace vervet
