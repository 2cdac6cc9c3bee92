// A key that forgets a member, or a hidden global, fails the audit. A key that leaves out a cache passes it.
#include <doctest/doctest.h>

#include <boost/describe.hpp>
#include <unordered_set>
#include <utility>
#include <vervet/vervet.hpp>

namespace {

using vervet::Result;

/// Its key forgets `hidden`.
struct Forgetful {
  int known = 0;
  int hidden = 0;
  friend int vervet_key(const Forgetful& it) { return it.known; }
};

/// The tests share one type of effect and one of guard, so that few kernels are compiled.
template <class State>
struct Actions : vervet::Machine<State> {
  using Effect = std::function<int(State&)>;
  using Guard = std::function<bool(const State&)>;
  auto add(const char* name, Effect effect, Guard guard = [](const State&) { return true; }) {
    return this->action(name).when(std::move(guard)).does(std::move(effect));
  }
};

/// `known` goes round a ring. `bump` raises the hidden count, and `reset` clears it.
struct Ring : Actions<Forgetful> {
  explicit Ring(int size = 3) {
    add("reset", [](Forgetful& it) { return it.hidden = 0; });
    add("turn", [=](Forgetful& it) { return it.known = (it.known + 1) % size; });
  }
  vervet::Action<int> bump = add("bump", [](Forgetful& it) { return 0 * ++it.hidden; });
};

class Cached {
 public:
  void add() {
    sum_ = (sum_ + 1) % 4;
    ++edits_;
  }
  friend int vervet_key(const Cached& it) { return it.sum_; }

 private:
  int sum_ = 0;
  int edits_ = 0;
  BOOST_DESCRIBE_CLASS(Cached, (), (), (), (sum_, edits_))
};

void check_fails(const vervet::Report& report, std::string_view part) {
  INFO(report);
  CHECK(report.result == Result::Violated);
  CHECK(report.text.find(part) != std::string::npos);
}

}  // namespace

TEST_CASE("a forgotten member is found, whatever it affects and however long that takes to show") {
  for (const int limit : {1, 3, 40, 1000}) {
    CAPTURE(limit);
    const auto is_low = [=](const Forgetful& it) { return it.hidden < limit; };
    Ring ring;
    std::string difference;
    SUBCASE("an invariant") {
      ring.invariant("low", is_low);
      difference = "low is true in the first, and is false in the second";
    }
    SUBCASE("a step property") {
      ring.step("stays_low", ring.bump, [=](const Forgetful&, const Forgetful& after) { return is_low(after); });
      difference = "stays_low";
    }
    SUBCASE("a guard") {
      ring.add("look", [](Forgetful&) { return 0; }, is_low);
      difference = "look succeeds in the first, and is not enabled in the second";
    }
    SUBCASE("a successor") {
      ring.add("break", [=](Forgetful& it) { return 0 * (it.known = is_low(it) ? 0 : 7); });
      difference = "break leads to state = 0 in the first, and leads to state = 7 in the second";
    }
    SUBCASE("a result") {
      ring.add("read", is_low);
      difference = "read returns 1 in the first, and returns 0 in the second";
    }
    SUBCASE("an error") {
      ring.add("trip", [=](Forgetful& it) { return is_low(it) ? 0 : throw 0; });
      difference = "trip succeeds in the first, and throws in the second";
    }
    SUBCASE("a shown value") {
      ring.show("low", is_low);
      difference = "the second: low = false";
    }
    check_fails(vervet::check(ring), difference);
  }
}

TEST_CASE("the report has the two runs, on any number of threads, and decides nothing else") {
  Ring ring;
  ring.invariant("low", [](const Forgetful& it) { return it.known < 2 || it.hidden < 1; });
  for (const unsigned threads : {1U, 3U}) {
    const auto report = vervet::check(ring, {.threads = threads});
    check_fails(report, "the first:  state = 2, after start, turn 2 times\n");
    check_fails(report, "the second: state = 2, after start, turn 2 times, bump\n");
    CHECK(report["errors"].result == Result::Violated);
    CHECK(report["deadlock"].result == Result::Incomplete);
  }
  check_fails(vervet::check(ring, {.only = {"deadlock"}}), "vervet_key");
}

