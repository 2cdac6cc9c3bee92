// The model's side of a test: where a run is, and what undo and redo must bring back.
#pragma once

#include <deque>

#include "testing/system_under_test.hpp"

namespace vervet::testing {

enum class Outcome : uint8_t { Taken, Disabled, Fault };

/// Whether the subject chooses any of the action's arguments.
bool has_observed(const ActionInfo& action);
/// The step with its `observed` arguments at their first values, so equal for steps that are asked for alike.
StepId request_of(const ModelSignature& signature, StepId step);

class Tracker {
 public:
  explicit Tracker(const System& system, const std::atomic<bool>* stop = nullptr);

  /// A request that is not Taken changes nothing. An undo or redo is Disabled where the protocol does not send one.
  Outcome apply(Request request);
  /// What the step would be, without taking it.
  Outcome probe(StepId step);
  /// A step that is asked for as this one is, and is enabled here: itself if it can be.
  std::optional<StepId> enabled_like(StepId step);
  /// Appends those of `steps` that are enabled here, in order, also those that are errors.
  void list_enabled(Range steps, std::vector<StepId>& enabled);
  /// A subject that cannot undo needs no history.
  void keep_history(bool keep) { keeps_history_ = keep; }
  void forget_history();

  bool is_observed(StepId step) const { return any_observed_ && has_observed(signature_.action_of(step)); }
  bool can_undo() const { return !earlier_.empty(); }
  bool can_redo() const { return !later_.empty(); }
  std::span<const Word> state() const { return state_; }
  /// Of the last request, if that was a Taken step.
  const Word* result() const { return next_.result(0); }
  bool changed() const { return changed_; }
  /// Why a request was a Fault.
  Fault fault_of(Request request) const { return system_.step_fault(source_of(request.step), request.step); }

 private:
  const Word* source_of(StepId step) const {
    return signature_.starts.contains(number_of(step)) ? blank_.data() : state_.data();
  }
  Outcome travel(std::deque<Word>& from, std::deque<Word>& to);

  const System& system_;
  const ModelSignature& signature_;
  bool any_observed_;
  bool keeps_history_ = true;
  bool changed_ = false;
  std::vector<Word> blank_;
  std::vector<Word> state_;
  std::deque<Word> earlier_;
  std::deque<Word> later_;
  Successors next_;
};

}  // namespace vervet::testing
