// A scenario as code that can be resumed. It stops at each step that it asks for, and at an assertion that is false.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/signature.hpp"

namespace vervet::ir {

struct Function;
struct Model;
struct Variable;

struct Scenario {
  struct Stop {
    Span span;
    /// For a step, its name as it is written. For an assertion, what to say of it.
    std::string text;
    /// The model's actions that may be taken.
    Range actions;
    /// The fields of `progress` that hold the arguments, or nothing for any value, and that is given the result.
    std::vector<std::optional<size_t>> arguments;
    std::optional<size_t> result;
    /// Whether this is `elapse`, whose one argument says for how long.
    bool waits = false;
    /// Only an assertion has this.
    const Function* condition = nullptr;
  };

  PropertyHeading heading;
  /// A record that lies in the words after the model's state. Its first field is an enum, whose member after the first
  /// says which stop was reached. At the end it is `none`.
  const Variable* progress = nullptr;
  /// Runs to the next stop. It begins where `progress` is all zeros.
  const Function* code = nullptr;
  std::vector<Stop> stops;
};

/// Takes out the assumptions that bound the model, which scenarios ignore.
void drop_assumptions(Model& model);

}  // namespace vervet::ir
