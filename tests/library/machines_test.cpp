// Machines that are declared in C++ get the verdicts, counts and walks of their .vet twins.
#include <doctest/doctest.h>

#include <sstream>
#include <thread>

#include "commit.hpp"

namespace {

using vervet::Result;
using Strings = std::vector<std::string>;

enum class Phase { Idle, Waiting, Busy };
struct Lock {
  std::array<Phase, 3> phase{};
  std::optional<size_t> owner;
};

/// models/lock.vet.
struct LockMachine : vervet::Machine<Lock> {
  using Move = vervet::Action<void, size_t>;

  vervet::Domain<size_t> processes = vervet::range(0, size_t{2}).named("p");
  Move ask = action("ask", processes)
                 .when([](const Lock& it, size_t p) { return it.phase[p] == Phase::Idle; })
                 .does([](Lock& it, size_t p) { it.phase[p] = Phase::Waiting; });
  Move enter = action("enter", processes)
                   .when([](const Lock& it, size_t p) { return it.phase[p] == Phase::Waiting && !it.owner; })
                   .does([](Lock& it, size_t p) { it.phase[p] = Phase::Busy, it.owner = p; });
  Move leave = action("leave", processes)
                   .when([](const Lock& it, size_t p) { return it.phase[p] == Phase::Busy; })
                   .does([](Lock& it, size_t p) { it.phase[p] = Phase::Idle, it.owner.reset(); });

  vervet::Condition is(Phase phase, size_t process) const {
    return predicate("is", vervet::values({phase}), processes,
                     [](const Lock& it, Phase wanted, size_t p) { return it.phase[p] == wanted; })(phase, process);
  }
  vervet::CheckReport<Lock> check_served() {
    ltl("served", processes, [this](size_t p) { return leads_to(is(Phase::Waiting, p), is(Phase::Busy, p)); });
    return vervet::check(*this);
  }
};

vervet::Machine<int> counter(int limit) {
  vervet::Machine<int> machine;
  machine.action("up").when([=](int n) { return n < limit; }).does([](int& n) { ++n; });
  return machine;
}

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

#define CHECK_MISUSE(expression, part) CHECK_THROWS_WITH_AS((void)(expression), doctest::Contains(part), vervet::Misuse)

}  // namespace

TEST_CASE("two-phase commit has the counts of its twin") {
  const auto three = vervet::check(two_phase_commit<3>());
  CHECK(three);
  CHECK(three.states == 288);
  CHECK(three.transitions == 1145);
  for (const vervet::CheckOptions& options :
       {vervet::CheckOptions{.threads = 3}, {.search = vervet::Search::DepthFirst}}) {
    const auto five = vervet::check(two_phase_commit<5>(), options);
    CHECK(five);
    CHECK(five.states == 8832);
    CHECK(five.transitions == 58145);
  }
}

TEST_CASE("weak fairness starves a process, and strong fairness does not") {
  LockMachine lock;
  lock.fair_each(lock.leave);
  SUBCASE("weak") {
    lock.fair_each(lock.enter);
    const auto report = lock.check_served();
    CHECK(report["served"].result == Result::Violated);
    CHECK(report["served"].loop.has_value());
  }
  SUBCASE("strong, but for all processes as one") {
    lock.strong_fair(lock.enter);
    CHECK(lock.check_served()["served"].result == Result::Violated);
  }
  SUBCASE("strong, but not for the last") {
    for (const size_t p : {0U, 1U}) lock.strong_fair(lock.enter(p));
    CHECK(mentions(lock.check_served().text, "served(2)"));
  }
  SUBCASE("strong") {
    lock.strong_fair_each(lock.enter);
    const auto report = lock.check_served();
    CHECK(report);
    CHECK(report.states == 20);
    CHECK(report.transitions == 48);
  }
}

