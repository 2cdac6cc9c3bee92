// The library's table of interned states on several threads, for the thread sanitizer to watch.
#include <doctest/doctest.h>

#include <string>
#include <vervet/vervet.hpp>

TEST_CASE("interned states and results") {
  vervet::Machine<std::string> machine;
  const auto add = machine.action("add", "abcd").does([](std::string& text, char letter) {
    text = text.size() < 7 ? text + letter : "";
    return std::string(1, letter);
  });
  machine.invariant("not_the_last", [](const std::string& text) { return text != "ddddddd"; });
  machine.step("returns_it", add, [](const std::string&, const std::string&, char letter, const std::string& result) {
    return result[0] == letter;
  });
  const auto report = vervet::check(machine, {.threads = 4, .limits = {.timeout_seconds = 1000}});
  CHECK(report.states == 21'845);
  CHECK(report.trace("not_the_last").steps.size() == 7);
  CHECK(report["returns_it"].result == vervet::Result::Holds);
}
