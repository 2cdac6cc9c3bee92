// Plants a fault on one transition of a random machine, and holds what each driver reports against a plain search.
#include "testing/strategies.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support.hpp"
#include "testing/value_shrinker.hpp"

namespace vervet {
namespace {

constexpr int states = 30;
constexpr int choices = 3;

/// For each state and choice, the next state, or -1.
using Table = std::vector<std::array<int, choices>>;
using Transition = std::pair<int, int>;

std::string model_of(const Table& table) {
  std::string rows;
  for (const auto& row : table) rows += fmt::format("[{}, {}, {}],", row[0], row[1], row[2]);
  return fmt::format(R"(
    const NEXT: array[{0}] of array[3] of -1..{0} = [{1}]
    var at: 0..{0}
    action go(way: 0..2) when NEXT[at][way] >= 0 {{ at = NEXT[at][way] }})",
                     states, rows);
}

Table random_table(test_support::Dice& dice) {
  Table table(states);
  for (auto& row : table) {
    for (int& next : row) next = dice.one_in(3) ? -1 : dice.below(states);
  }
  table[0][0] = 1;
  return table;
}

std::map<int, size_t> depths_in(const Table& table) {
  std::map<int, size_t> depths{{0, 0}};
  std::vector<int> queue{0};
  for (size_t head = 0; head < queue.size(); ++head) {
    for (const int next : table[static_cast<size_t>(queue[head])]) {
      if (next >= 0 && depths.emplace(next, depths[queue[head]] + 1).second) queue.push_back(next);
    }
  }
  return depths;
}

class TableUnderTest final : public SystemUnderTest, Connection {
 public:
  TableUnderTest(const Table& table, std::set<Transition> faults, size_t window)
      : table_(table), faults_(std::move(faults)), window_(window) {}

  Reply perform(Request request) override {
    if (request.kind == Request::Kind::Start) {
      at_ = 0;
      length_ = 0;
      return {request.step};
    }
    longest_run = std::max(longest_run, ++length_);
    const uint32_t way = number_of(request.step) - 1;
    const int next = table_[static_cast<size_t>(at_)][way];
    if (next < 0) return {request.step, true};
    taken.emplace(at_, way);
    at_ = faults_.contains({at_, way}) ? (next + 1) % states : next;
    return {request.step};
  }
  void compare(const Expectation& expected) override {
    if (shown(static_cast<int>(*expected.state)) != shown(at_)) throw TestFailure({.message = "elsewhere"});
  }
  Connection& connection() override { return *this; }
  size_t window() const override { return window_; }

  /// What the test can see of a state.
  std::function<int(int)> shown = std::identity();
  std::set<Transition> taken;
  uint64_t longest_run = 0;

 private:
  const Table& table_;
  std::set<Transition> faults_;
  size_t window_;
  int at_ = 0;
  uint64_t length_ = 0;
};

TestResult drive_with(int driver, const System& system, SystemUnderTest& sut, uint64_t seed) {
  Budget budget;
  if (driver == 0) return test_with_cover(system, sut, {.cover = testgen::Cover::Transitions}, {}, budget);
  return test_with_monkey(system, sut, {driver == 1 ? Monkey::Smart : Monkey::VaguelySmart, seed, 20'000}, budget);
}

TEST_CASE("each driver counts what it covered, and shrinks to the nearest fault") {
  for (uint64_t seed = 0; seed < 25; ++seed) {
    test_support::Dice dice(seed);
    const Table table = random_table(dice);
    const auto system = test_support::compile_text(model_of(table));
    const std::map<int, size_t> depths = depths_in(table);
    std::vector<Transition> transitions;
    for (const auto& [state, depth] : depths) {
      for (int way = 0; way < choices; ++way) {
        if (table[static_cast<size_t>(state)][static_cast<size_t>(way)] >= 0) transitions.emplace_back(state, way);
      }
    }
    const Transition one = dice.pick(transitions);
    const Transition other = dice.pick(transitions);
    for (int driver = 0; driver < 3; ++driver) {
      CAPTURE(seed);
      CAPTURE(driver);
      TableUnderTest right(table, {}, 1);
      const TestResult passed = drive_with(driver, *system, right, seed);
      CHECK(passed.result() == Result::Holds);
      CHECK(passed.transitions == right.taken.size());
      if (driver < 2) CHECK(passed.transitions == transitions.size());
      if (!right.taken.contains(one)) continue;

      std::set<uint64_t> steps_to_failure;
      for (const size_t window : {1U, 7U, 1024U}) {
        TableUnderTest wrong(table, {one, other}, window);
        const TestResult failed = drive_with(driver, *system, wrong, seed);
        REQUIRE(failed.failure);
        CHECK(!failed.failure->flaky);
        CHECK(failed.failure->run.size() == std::min(depths.at(one.first), depths.at(other.first)) + 2);
        steps_to_failure.insert(failed.steps);
      }
      CHECK(steps_to_failure.size() == 1);
    }
  }
}

TEST_CASE("a test is vacuous exactly if what it sees is the same in every reachable state") {
  std::set<Result> results;
  for (uint64_t seed = 0; seed < 25; ++seed) {
    CAPTURE(seed);
    test_support::Dice dice(seed);
    const Table table = random_table(dice);
    const int lit = 1 + dice.below(states - 1);
    TableUnderTest sut(table, {}, 1);
    sut.shown = [lit](int state) { return state == lit ? 1 : 0; };
    const auto system = test_support::compile_text(model_of(table));
    Budget budget;
    const std::vector<Requests> runs{{{Request::Kind::Start}}};
    const Result result = test_with_runs(*system, sut, runs, {}, budget).result();
    CHECK(result == (depths_in(table).contains(lit) ? Result::Holds : Result::Vacuous));
    results.insert(result);
  }
  CHECK(results.size() == 2);
}

TEST_CASE("whatever the number of steps, one run has an eighth of them") {
  // The first way changes nothing, and the second leads to a dead end.
  Table table(states, {-1, -1, -1});
  table[0] = {0, 1, -1};
  const auto system =
      test_support::compile_text("var at: 0..1\naction stay when at == 0 { }\naction leave when at == 0 { at = 1 }");
  for (const Monkey monkey : {Monkey::Dumb, Monkey::VaguelySmart, Monkey::Smart}) {
    for (uint64_t steps = 400; steps < 30'000; steps += steps / 2) {
      CAPTURE(steps);
      TableUnderTest sut(table, {}, 1);
      Budget budget;
      CHECK(test_with_monkey(*system, sut, {monkey, steps, steps}, budget).result() == Result::Holds);
      CHECK(sut.longest_run >= steps / 8);
    }
  }
}

TEST_CASE("a generated number shrinks to the one nearest to zero that fails") {
  test_support::Dice dice(1);
  for (int round = 0; round < 200; ++round) {
    const int64_t sign = dice.one_in(2) ? 1 : -1;
    const int64_t least = 1 + dice.below(1000);
    int64_t kept = sign * (least + dice.below(1000));
    testing::shrink_values({.low = -2000, .high = 2000}, {Value::integer(kept)}, [&](const std::vector<Value>& values) {
      const bool fails = sign * values[0].number >= least;
      if (fails) kept = values[0].number;
      return fails;
    });
    CHECK(kept == sign * least);
  }
}

}  // namespace
}  // namespace vervet