TEST_CASE("each operator means what it does in a model") {
  LockMachine lock;
  lock.fair(vervet::any_action());
  const auto idle = lock.is(Phase::Idle, 0);
  const auto waiting = lock.is(Phase::Waiting, 0);
  const auto busy = lock.is(Phase::Busy, 0);
  const std::vector<std::pair<vervet::Condition, bool>> ltl{
      {always(implies(taken(lock.enter(0)), next(busy))), true},
      {always(implies(taken(lock.enter), next(busy))), false},
      {always(implies(busy, until(busy, idle))), true},
      {unless(idle, waiting), true},
      {until(idle, waiting), false},
      {always(eventually(taken(lock.leave(0) || lock.leave(1) || lock.leave(2)))), true},
      {always(eventually(taken(lock.leave(0) || lock.leave(2)))), false},
      {always(enabled(lock.ask(0)) || !idle), true},
      {always(enabled(lock.enter(0)) || !waiting), false}};
  const std::vector<std::pair<vervet::Condition, bool>> ctl{
      {AG(EF(busy)), true}, {AF(busy), false},         {EG(idle), true},           {EX(waiting), true},
      {AX(waiting), false}, {EU(idle, waiting), true}, {AU(idle, waiting), false}, {AG(idle) && EG(idle), false}};
  for (const auto& entry : ltl) lock.ltl("ltl" + std::to_string(&entry - ltl.data()), entry.first);
  for (const auto& entry : ctl) lock.ctl("ctl" + std::to_string(&entry - ctl.data()), entry.first);
  const auto report = vervet::check(lock);
  INFO(report);
  for (size_t i = 0; i < ltl.size() + ctl.size(); ++i) {
    const bool holds = i < ltl.size() ? ltl[i].second : ctl[i - ltl.size()].second;
    CHECK_MESSAGE(report.properties[i + 2].result == (holds ? Result::Holds : Result::Violated),
                  report.properties[i + 2].name);
  }
}

TEST_CASE("a trigger that never happens is vacuous, and fails the assertion") {
  LockMachine lock;
  const auto both = lock.is(Phase::Busy, 0) && lock.is(Phase::Busy, 1);
  const auto never = lock.action("never").when([](const Lock&) { return false; }).does([](Lock&) {});
  lock.invariant("invariant", implies(both, both));
  lock.ltl("ltl", leads_to(both, !both));
  lock.ctl("forgot_AG", implies(lock.is(Phase::Busy, 0), EF(both)));
  lock.step("step", never, [](const Lock&, const Lock&) { return false; });
  const auto report = vervet::check(lock);
  for (const char* name : {"invariant", "ltl", "forgot_AG", "step"}) CHECK(report[name].result == Result::Vacuous);
  CHECK_FALSE(report);
  CHECK(report.exit_code() == 4);
  CHECK(mentions(report.text, "never enabled: never"));

  vervet::Machine<int> unstarted;
  unstarted.start(vervet::range(0, 3), [](int) { return std::optional<int>(); });
  CHECK(vervet::check(unstarted).result == Result::Vacuous);
}

TEST_CASE("every trigger counts, and expect_vacuous accepts one that never happens") {
  LockMachine lock;
  const auto busy = lock.is(Phase::Busy, 0);
  const auto idle = lock.is(Phase::Idle, 0);
  const auto dead = implies(busy && lock.is(Phase::Busy, 1), idle);
  lock.invariant("joined", implies(busy, !idle) && dead);
  lock.ltl("behind_always", always(implies(busy, dead)));
  lock.ltl("forgot_always", idle);
  lock.initially("meant", idle);
  CHECK(vervet::check(lock).result == Result::Vacuous);
  for (const char* name : {"joined", "behind_always", "forgot_always"}) lock.expect_vacuous(name);
  CHECK(vervet::check(lock));
  lock.initially("wrong", busy);
  CHECK(vervet::check(lock)["wrong"].result == Result::Violated);
  CHECK_MISUSE(lock.expect_vacuous("absent"), "no property");
}

TEST_CASE("an action that is never enabled fails a check and a walk, unless that is expected") {
  LockMachine lock;
  const auto never = lock.action("never").when([](const Lock&) { return false; }).does([](Lock&) {});
  CHECK(vervet::check(lock).result == Result::Vacuous);
  CHECK(mentions(vervet::check(lock).text, "expect_disabled"));
  for (const vervet::Cover cover : {vervet::Cover::Actions, vervet::Cover::Transitions}) {
    CHECK(vervet::walk(lock, {.cover = cover}).result == Result::Incomplete);
    const auto excused = vervet::walk(lock, {.cover = cover, .excuse = {"never"}});
    CHECK(excused);
    CHECK(mentions(excused.text, "conditions:"));
  }
  CHECK_MISUSE(vervet::walk(lock, {.excuse = {"nevr"}}), "did you mean 'never'");
  lock.expect_disabled(never);
  CHECK(vervet::check(lock));
  CHECK(vervet::walk(lock, {.cover = vervet::Cover::Actions}));
  lock.expect_disabled(lock.enter(1));
  CHECK(vervet::check(lock).trace("disabled").steps == Strings{"ask(1)"});
}

