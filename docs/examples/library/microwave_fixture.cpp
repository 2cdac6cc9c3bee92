// The controller against a model that is written apart from it: covering walks, and monkeys.
#include <doctest/doctest.h>

#include <vervet/vervet.hpp>

#include "../microwave.hpp"

namespace {

using Mode = Microwave::Mode;

/// The door is left out.
struct Timer {
  bool cooking = false;
  int typed = 0;  // as the display reads: 130 is 1:30

  int seconds() const { return (typed / 100 * 60) + (typed % 100); }
};

vervet::TestReport test_controller(bool borrow_bug, const vervet::TestOptions& options) {
  vervet::Machine<Timer> timer;
  const auto press = timer.action("press", vervet::range(0, 9))
                         .when([](const Timer& t) { return !t.cooking; })
                         .does([](Timer& t, int digit) { t.typed = ((t.typed * 10) + digit) % 10'000; });
  const auto start =
      timer.action("start").when([](const Timer& t) { return !t.cooking && t.typed > 0; }).does([](Timer& t) {
        t.cooking = true;
      });
  const auto tick = timer.action("tick").when(&Timer::cooking).does([](Timer& t) {
    t.typed -= t.typed % 100 == 0 ? 41 : 1;
    t.cooking = t.typed > 0;
  });
  const auto clear = timer.action("clear").does([](Timer& t) { t = {}; });

  vervet::Fixture fixture(timer, [=] { return Microwave(borrow_bug); });
  fixture.on(press, &Microwave::press).on(start, &Microwave::start).on(tick, &Microwave::tick);
  fixture.on(clear, [](Microwave& oven) { return oven.stop() && oven.stop(); });
  fixture.compare("cooking", [](const Microwave& oven) { return oven.mode() == Mode::Cooking; }, &Timer::cooking);
  fixture.compare("typed", &Microwave::seconds_left, &Timer::seconds);
  return vervet::test(fixture, options);
}

}  // namespace

TEST_CASE("the controller follows the model") {
  CHECK(test_controller(false, {.cover = vervet::Cover::States}));
  CHECK(test_controller(false, {.monkey = vervet::Monkey::VaguelySmart}));
}

TEST_CASE("walks find the borrow fault, and shrink it") {
  const auto report = test_controller(true, {});
  INFO(report);
  CHECK(report.failing_run ==
        std::vector<std::string>{"press(1)", "press(0)", "press(0)", "press(0)", "start", "tick"});
}
