// The monkey with no model, and its generators.
#include <doctest/doctest.h>

#include <cstdlib>
#include <map>
#include <set>
#include <vervet/vervet.hpp>

namespace {

using vervet::Result;
using Strings = std::vector<std::string>;
using Numbers = std::vector<int>;

template <class T>
auto commands_on() {
  return vervet::Commands([] { return T(); }, [](const T& it) { return it; });
}

/// `spoil` may damage the vector after a push.
vervet::Commands<Numbers, Numbers> stack(const std::function<void(Numbers&)>& spoil) {
  auto commands = commands_on<Numbers>();
  const auto pop = [](Numbers& it) { it.pop_back(); };
  commands.command("push", vervet::number(-1000, 1000))
      .expects([](Numbers& it, int item) { it.push_back(item); })
      .does([=](Numbers& it, int item) { it.push_back(item), spoil(it); });
  commands.command("pop").when([](const Numbers& it) { return !it.empty(); }).expects(pop).does(pop);
  return commands;
}

bool mentions(const vervet::Report& report, std::string_view part) {
  return report.text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("right commands pass, unless one that is not excused never ran") {
  auto commands = stack([](Numbers&) {});
  commands.command("never", vervet::number(0, 9))
      .when([](const Numbers&, int n) { return n > 9; })
      .does([](Numbers&, int) {});
  CHECK(vervet::test(commands, {.steps = 1000, .seed = 1}).result == Result::Incomplete);
  CHECK_THROWS_AS((void)vervet::test(commands, {.excuse = {"nevre"}}), vervet::Misuse);
  const auto report = vervet::test(commands, {.steps = 20'000, .seed = 1, .excuse = {"never"}});
  CHECK(report);
  CHECK(report.steps == 20'000);
  CHECK(report.never_ran == Strings{"never"});
}

TEST_CASE("the time may end a test only if no number of steps was asked for") {
  const auto commands = stack([](Numbers&) {});
  CHECK(vervet::test(commands, {.steps = UINT64_MAX, .seconds = 0.2, .seed = 1}).result == Result::Incomplete);
  CHECK(vervet::test(commands, {.seconds = 0.2, .seed = 1}).result == Result::Holds);
}

TEST_CASE("a test in which nothing can run is vacuous") {
  auto commands = commands_on<int>();
  CHECK(vervet::test(commands, {.seed = 1}).result == Result::Vacuous);
  commands.command("never").when([](int) { return false; }).does([](int&) {});
  CHECK(vervet::test(commands, {.seed = 1}).result == Result::Vacuous);
}

TEST_CASE("failures shrink in steps and in data") {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    const auto large = stack([](Numbers& it) { it.back() += it.size() > 1 && it.back() >= 337 ? 1 : 0; });
    CHECK(vervet::test(large, {.seed = seed}).failing_run == Strings{"push(0)", "push(337)"});
    const auto throwing = stack([](Numbers& it) { vervet::expect(it.back() > -5); });
    CHECK(vervet::test(throwing, {.seed = seed}).failing_run == Strings{"push(-5)"});

    using Table = std::map<int, std::string>;
    auto table = commands_on<Table>();
    table.command("put", vervet::number(1, 200), vervet::text("a-z", 1, 20))
        .expects([](Table& it, int key, const std::string& text) { it[key] = text; })
        .does([](Table& it, int key, const std::string& text) { it[key] = text; });
    table.command("has_q", vervet::number(1, 200))
        .expects([](Table& it, int key) { return it.contains(key) && it[key].find('q') != std::string::npos; })
        .does([](Table&, int) { return false; });
    CHECK(vervet::test(table, {.seed = seed}).failing_run == Strings{R"(put(1, "q"))", "has_q(1)"});
  }
}

TEST_CASE("an argument that depends on the state stays valid while the run shrinks") {
  auto commands = stack([](Numbers&) {});
  commands.command("get", [](const auto& it) { return vervet::number(0, it.size() - 1); })
      .when([](const Numbers& it) { return !it.empty(); })
      .expects([](Numbers& it, size_t index) { return it.at(index); })
      .does([](Numbers& it, size_t index) { return it.at(index % 3); });
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const auto report = vervet::test(commands, {.seed = seed});
    INFO(report);
    REQUIRE(report.failing_run.size() == 5);
    CHECK(report.failing_run.back() == "get(3)");
  }
}

TEST_CASE("a fault that needs a full container is found") {
  const auto report = vervet::test(stack([](Numbers& it) { it.resize(std::min<size_t>(it.size(), 99)); }), {.seed = 1});
  CHECK(report.failing_run == Strings(100, "push(0)"));
}

TEST_CASE("a fault that builds up is found, although another command would end the run") {
  struct Log {
    int lines = 0;
    bool is_open = true;
  };
  vervet::Commands commands([] { return Log(); }, [](const Log& log) { return log.is_open; });
  const auto is_open = [](bool open) { return open; };
  commands.command("write", vervet::number(0, 99)).when(is_open).does([](Log& log, int) {
    vervet::expect(++log.lines < 2000);
  });
  commands.command("close").when(is_open).expects([](bool& open) { open = false; }).does([](Log& log) {
    log.is_open = false;
  });
  CHECK(vervet::test(commands, {.seed = 1}).failing_run == Strings(2000, "write(0)"));
}

TEST_CASE("shrinking keeps each argument within its own generator") {
  auto commands = commands_on<int>();
  commands.command("add", vervet::number(0, 6), vervet::number(5, 6)).does([](int& it, int a, int b) {
    it += a == b ? 1 : 0;
  });
  CHECK(vervet::test(commands, {.seed = 1}).failing_run == Strings{"add(5, 5)"});
}

TEST_CASE("a command with no expectation must change nothing, and invariants hold from the start") {
  auto commands = commands_on<int>();
  commands.command("look").does([](int& it) { return it++; });
  CHECK(vervet::test(commands, {.seed = 1}).failing_run == Strings{"look"});
  commands.invariant("positive", [](int it) { return it > 0; });
  const auto report = vervet::test(commands, {.seed = 1});
  CHECK(report.failing_run.empty());
  CHECK(mentions(report, "the invariant 'positive' is false"));
}

TEST_CASE("a failure that does not repeat is flaky, and still fails") {
  int pushes = 0;
  const auto report = vervet::test(stack([&](Numbers& it) { it.back() += ++pushes == 7 ? 1 : 0; }), {.seed = 1});
  CHECK(report.result == Result::Violated);
  CHECK(report.flaky);
}

TEST_CASE("a generator or a factory that throws fails the test") {
  auto commands = commands_on<int>();
  commands.command("below", [](int it) { return vervet::number(1, it); }).does([](int&, int) {});
  CHECK(mentions(vervet::test(commands, {.seed = 1}), "this range of numbers is empty"));
  const vervet::Commands unmade([]() -> int { throw std::runtime_error("no device"); }, [](int it) { return it; });
  CHECK(mentions(vervet::test(unmade, {.seed = 1}), "no device"));
}

TEST_CASE("VERVET_SEED repeats a run") {
  const auto commands = stack([](Numbers& it) { it.back() += it.back() == 77 ? 1 : 0; });
  unsetenv("VERVET_SEED");
  const auto first = vervet::test(commands, {.steps = 1'000'000});
  CHECK(mentions(first, "VERVET_SEED=" + std::to_string(first.seed)));
  setenv("VERVET_SEED", std::to_string(first.seed).c_str(), 1);
  CHECK(vervet::test(commands, {.steps = 1'000'000}).steps == first.steps);
  setenv("VERVET_SEED", "12x", 1);
  CHECK_THROWS_AS((void)vervet::test(commands), vervet::Misuse);
  unsetenv("VERVET_SEED");
}

TEST_CASE("a seed gives the same values in every release, and the same run on every platform") {
  vervet::Dice dice(7);
  CHECK(vervet::number(0, 1'000'000)(dice) == 1'000'000);
  CHECK(vervet::text("a-z", 6, 6)(dice) == "bklonr");
  CHECK(vervet::unicode(3, 3)(dice) == "\U000260CB\U0002981A\U000005D3");
  CHECK(vervet::test(stack([](Numbers& it) { it.back() += it.back() == 77 ? 1 : 0; }), {.seed = 7}).steps == 790);
}

TEST_CASE("generators keep to their ranges, and reach both ends") {
  vervet::Dice dice(1);
  const auto draws = [&](const auto& generator) {
    std::set<decltype(generator(dice))> seen;
    for (int i = 0; i < 500; ++i) seen.insert(generator(dice));
    return std::vector(seen.begin(), seen.end());
  };
  CHECK(draws(vervet::number(-2, 1)) == Numbers{-2, -1, 0, 1});
  const auto huge = draws(vervet::number(5U, UINT64_MAX));
  CHECK(huge.front() == 5);
  CHECK(huge.back() == UINT64_MAX);
  CHECK(draws(vervet::text("é-ê", 0, 1)) == Strings{"", "é", "ê"});
  CHECK(draws(vervet::one_of({"x", "y"})) == Strings{"x", "y"});
  CHECK(vervet::number(INT64_MIN, INT64_MAX).simpler(INT64_MIN).front() == 0);
  CHECK_THROWS_AS(vervet::text("z-a", 0, 1), vervet::Misuse);
  CHECK_THROWS_AS(vervet::text("", 0, 1), vervet::Misuse);
  CHECK_THROWS_AS(vervet::number(-1, size_t{1}), vervet::Misuse);
}