TEST_CASE("properties have arguments, witnesses and explanations") {
  LockMachine lock;
  lock.reachable("busy", lock.processes, [](const Lock& it, size_t p) { return it.owner == p; });
  lock.invariant("modest", lock.processes, [](const Lock& it, size_t p) { return p < 2 || it.owner != p; });
  lock.invariant("alone", implies(lock.is(Phase::Busy, 0), lock.is(Phase::Idle, 1)));
  const auto report = vervet::check(lock);
  CHECK(report["busy"].result == Result::Holds);
  CHECK(report.trace("modest").steps == Strings{"ask(2)", "enter(2)"});
  CHECK(report.trace("modest").states.back().owner == 2U);
  CHECK(mentions(report.text, "modest(2) is false"));
  CHECK(mentions(report.text, "is(Busy, 0) is true, and is(Idle, 1) is false"));
  CHECK(mentions(report.json, R"("args":{"p":2})"));
}

TEST_CASE("a step property sees arguments and results") {
  using Queue = std::vector<int>;
  vervet::Machine<Queue> queue;
  const auto put = queue.action("put", vervet::range(1, 2), vervet::range(10, 12))
                       .when([](const Queue& it) { return it.size() < 2; })
                       .does([](Queue& it, int a, int b) { return it.emplace_back(a * b); });
  const auto take = queue.action("take").when([](const Queue& it) { return !it.empty(); }).does([](Queue& it) {
    const int last = it.back();
    it.pop_back();
    return std::to_string(last);
  });
  queue.step("put_goes_last", put, [](const Queue&, const Queue& after, int a, int b, int result) {
    return after.back() == a * b && result == a * b;
  });
  queue.step("first_out", take, [](const Queue& before, const Queue&, const std::string& result) {
    return result == std::to_string(before.front());
  });
  queue.step("grows", put(1, 10) || put(2, 12),
             [](const Queue& before, const Queue& after) { return after.size() > before.size(); });
  queue.step("changes", [](const Queue& before, const Queue& after) { return before != after; });
  const auto report = vervet::check(queue);
  for (const char* name : {"put_goes_last", "grows", "changes"}) CHECK(report[name].result == Result::Holds);
  CHECK(report.trace("first_out").steps.size() == 3);
  CHECK(mentions(report.text, "returns \""));
}

TEST_CASE("an exception is an error with a trace, and leaves the rest undecided") {
  auto machine = counter(5);
  machine.invariant("small", [](int n) { return n < 9; });
  size_t steps = 3;
  std::string message = "threw std::out_of_range: too far";
  const auto throw_at_two = [](int n) { return n == 2 ? throw std::out_of_range("too far") : true; };
  SUBCASE("in an effect") {
    machine.action("bad").does([=](int& n) { throw_at_two(n); });
  }
  SUBCASE("in a guard") {
    machine.action("bad").when(throw_at_two).does([](int&) {});
  }
  SUBCASE("of any type") {
    machine.action("bad").does([](int& n) { return n == 2 ? throw 7 : 0; });
    message = "no std::exception";
  }
  SUBCASE("from expect") {
    machine.action("bad").does([](int& n) { vervet::expect(n != 2, "not two"); });
    message = "machines_test.cpp:" + std::to_string(__LINE__ - 1) + ": not two";
  }
  SUBCASE("in a property") {
    machine.invariant("bad", throw_at_two);
    steps = 2;
  }
  SUBCASE("in a start") {
    machine.start(vervet::range(0, 2), [=](int n) { return throw_at_two(n) ? n : 0; });
    steps = 0;
  }
  const auto report = vervet::check(machine, {.deadlock = false});
  INFO(report);
  CHECK(report["errors"].result == Result::Violated);
  CHECK(report.trace("errors").steps.size() == steps);
  CHECK(mentions(report.text, message));
  CHECK(report[steps == 2 ? "bad" : "small"].result == Result::Incomplete);
}

TEST_CASE("a dead end is a deadlock unless it is final, and a limit is never a pass") {
  auto machine = counter(3);
  machine.action("look").does([](const int& n) { return n; });
  CHECK(vervet::check(machine).trace("deadlock").states == std::vector{0, 1, 2, 3});
  machine.final("done", [](int n) { return n == 3; });
  CHECK(vervet::check(machine));
  CHECK(vervet::check(machine, {.limits = {.max_states = 2}}).result == Result::Incomplete);
  CHECK(vervet::check(machine, {.limits = {.max_depth = 1}}).result == Result::Incomplete);
  CHECK(vervet::check(counter(INT32_MAX), {.limits = {.timeout_seconds = 0.05}}).result == Result::Incomplete);
}

