// The controller against models/microwave.vet, from doctest.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "../../microwave.hpp"

#include <doctest/doctest.h>

#include <vervet/models.hpp>

namespace {

auto oven(bool borrow_bug) {
  vervet::Fixture fixture(vervet::Model(MODELS "/microwave.vet"), [=] { return Microwave(borrow_bug); });
  fixture.on("press", &Microwave::press).on("start", &Microwave::start).on("stop", &Microwave::stop);
  fixture.on("open_door", &Microwave::open_door).on("close_door", &Microwave::close_door).on("tick", &Microwave::tick);
  fixture.compare("mode", &Microwave::mode).compare("door_open", &Microwave::door_open);
  fixture.compare("display", &Microwave::display);
  return fixture;
}

}  // namespace

TEST_CASE("the controller follows the model file") {
  CHECK(vervet::test(oven(false), {.cover = vervet::Cover::Transitions, .view = "mode, door_open"}));
  CHECK(vervet::test(oven(false), {.monkey = vervet::Monkey::VaguelySmart, .steps = 5000}));
}

TEST_CASE("a monkey finds the borrow fault" * doctest::should_fail()) {
  CHECK(vervet::test(oven(true), {.monkey = vervet::Monkey::Smart, .seed = 7}));
}
