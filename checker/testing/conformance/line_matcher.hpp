// Takes a set of states through one line of a log.
#pragma once

#include "testing/conformance/hidden_steps.hpp"
#include "testing/conformance/log_line.hpp"
#include "testing/process/json_matching.hpp"
#include "testing/state_set.hpp"

namespace vervet::testing {

/// States side by side: those that fit a line, and then those that hidden steps lead to, each part in ascending order.
struct LogStates {
  std::vector<Word> words;
  /// How many of the words are those of the first part.
  size_t root_words = 0;
  /// Whether the run may also have gone where the model cannot follow, so that no later line can be called wrong.
  bool is_open = false;
};

class LineMatcher {
 public:
  /// Why a line leaves no state. Only the first way that was tried is explained.
  struct Objection {
    enum class Kind : uint8_t { Argument, Disabled, Enabled, Returns, Variable, Error };
    Kind kind = Kind::Disabled;
    size_t action = 0;
    /// The parameter or the variable, or the message of an error.
    std::string text;
    Value expected;
  };
  struct Match {
    /// It is closed under the hidden steps.
    LogStates next;
    bool is_too_large = false;
    /// This is there at least if no state is left.
    std::optional<Objection> objection;
    /// The state after the line, if only one fits, and the state before it with the step, if only one way does.
    std::vector<Word> only_state;
    std::vector<Word> only_transition;
  };

  /// `match` throws Stopped once `stop` is set.
  LineMatcher(const codegen::CompiledModel& system, const LogNames& names, HiddenSteps hidden,
              const std::atomic<bool>& stop);

  /// Throws InputError, without a place, for a name that the model lacks. The result is valid until the next call.
  const Match& match(const LogStates& from, const LogLine& line);

 private:
  void take_action(const LogStates& from, const LogLine& line, size_t action);
  void take_step(const Word* state, const LogLine& line, StepId first);
  void refuse(const Word* state, const LogLine& line, std::span<const StepId> lists, size_t action);
  void wait(const LogStates& from, const LogLine& line);
  /// Keeps the state if it has what the line says of it.
  void arrive(const Word* state, const LogLine& line, const Word* source = nullptr, StepId step = no_step);
  void object(Objection objection);

  const codegen::CompiledModel& system_;
  const ModelSignature& signature_;
  const LogNames& names_;
  const std::atomic<bool>& stop_;
  HiddenSteps hidden_;
  StateSet reached_;
  Successors next_;
  process::ArgumentIndex arguments_{nullptr};
  std::map<const ir::Function*, std::unique_ptr<Projection>> projections_;
  Match match_;
  /// The arguments that a line gives, their ranks, and the first step of each argument list that has them.
  std::vector<const boost::json::value*> given_;
  std::vector<uint32_t> ranks_;
  std::vector<StepId> lists_;
  uint64_t ways_ = 0;
};

}  // namespace vervet::testing