TEST_CASE("every merge of a small search is audited, and a sample of a large one") {
  Actions<Forgetful> deep;
  deep.add("turn", [](Forgetful& it) { return it.known = (it.known + 1) % 9000; });
  deep.add("spoil", [](Forgetful& it) { return it.hidden = 1; }, [](const Forgetful& it) { return it.known == 8990; });
  deep.invariant("clean", [](const Forgetful& it) { return it.hidden == 0; });
  check_fails(vervet::check(deep), "turn 8,990 times, spoil");
  CHECK(vervet::check(deep, {.audit = false}));

  Ring large(20'000);
  large.invariant("low", [](const Forgetful& it) { return it.hidden < 5; });
  check_fails(vervet::check(large), "low is true in the first");
}

TEST_CASE("a forgotten member is found behind one sequence in ten thousand") {
  vervet::Machine<Forgetful> lock;
  lock.action("press", vervet::range(0, 9)).does([](Forgetful& it, int digit) {
    it.hidden = ((it.hidden * 10) + digit) % 10'000;
    it.known = it.hidden == 7392 ? 1 : 0;
  });
  check_fails(vervet::check(lock), "after start, press(7), press(3), press(9)");
}

TEST_CASE("code that depends on the order of a hash table is found") {
  Actions<std::unordered_set<int>> machine;
  machine.add("put_one", [](auto& set) { return *set.insert(1).first; });
  machine.add("put_two", [](auto& set) { return *set.insert(2).first; });
  machine.add("clear", [](auto& set) { return 0 * static_cast<int>(std::exchange(set, {}).size()); });
  CHECK(vervet::check(machine));
  machine.add("pick", [](auto& set) { return set.empty() ? 0 : *set.begin(); });
  check_fails(vervet::check(machine), "pick returns");
}

TEST_CASE("two starts that count as one are audited") {
  Ring ring;
  ring.start(vervet::range(0, 1), [](int index) { return Forgetful{0, -index}; });
  ring.invariant("positive", [](const Forgetful& it) { return it.hidden >= 0; });
  check_fails(vervet::check(ring), "after start(1)");
}

TEST_CASE("walks and covers are audited") {
  Ring ring;
  const vervet::View view(ring, [](const Forgetful& it) { return it.hidden > 2; });
  CHECK(vervet::walk(ring));
  const auto suite = vervet::walk(ring, {.view = view});
  check_fails(suite, "they differ under the view");
  CHECK(suite.walks().empty());
  ring.add("unlock", [](Forgetful&) { return 0; }, [](const Forgetful& it) { return it.hidden > 0; });
  check_fails(vervet::walk(ring, {.cover = vervet::Cover::Actions}), "unlock is not enabled in the first");

  Actions<Forgetful> machine;
  vervet::Fixture fixture(machine, [] { return 0; });
  fixture.on(machine.add("count", [](Forgetful& it) { return it.hidden++; }), [](int& count) { return count++; });
  check_fails(vervet::test(fixture), "count returns 0 in the first, and returns 1 in the second");
}

TEST_CASE("a hidden global is found") {
  int global = 0;
  Actions<int> machine;
  machine.add("turn", [](int& n) { return n = (n + 1) % 3; });
  SUBCASE("that is set once and for good") {
    machine.add("fire", [&](int& n) { return global == 1 ? n = 2 : 0; });
    machine.add("arm", [&](int&) { return global = 1; });
  }
  SUBCASE("that another action resets") {
    machine.add("reset", [&](int&) { return global = 0; });
    machine.add("fire", [&](int& n) { return global > 4 ? n = 7 : 0; });
    machine.add("count", [&](int&) { return 0 * ++global; });
  }
  SUBCASE("that makes new states for ever") {
    machine.add("number", [&](int& n) { return n = ++global; });
  }
  SUBCASE("that counts far") {
    machine.add("count", [&](int& n) { return ++global > 1500 ? n = 7 : 0; });
  }
  SUBCASE("that misleads the search once, so that its trace cannot be rebuilt") {
    machine.add("far", [&](int& n) { return n = n == 9000 && global++ == 0 ? -1 : (n + 1) % 9001; });
    machine.invariant("positive", [](int n) { return n >= 0; });
  }
  SUBCASE("in a predicate") {
    machine.invariant("early", [&](int) { return ++global != 20; });
  }
  SUBCASE("in a start") {
    machine.start(vervet::range(0, 0), [&](int) { return global++ % 3; });
  }
  check_fails(vervet::check(machine), "such as a global");
}

TEST_CASE("a key may leave out what changes no behaviour") {
  vervet::Machine<Cached> described;
  described.action("add").does(&Cached::add);
  CHECK(vervet::check(described));
  Ring ring;
  ring.show("known", &Forgetful::known);
  CHECK(vervet::check(ring));
}

TEST_CASE("the audit calls nothing beyond a limit or the first violation") {
  int farthest = 0;
  Actions<int> machine;
  machine.add("up", [&](int& n) { return 0 * (farthest = std::max(farthest, ++n)); });
  machine.invariant("small", [](int n) { return n < 5; });
  CHECK(vervet::check(machine, {.limits = {.max_depth = 2}}).result == Result::Incomplete);
  CHECK(farthest == 3);
  CHECK(vervet::check(machine, {.fail_fast = true}).trace("small").steps.size() == 5);
  CHECK(farthest == 6);
}
