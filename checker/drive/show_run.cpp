#include "drive/drive.hpp"
#include "drive/tracker.hpp"

namespace vervet {

ShownTrace show_run(const System& system, const Moves& run) {
  struct Position {
    Move move;
    drive::Outcome outcome;
    std::vector<Word> state;
    std::vector<Word> result;
  };
  auto positions = std::make_shared<std::vector<Position>>();
  drive::Tracker model(system);
  for (const Move move : run) {
    const drive::Outcome outcome = model.apply(move);
    positions->push_back({move,
                          outcome,
                          {model.state().begin(), model.state().end()},
                          {model.result(), model.result() + system.outline().result_words}});
  }
  const auto step_at = [&system, positions](size_t index) {
    const auto& [move, outcome, state, result] = (*positions)[index];
    ShownStep shown;
    if (move.has_step()) {
      shown = show_step(system.outline(), move.step);
      shown.refused = outcome != drive::Outcome::Taken;
      if (!shown.refused && system.outline().action_of(move.step).has_result)
        shown.result = system.show_result(move.step, result.data());
    }
    if (index > 0 && move.kind != Move::Kind::Step) shown.op = to_string(move.kind);
    shown.state = system.show_state(state.data());
    return shown;
  };
  return {run.size() - 1, step_at};
}

}  // namespace vervet
