// The real thing under test, as the tester sees it. It speaks in step numbers and packed states, so an object in this
// process needs no names, text or Values until something is wrong.
#pragma once

#include <boost/json/object.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "system/system.hpp"

namespace vervet {

namespace testing {
class InventedIds;
}

/// One thing that the system under test is asked to do.
struct Request {
  enum class Kind : uint8_t { Start, Step, Reopen, Undo, Redo, Close, Observe };

  Kind kind = Kind::Step;
  /// The step of a Start or a Step. Its `observed` arguments and its outcome are a guess, which is not passed on.
  /// In a run, a spontaneous Step is waited for, and an Observe watches the program for a while.
  StepId step{};

  bool has_step() const { return kind == Kind::Start || kind == Kind::Step; }
  auto operator<=>(const Request&) const = default;
};
using Requests = std::vector<Request>;

/// The first step is a start.
Requests requests_for(std::span<const StepId> steps);

/// "reset", "step", "reopen", "undo", "redo", "close" or "observe".
std::string_view to_string(Request::Kind kind);

/// What went wrong in a test. A failure is shrunk only to others with the same cause.
struct Mismatch {
  enum class Cause : uint8_t { Difference, Error, Crash, Hang, BadReply, Model };
  /// A variable, or "returns", as the model has it and as the system under test has it.
  struct Row {
    std::string name;
    std::string expected;
    std::string actual;
    bool differs = true;
  };

  Cause cause = Cause::Difference;
  std::string message;
  std::vector<Row> rows;
  /// Both sides again in the form of replies. They may be left empty.
  boost::json::object expected;
  boost::json::object actual;
};

/// Any function of a SystemUnderTest or a Connection may throw this to fail the test.
struct TestFailure : std::exception {
  explicit TestFailure(Mismatch what) : mismatch(std::move(what)) {}
  TestFailure(Mismatch::Cause cause, std::string message) : mismatch{cause, std::move(message)} {}
  const char* what() const noexcept override { return mismatch.message.c_str(); }

  Mismatch mismatch;
};

struct Reply {
  /// The step of the request, with the `observed` arguments that the system under test chose.
  StepId step{};
  /// Whether it turned the action down, if it said. Saying false to a forbidden action fails the test.
  std::optional<bool> refused;
  /// Why the `observed` arguments are missing or outside their types, if they are. Valid until the next request.
  std::string_view bad_choice;
};

/// What the model says that the system under test is like now.
struct Expectation {
  const Word* state = nullptr;
  /// What `step` returned. It is null unless the request was an enabled action with a result.
  const Word* result = nullptr;
  StepId step{};
  /// The state that an enabled `step` left, where the reply may give ids to members.
  const Word* source = nullptr;
};

/// The requests, beside Start and Step, that may be sent.
struct Capabilities {
  bool reopen = false;
  bool undo = false;
  bool close = false;
  /// Forbidden actions, which it then says that it refuses.
  bool refusals = false;
};

/// The channel to a system under test that runs outside this process. The defaults suit one that runs inside it.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// How many requests may be sent before the first of them is answered.
  virtual size_t window() const { return 1; }
  /// Every request is sent once, and they are then performed in the same order. `state` is the model's, before it.
  virtual void send(Request /*request*/, const Word* /*state*/) {}
  /// Sends `elapse` with another time than the model's. It is performed as a request for that step.
  virtual void send_wait(int64_t /*time*/) {}
  /// Drops the requests that were sent and not performed. The next one is a Start, in a new process if `restart`.
  virtual void abandon(bool /*restart*/) {}
  /// Fails if anything arrives unasked within this time. It would otherwise be taken for the next reply.
  virtual void expect_silence(double /*seconds*/) {}
  /// While a failure is shrunk, a hang or a silence may be decided sooner than usual.
  virtual void set_impatient(bool /*impatient*/) {}
  /// How many seconds a reply or a spontaneous step may take.
  virtual double patience() const { return 0; }
  /// From now on, a wait throws Stopped once this flag is set.
  virtual void stop_waiting_at(const std::atomic<bool>& /*flag*/) {}
  /// Tries simpler values for the `as` types, and keeps each change after which `still_fails`.
  virtual void shrink_values(const std::function<bool()>& /*still_fails*/) {}
  /// Why something that the test should have checked could not be checked.
  virtual std::optional<std::string> unchecked() const { return std::nullopt; }
  /// The end of what the process wrote to standard error.
  virtual std::string log() { return {}; }

  /// The most seconds that a spontaneous step has been waited for before it came.
  double longest_delay = 0;
  /// Adds time to the clocks of a state, and returns whether one of them was at 0. It is set only where a step of time
  /// is to be sent in two parts.
  std::function<bool(Word* state, int64_t time)> advance_clocks;
  /// Whether some wait has ended too soon for a real clock.
  bool has_fake_clock = false;
};

class SystemUnderTest {
 public:
  SystemUnderTest() = default;
  SystemUnderTest(const SystemUnderTest&) = delete;
  SystemUnderTest& operator=(const SystemUnderTest&) = delete;
  virtual ~SystemUnderTest() = default;

  /// Carries the request out. It may be an action that the model does not enable.
  virtual Reply perform(Request request) = 0;
  /// Throws TestFailure unless the last request left what is expected. It may be called again with other states.
  virtual void compare(const Expectation& expected) = 0;
  /// Whether `compare` would find no difference.
  virtual bool agrees(const Expectation& expected);
  /// Whether the last reply names the members that the step's `observed` slots stand for in this state.
  virtual bool chose_members(const Word* /*state*/, StepId /*step*/) { return true; }
  /// The answer may change with each Start.
  virtual Capabilities capabilities() const { return {}; }
  virtual std::vector<std::string> variables_never_compared() const { return {}; }
  /// A text that two states share only if a reply would show the same of both. There is none if that is not known.
  virtual std::optional<std::string> visible_part(const Word* /*state*/) { return std::nullopt; }
  /// This is null unless the model has opaque types. `compare` binds the ids that are new.
  virtual testing::InventedIds* invented_ids() { return nullptr; }
  virtual Connection& connection() { return in_process_; }

 private:
  Connection in_process_;
};

}  // namespace vervet