TEST_CASE("a timeout is noticed within a batch of states") {
  int slow_calls = 0;
  const auto slowly = [&](int) {
    ++slow_calls;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return true;
  };
  vervet::Machine<int> machine;
  machine.start(vervet::range(0, 499), [](int n) { return n; });
  SUBCASE("in a predicate") { machine.invariant("slow", slowly); }
  SUBCASE("in an action") {
    machine.action("slow").when(slowly).does([](int&) {});
  }
  CHECK(vervet::check(machine, {.deadlock = false, .limits = {.timeout_seconds = 0.05}, .audit = false}).result ==
        Result::Incomplete);
  CHECK(slow_calls < 500);
}

TEST_CASE("user code runs on the caller's thread alone, unless it says otherwise") {
  auto machine = two_phase_commit<5>();
  machine.invariant(
      "here", [caller = std::this_thread::get_id()](const Commit<5>&) { return std::this_thread::get_id() == caller; });
  CHECK(vervet::check(machine, {.limits = {.timeout_seconds = 100}}));
}

TEST_CASE("walks cost what those of the twins do") {
  const LockMachine lock;
  const auto suite = vervet::walk(lock, {.cover = vervet::Cover::Transitions});
  CHECK(suite);
  CHECK(suite.cost == 70);
  CHECK(suite.lower_bound == 70);
  CHECK(suite.covered == 48);
  const auto walks = suite.walks();
  REQUIRE(walks.size() == 1);
  CHECK(walks[0].steps.size() == 70);
  CHECK(walks[0].states.size() == 71);
  std::ostringstream json;
  suite.write(json, vervet::Format::Json);
  CHECK(mentions(json.str(), R"("action":"enter")"));

  CHECK(vervet::walk(two_phase_commit<3>(), {.cover = vervet::Cover::Transitions}).cost == 5144);
  CHECK(vervet::walk(lock, {.view = {lock, &Lock::owner}}).goals == 4);
  CHECK(vervet::walk(counter(9), {.max_length = 3}).result == Result::Incomplete);
  CHECK(vervet::walk(counter(9), {.limits = {.max_states = 3}}).result == Result::Incomplete);

  auto broken = counter(3);
  broken.action("bad").does([](int& n) { vervet::expect(n < 3, "too many"); });
  CHECK(vervet::walk(broken).result == Result::Violated);
  CHECK(mentions(vervet::walk(broken).text, "too many"));
}

TEST_CASE("a declaration that makes no sense is refused, with its place") {
  LockMachine lock;
  const auto busy = lock.is(Phase::Busy, 0);
  CHECK_MISUSE(lock.invariant("x", always(busy)), "machines_test.cpp:");
  CHECK_MISUSE(lock.ctl("x", AG(taken(lock.ask))), "only for ltl");
  CHECK_MISUSE(lock.ltl("x", AG(busy)), "only for ctl");
  CHECK_MISUSE(lock.invariant("errors", busy), "another name");
  CHECK_MISUSE(lock.ask(3), "not in its domain");
  CHECK_MISUSE(lock.action("x", vervet::range(1, 0)), "is empty");
  CHECK_MISUSE(lock.action("x", vervet::range(0, 9999), vervet::range(0, 9999)), "past the limit");
  CHECK_MISUSE(vervet::range(0, INT64_MAX), "at most");
  CHECK_MISUSE(vervet::check(lock, {.only = {"erors"}}), "did you mean 'errors'");
  CHECK_MISUSE(vervet::check(lock, {.threads = 0}), "threads");
  CHECK_MISUSE(vervet::check(lock)["absent"], "no property");
  CHECK_MISUSE(vervet::walk(lock, {.cover = vervet::Cover::Actions, .view = {lock, &Lock::owner}}), "a view is for");

  auto other = counter(1);
  const char* message = "";
  SUBCASE("no effect") { (void)other.action("x"), message = "needs .does"; }
  SUBCASE("a name twice") {
    other.action("up").does([](int&) {}), message = "already an action";
  }
  SUBCASE("a foreign action") { other.fair(lock.ask), message = "another machine"; }
  SUBCASE("a foreign predicate") { other.invariant("x", busy), message = "another type of state"; }
  CHECK_MISUSE(vervet::check(other), message);
}
