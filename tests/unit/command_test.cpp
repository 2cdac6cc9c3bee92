#include "cli/command.hpp"

#include <doctest/doctest.h>

#include <sstream>
#include <stdexcept>

#include "system/json.hpp"

using namespace vervet;

TEST_CASE("an internal error has an exit code of its own") {
  const auto code_after = [](const auto& error) { return cli::report_failures([&]() -> int { throw error; }); };
  CHECK(code_after(InputError("a test of bad input")) == 2);
  CHECK(code_after(Stopped()) == 3);
  CHECK(code_after(std::bad_alloc()) == 3);
  CHECK(code_after(std::logic_error("a test of a bug")) == 70);
}

TEST_CASE("a long trace that is stopped says how many steps it leaves out") {
  const ShownTrace trace{.length = 5000, .step = [](size_t) { return ShownStep{.action = "tick"}; }};
  for (const bool is_stopped : {false, true}) {
    const std::atomic<bool> stop = is_stopped;
    std::ostringstream out;
    JsonWriter writer(out, &stop);
    write_json(writer, trace);
    CHECK(out.view().ends_with(is_stopped ? R"({"omitted_steps":4000}]})" : R"({"action":"tick","args":{}}]})"));
  }
}
