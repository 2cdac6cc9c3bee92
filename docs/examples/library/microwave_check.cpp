// The controller that ships is itself the state, so there is no model to keep in step with it.
#include <doctest/doctest.h>

#include <vervet/vervet.hpp>

#include "../microwave.hpp"

namespace {

using Mode = Microwave::Mode;

vervet::Machine<Microwave> buttons(bool borrow_bug) {
  vervet::Machine<Microwave> oven{Microwave(borrow_bug)};
  oven.show("mode", &Microwave::mode);
  oven.show("door_open", &Microwave::door_open);
  oven.show("display", &Microwave::display);

  oven.action("press", vervet::range(0, 9)).does(&Microwave::press);
  oven.action("start").does(&Microwave::start);
  oven.action("stop").does(&Microwave::stop);
  oven.action("open_door").does(&Microwave::open_door);
  oven.action("close_door").does(&Microwave::close_door);
  const auto is_cooking = [](const Microwave& it) { return it.mode() == Mode::Cooking; };
  const auto tick = oven.action("tick").when(is_cooking).does(&Microwave::tick);

  const auto cooking = oven.predicate("cooking", is_cooking);
  const auto door_open = oven.predicate("door_open", &Microwave::door_open);
  const auto clear = oven.predicate("clear", [](const Microwave& it) { return it.seconds_left() == 0; });
  oven.invariant("door_is_shut", implies(cooking, !door_open));
  oven.step("tick_takes_one_second", tick, [](const Microwave& before, const Microwave& after) {
    return after.seconds_left() == before.seconds_left() - 1;
  });
  oven.fair(tick);
  oven.ltl("cooking_ends", leads_to(cooking, !cooking));
  oven.ctl("can_be_cleared", AG(EF(clear)));
  return oven;
}

/// An oven, and someone beside it with a stopwatch.
struct Watched {
  Microwave oven;
  int due = 0;  // the seconds that were typed, less those that have passed
};

/// Every entry from 00:00 to 99:99, for every second until it is done.
vervet::Machine<Watched> countdown(bool borrow_bug) {
  vervet::Machine<Watched> watch;
  watch.show("display", [](const Watched& it) { return it.oven.display(); });
  watch.show("due", &Watched::due);

  watch.start(vervet::range(0, 99), vervet::range(0, 99), [=](int minutes, int seconds) {
    Watched it{Microwave(borrow_bug), (minutes * 60) + seconds};
    for (const int digit : {minutes / 10, minutes % 10, seconds / 10, seconds % 10}) it.oven.press(digit);
    it.oven.start();
    return it;
  });
  watch.action("second").does([](Watched& it) {
    it.oven.tick();
    if (it.due > 0) --it.due;
  });

  watch.final("done", [](const Watched& it) { return it.due == 0; });
  watch.invariant("shows_the_rest", [](const Watched& it) { return it.oven.seconds_left() == it.due; });
  watch.invariant("cooks_until_zero",
                  [](const Watched& it) { return (it.oven.mode() == Mode::Cooking) == (it.due > 0); });
  return watch;
}

}  // namespace

TEST_CASE("the controller is right, whatever is pressed") {
  const auto report = vervet::check(buttons(false));
  CHECK(report);
  CHECK(report.states == 49'997);
}

TEST_CASE("the borrow fault is six steps from the start") {
  const auto report = vervet::check(buttons(true));
  const std::vector<std::string> shortest{"press(1)", "press(0)", "press(0)", "press(0)", "start", "tick"};
  CHECK(report.trace("tick_takes_one_second").steps == shortest);
}

TEST_CASE("the countdown is right for every entry and second") { CHECK(vervet::check(countdown(false))); }

TEST_CASE("the countdown with the borrow fault" * doctest::should_fail()) {
  CHECK(vervet::check(countdown(true), {.only = {"shows_the_rest"}}));
}
