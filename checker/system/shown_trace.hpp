// A trace in names and values, made a step at a time, so that a long one can be streamed.
#pragma once

#include "system/trace.hpp"

namespace vervet {

struct ShownStep {
  /// For position 0, the name of the start. Empty where there is an `op`.
  std::string action;
  Location where;
  NamedValues arguments;
  /// What each `choose` chose, and the number of each branch that an `either` took.
  NamedValues choices;
  /// A record of the variables after the step, unless it is an error.
  std::optional<Value> state;
  std::optional<Value> result;
  std::optional<Fault> fault;
  /// In a test: "undo", "redo" or "reopen".
  std::string op;
  /// In a test: the model does not enable the action.
  bool refused = false;

  /// "press(5)".
  std::string label() const;
  void for_each_value(const std::function<void(Value&)>& visit);
};

struct ShownTrace {
  /// Steps after the start.
  size_t length = 0;
  std::function<ShownStep(size_t position)> step;
  std::optional<size_t> loop;
  bool is_shortest_in_doubt = false;
};

/// The action and its arguments alone, as they are in the state before the step.
ShownStep show_step(const TransitionSystem& system, const Word* state, StepId step);
/// It refers to both arguments.
ShownTrace show_trace(const System& system, const Trace& trace);
/// Keeps only these positions, which come from `shown_positions`. Each `elapse` takes on the time of those left out.
ShownTrace fold_waiting(ShownTrace trace, std::vector<size_t> positions);
/// The trace as reports show it, with its waiting folded.
ShownTrace show_folded(const System& system, const Trace& trace);

}  // namespace vervet
