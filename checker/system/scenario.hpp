// The code of a model's scenarios, as engines see it. The code runs up to the next step that it asks for, and an engine
// takes that step. A *position* is a state of the model, followed by the words that say how far the code has come.
#pragma once

#include "system/system.hpp"

namespace vervet {

/// Why the code of a scenario has stopped.
struct ScenarioRequest {
  enum class Kind : uint8_t { Step, FalseAssertion, End };

  Kind kind = Kind::End;
  Location where;
  /// The step as a trace would show it, or what to say of the assertion.
  std::string text;
  /// The positions in the signature of the actions that may be taken: one, or all those of a process.
  Range actions;
  /// Nothing stands for any value.
  std::vector<std::optional<Value>> arguments;
  /// How often the step is taken in a row. Only waiting takes it more or less than once.
  uint64_t repeats = 1;
};

class Scenarios {
 public:
  Scenarios() = default;
  Scenarios(const Scenarios&) = delete;
  Scenarios& operator=(const Scenarios&) = delete;
  virtual ~Scenarios() = default;

  /// The model without its assumptions. It has the same states and steps.
  virtual const System& system() const = 0;
  virtual const std::vector<PropertyHeading>& headings() const = 0;
  /// The length of a position. At the beginning, all of it after the state is zero.
  virtual size_t words() const = 0;

  /// Runs the code up to its next request. `result` is that of the step that it last asked for, if there is one.
  virtual std::optional<Fault> resume(size_t scenario, Word* position, const Word* result,
                                      const std::atomic<bool>& stop) const = 0;
  virtual ScenarioRequest request(size_t scenario, const Word* position) const = 0;
  /// The values that made an assertion false.
  virtual std::vector<std::string> explain(size_t scenario, const Word* position) const = 0;
};

}  // namespace vervet
