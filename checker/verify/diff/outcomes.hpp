// The steps of an action that chooses, or that names members, have other numbers in each state and each model. Two
// versions of it agree if each outcome of either has a partner in the other, with the same arguments and effect.
#pragma once

#include "verify/diff/alignment.hpp"

namespace vervet {

/// What one enabled step does.
struct StepOutcome {
  enum class Kind : uint8_t { Taken, Failed, Cut };

  Kind kind = Kind::Taken;
  StepId step{};
  /// Equal for steps whose arguments mean the same.
  std::string arguments;
  std::vector<Word> state;
  std::vector<Word> result;
  uint32_t assumption = 0;
};

/// Finds partners for the steps of one mapping, which are those of one model, among the steps of the other.
class OutcomeMatcher {
 public:
  struct Match {
    StepOutcome own;
    /// One that agrees. Failing that, any with the same arguments, or none.
    const StepOutcome* partner = nullptr;
    bool agrees = false;
    /// Whether another partner agrees too, and differs in what the models do not share.
    bool is_guess = false;
  };

  OutcomeMatcher(const TransitionSystem& old_system, const TransitionSystem& new_system, const Alignment& alignment,
                 const StepMapping& mapping, const std::atomic<bool>* stop);

  /// A match for each enabled one of these steps of the pair. The partners are valid until the next call.
  std::vector<Match> match(const Word* old_state, const Word* new_state, Range steps);
  bool is_of_old() const { return mapping_.old_first != no_step; }

 private:
  std::vector<StepOutcome> outcomes(bool in_old, const Word* state, Range steps);
  bool agree(const StepOutcome& in_old, const StepOutcome& in_new) const;

  const TransitionSystem& old_;
  const TransitionSystem& new_;
  const Alignment& alignment_;
  const StepMapping& mapping_;
  const ActionPair& actions_;
  Successors old_found_;
  Successors new_found_;
  std::vector<StepOutcome> partners_;
};

}  // namespace vervet
