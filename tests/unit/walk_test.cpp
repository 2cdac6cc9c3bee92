#include <doctest/doctest.h>

#include "support.hpp"
#include "testgen/planner.hpp"

using namespace vervet;
using namespace vervet::testgen;

TEST_CASE("shards together cover everything, and each covers its own goals") {
  const auto system = test_support::compile_file("models/jugs.vet");
  Budget budget;
  for (const Cover cover : {Cover::States, Cover::Transitions, Cover::Pairs}) {
    const Planner planner(*system, {.cover = cover}, budget);
    Coverage together(planner);
    const Suite whole = planner.plan(together);
    for (uint32_t index = 0; index < 4; ++index) {
      Coverage own(planner);
      const Suite part = planner.shard(whole, index, 4, own);
      CHECK(part.steps <= (whole.steps / 4) + 9);
      planner.replay(part, own);
      CHECK(std::ranges::count(own.open(), true) == 0);
      planner.replay(part, together);
    }
    CHECK(together.covered() == together.goals());
  }
}

TEST_CASE("a run that strays is led to the goals that are still open, within the length limit") {
  const auto system = test_support::compile_file("models/commit.vet");
  Budget budget;
  Planner planner(*system, {.cover = Cover::Transitions, .max_length = 12}, budget);
  Coverage coverage(planner);
  test_support::Dice dice(1);
  for (Walk steps; !(steps = planner.route(coverage)).empty();) {
    if (dice.one_in(3)) steps.pop_back();
    for (const StepId step : steps) REQUIRE(coverage.take(step));
    REQUIRE(coverage.length() <= 12);
    if (coverage.covered() == 600) {
      Coverage rest = coverage;
      const Suite suite = planner.plan(rest);
      planner.replay(suite, rest);
      CHECK(rest.covered() == rest.goals());
      CHECK(suite.cost < 5144);
    }
  }
  CHECK(coverage.covered() == 1145);
}

TEST_CASE("a route goes round a step that is avoided") {
  const auto system =
      test_support::compile_text("var x: 0..2\naction jump when x == 0 { x = 2 }\naction up when x < 2 { x += 1 }");
  Budget budget;
  Planner planner(*system, {.cover = Cover::States}, budget);
  Coverage coverage(planner);
  coverage.take(StepId{0});
  for (GoalId goal = 0; goal < coverage.goals(); ++goal) {
    if (planner.describe(goal) == "x = 1") coverage.give_up(goal);
  }
  CHECK(planner.route(coverage) == Walk{StepId{1}});
  planner.avoid(coverage.node(), StepId{1});
  CHECK(planner.route(coverage) == Walk{StepId{2}, StepId{2}});
}

TEST_CASE("walks that are no runs count for nothing") {
  const auto system = test_support::compile_text("var x: 0..1\naction up when x < 1 { x += 1 }");
  Budget budget;
  const Planner planner(*system, {.cover = Cover::States}, budget);
  Coverage coverage(planner);
  const Suite wrong{{{StepId{0}, StepId{1}, StepId{1}}}};
  CHECK_THROWS_AS(planner.replay(wrong, coverage), std::logic_error);
  CHECK(coverage.covered() == 0);
}
