// A run of a model. The only way to make one is to take its steps, so every trace that is shown is real.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "system/system.hpp"

namespace vervet {

/// The positions of a run that are shown. Consecutive steps of `elapse` are shown as one, at the position of the last,
/// unless the run's loop starts between them.
std::vector<size_t> shown_positions(std::span<const StepId> steps, StepId elapse, std::optional<size_t> loop = {});

class Trace {
 public:
  /// Takes `steps`, of which the first is a start. The last may be an error. Throws std::logic_error if they are no
  /// run, and Stopped once `stop` is set.
  static Trace replay(const TransitionSystem& system, std::span<const StepId> steps,
                      const std::atomic<bool>* stop = nullptr);

  /// Marks the run as going on for ever from the state at `position`. Throws std::logic_error if it ends elsewhere.
  void close_loop(size_t position);

  /// Says that the search which found it may have missed a shorter run.
  void doubt_shortest() { is_shortest_in_doubt_ = true; }
  bool is_shortest_in_doubt() const { return is_shortest_in_doubt_; }

  /// Steps after the start. Position 0 is the start, and position `length()` the last step.
  size_t length() const { return steps_.size() - 1; }
  std::span<const StepId> steps() const { return steps_; }
  StepId step(size_t position) const { return steps_[position]; }
  bool has_state(size_t position) const { return position < length() || !fault_; }
  const Word* state(size_t position) const { return states_.data() + (position * words_); }
  const Word* result(size_t position) const { return results_.data() + (position * result_words_); }
  /// The error, if the last step is one.
  const std::optional<Fault>& fault() const { return fault_; }
  std::optional<size_t> loop() const { return loop_; }
  std::vector<size_t> shown_positions() const { return vervet::shown_positions(steps_, elapse_, loop_); }
  size_t shown_length() const { return elapse_ == no_step ? length() : shown_positions().size() - 1; }

 private:
  Trace() = default;

  StepId elapse_ = no_step;
  size_t words_ = 0;
  size_t result_words_ = 0;
  std::vector<StepId> steps_;
  std::vector<Word> states_;
  std::vector<Word> results_;
  std::optional<Fault> fault_;
  std::optional<size_t> loop_;
  bool is_shortest_in_doubt_ = false;
};

}  // namespace vervet
