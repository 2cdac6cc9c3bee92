// The real thing under test, as the driver sees it. It speaks in step numbers and packed states, so a subject in this
// process needs no names, text or Values until something is wrong.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "system/system.hpp"

namespace vervet {

/// One request to the subject.
struct Request {
  enum class Kind : uint8_t {
    Start,  // begin afresh
    Step,
    Reopen,
    Undo,
    Redo,
    Close,  // the test is over; only for a subject that `can_close`
  };

  Kind kind = Kind::Step;
  /// Of a Start or a Step. Its `observed` arguments are only a guess, which the subject must not be told.
  StepId step{};

  bool has_step() const { return kind <= Kind::Step; }
  auto operator<=>(const Request&) const = default;
};
using Requests = std::vector<Request>;

/// "reset", "step", "reopen", "undo", "redo" or "close".
std::string_view to_string(Request::Kind kind);

/// The action's step with an argument of each of these ranks.
StepId step_with(const ActionInfo& action, std::span<const uint32_t> ranks);

/// What is wrong with the subject. A failure is shrunk only to others with the same cause.
struct Mismatch {
  enum class Cause : uint8_t { Difference, Error, Crash, Hang, BadReply };
  /// A variable, or "returns", as the model has it and as the subject has it.
  struct Row {
    std::string name;
    std::string expected;
    std::string actual;
    bool differs = true;
  };

  Cause cause = Cause::Difference;
  std::string message;
  std::vector<Row> rows;
  /// The same as JSON objects, where the subject has them.
  std::string expected_json;
  std::string actual_json;
};

/// How a subject turns from the passing path: any of its functions may throw this.
struct TestFailure : std::exception {
  explicit TestFailure(Mismatch what) : mismatch(std::move(what)) {}
  const char* what() const noexcept override { return mismatch.message.c_str(); }

  Mismatch mismatch;
};

struct Reply {
  /// The step of the request, with the `observed` arguments that the subject chose.
  StepId step{};
  /// Whether it turned the action down, if it said. Saying false to a forbidden action fails the test.
  std::optional<bool> refused;
  /// What is wrong with those arguments, if it gave none or ones outside their types. Valid until the next request.
  std::string_view bad_choice;
};

/// What the model says that the subject is like now.
struct Expectation {
  const Word* state = nullptr;
  /// What `step` returned. Null unless the request was an enabled action with a result.
  const Word* result = nullptr;
  StepId step{};
};

struct Capabilities {
  bool reopen = false;
  bool undo = false;
};

class SystemUnderTest {
 public:
  SystemUnderTest() = default;
  SystemUnderTest(const SystemUnderTest&) = delete;
  SystemUnderTest& operator=(const SystemUnderTest&) = delete;
  virtual ~SystemUnderTest() = default;

  /// Makes the request. It may be an action that the model does not enable.
  virtual Reply perform(Request request) = 0;
  /// Throws TestFailure unless the last request left what is expected. The dumb monkey never calls it.
  virtual void compare(const Expectation& expected) = 0;
  /// Asked after each Start.
  virtual Capabilities capabilities() const { return {}; }
  /// Whether any call of `compare` had something to compare. If none had, the test is vacuous.
  virtual bool compared_anything() const { return true; }
  virtual std::vector<std::string> variables_never_compared() const { return {}; }

  // The rest matters only to a subject outside this process.

  /// How many requests it would like to have been told of, and not yet have performed.
  virtual size_t lookahead() const { return 1; }
  /// Tells of a request that is to come. Every request is announced once, and they are performed in the same order.
  virtual void announce(Request /*request*/) {}
  /// Drops the requests that were announced and not performed. The next is a Start, which finds nothing left from
  /// earlier requests if `afresh`.
  virtual void abandon(bool /*afresh*/) {}
  /// Ends a run by waiting so long for anything that it says unasked, which would otherwise pass for the next reply.
  virtual void expect_silence(double /*seconds*/) {}
  /// Whether the end of the test is a request, which can fail.
  virtual bool can_close() const { return false; }
  /// While a failure is shrunk, a hang or a silence may be called early.
  virtual void set_impatient(bool /*impatient*/) {}
  /// Tries simpler values for the `as` types, and keeps each change after which `still_fails`.
  virtual void simplify_data(const std::function<bool()>& /*still_fails*/) {}
  /// The end of what it wrote to standard error.
  virtual std::string log() { return {}; }
};

}  // namespace vervet
