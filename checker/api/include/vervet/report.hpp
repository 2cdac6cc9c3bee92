// What every run of the library gives back. A report converts to bool and prints itself, which is all that a test
// framework needs to show the trace of a failed assertion.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

namespace vervet::api {

enum class Result : uint8_t { Holds, Vacuous, Incomplete, Violated };
std::ostream& operator<<(std::ostream& out, Result result);

struct [[nodiscard]] Report {
  Result result = Result::Incomplete;
  /// The report as the command line prints it.
  std::string text;
  std::string json;

  /// Whether everything asked for was checked completely, and holds.
  explicit operator bool() const { return result == Result::Holds; }
  /// The exit code that the command line would have, for a `main` to return.
  int exit_code() const;
};
std::ostream& operator<<(std::ostream& out, const Report& report);

struct TestReport : Report {
  uint64_t seed = 0;
  uint64_t steps = 0;
  /// The steps of the shrunk run that fails, such as "press(1)", without its start.
  std::vector<std::string> failing_run;
  /// Whether the failure did not happen again when it was replayed.
  bool flaky = false;
  std::vector<std::string> never_ran;
};

/// A run of a machine.
template <class State>
struct Run {
  /// The steps after the start, such as "press(1)".
  std::vector<std::string> steps;
  /// The start, then the state after each step. A last step that is an error has none.
  std::vector<State> states;
};

/// Thrown for a declaration or an option that makes no sense. The message begins with the place, where there is one.
struct Misuse : std::invalid_argument {
  explicit Misuse(const std::string& message) : std::invalid_argument(message) {}
  Misuse(const std::source_location& where, const std::string& message);
};

/// A name, and the line that declared it.
struct Name {
  Name(const char* name, std::source_location place = std::source_location::current()) : text(name), where(place) {}
  Name(std::string name, std::source_location place = std::source_location::current())
      : text(std::move(name)), where(place) {}

  std::string text;
  std::source_location where;
};

namespace detail {
/// A sink receives runs a step at a time. The state is null after an error.
using RunSink = std::function<void(size_t run, size_t position, std::string step, const void* state)>;

template <class State>
RunSink sink_into(std::vector<Run<State>>& runs) {
  return [&runs](size_t run, size_t position, std::string step, const void* state) {
    if (runs.size() <= run) runs.resize(run + 1);
    if (position > 0) runs[run].steps.push_back(std::move(step));
    if constexpr (std::is_copy_constructible_v<State>) {
      if (state != nullptr) runs[run].states.push_back(*static_cast<const State*>(state));
    }
  };
}

[[noreturn]] void fail(std::string_view message, const std::source_location& where);
}  // namespace detail

/// An assertion for code that the library calls. Unlike a test framework's, it fails with a trace, and can be shrunk.
inline void expect(bool condition, std::string_view message = "an expectation failed",
                   const std::source_location& where = std::source_location::current()) {
  if (!condition) detail::fail(message, where);
}

}  // namespace vervet::api
