// The model's side of a test: the state that a run is in, and the states that undo and redo must bring back.
#pragma once

#include <algorithm>
#include <deque>

#include "system/shown_trace.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing {

enum class Outcome : uint8_t { Taken, Disabled, Fault, Cut };

/// Whether the system under test chooses any of the action's arguments.
bool has_observed(const ActionInfo& action);
/// In how many ways it can choose them.
uint32_t count_choices(const ActionInfo& action);
/// The step with another choice, counted from 0, of its `observed` arguments. Both steps make the same request.
StepId with_choice(const ModelSignature& signature, StepId step, uint32_t choice);

/// The steps with the same arguments as this one.
Range outcomes_of(const ModelSignature& signature, StepId step);
/// The first step of each argument list that differs from that of `step` only in parameters that `may_differ`, and that
/// names members in the state. Each of those members must suit `accepts`. Both are given a parameter's index.
std::vector<StepId> steps_like(const TransitionSystem& system, const Word* state, StepId step,
                               const std::function<bool(size_t)>& may_differ,
                               const std::function<bool(size_t, const Value&)>& accepts);

/// Its functions throw Stopped once `stop` is set, if the model's code runs long.
class Oracle {
 public:
  explicit Oracle(const TransitionSystem& system, const std::atomic<bool>* stop = nullptr);

  /// A request that is not Taken changes nothing. An undo or redo is Disabled where the protocol does not send one.
  Outcome apply(Request request);
  /// What the step would be, without taking it.
  Outcome probe(StepId step);
  /// An enabled step that differs from this one only in the program's choices. It prefers the step itself.
  std::optional<StepId> enabled_like(StepId step);
  /// Whether the step names no member here, is a wait or a spontaneous step that is not enabled, or is allowed only in
  /// ways that are cut.
  bool must_not_send(StepId step);
  bool names_members(StepId step) const {
    return !any_slots_ || !signature_.action_of(step).has_slots() || system_.members(state_.data(), step);
  }
  /// Appends those of `steps` that are enabled here, in order, also those that are errors, but none that is cut.
  void list_enabled(Range steps, std::vector<StepId>& enabled);
  /// The first start that is enabled or an error.
  std::optional<StepId> first_start();
  void jump_to(const Word* state) { std::copy_n(state, state_.size(), state_.begin()); }
  /// No history is needed where no undo will be sent.
  void keep_history(bool keep) { keeps_history_ = keep; }
  void forget_history();

  /// Whether the system under test decides any of the step's arguments, or its outcome.
  bool leaves_a_choice(StepId step) const {
    return any_choices_ && (has_observed(signature_.action_of(step)) || signature_.action_of(step).outcomes > 1);
  }
  /// The first step with the arguments of `step`, whatever its outcome, that is Taken or else Cut as `sought` says.
  std::optional<StepId> first_outcome(StepId step, Outcome sought);
  bool can_undo() const { return !earlier_.empty(); }
  bool can_redo() const { return !later_.empty(); }
  std::span<const Word> state() const { return state_; }
  /// What the last step returned, if it was Taken.
  const Word* result() const { return next_.result(0); }
  /// Whether the last request changed the state.
  bool changed() const { return changed_; }
  /// Why a request was a Fault.
  Fault fault_of(Request request) const { return system_.step_fault(source_of(request.step), request.step); }

 private:
  const Word* source_of(StepId step) const {
    return signature_.starts.contains(number_of(step)) ? blank_.data() : state_.data();
  }
  Outcome restore(std::deque<Word>& from, std::deque<Word>& to);

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  bool any_choices_;
  bool any_slots_;
  bool keeps_history_ = true;
  bool changed_ = false;
  std::vector<Word> blank_;
  std::vector<Word> state_;
  std::deque<Word> earlier_;
  std::deque<Word> later_;
  Successors next_;
};

/// The run with the states that the model expects. It refers to `system`.
ShownTrace show_run(const System& system, const Requests& run);

}  // namespace vervet::testing
