#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <vervet/vervet.hpp>

struct Oven {
  bool door_open = false;
  bool cooking = false;
};

TEST_CASE("the oven never cooks with its door open" * doctest::should_fail()) {
  vervet::Machine<Oven> oven;
  oven.action("start").when([](const Oven& o) { return !o.door_open; }).does([](Oven& o) { o.cooking = true; });
  oven.action("stop").does([](Oven& o) { o.cooking = false; });
  oven.action("open").does([](Oven& o) { o.door_open = true; });  // forgets to stop
  oven.action("close").does([](Oven& o) { o.door_open = false; });
  oven.invariant("safe", [](const Oven& o) { return !(o.cooking && o.door_open); });
  CHECK(vervet::check(oven));
}
