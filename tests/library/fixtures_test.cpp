// Real objects against a machine, in this process.
#include <doctest/doctest.h>

#include <utility>
#include <vervet/vervet.hpp>

namespace {

using vervet::Monkey;
using vervet::Result;
using Strings = std::vector<std::string>;

enum class Fault { None, Result, Overfills, Refuses, Throws, Save, Undo, Redo };

/// Neither copied nor moved.
class Notes {
 public:
  Notes(Fault fault, std::string text) : fault_(fault), history_{std::move(text)} {}
  Notes(const Notes&) = delete;

  const std::string& text() const { return history_[now_]; }
  void type(char letter) {
    if (fault_ == Fault::Throws && text() == "ab") throw std::logic_error("tripped");
    if (text().size() == (fault_ == Fault::Overfills ? 4 : fault_ == Fault::Refuses ? 2 : 3))
      throw std::length_error("full");
    record(text() + letter);
  }
  char erase() {
    if (text().empty()) throw std::length_error("empty");
    const char last = fault_ == Fault::Result ? text().front() : text().back();
    record(text().substr(0, text().size() - 1));
    return last;
  }
  void undo() { now_ -= fault_ == Fault::Undo && now_ == 2 ? 2 : 1; }
  void redo() { now_ += fault_ == Fault::Redo ? 0 : 1; }
  void reopen() {
    history_ = {fault_ == Fault::Save && text() == "b" ? "" : text()};
    now_ = 0;
  }

 private:
  void record(std::string text) {
    history_.resize(++now_);
    history_.push_back(std::move(text));
  }

  Fault fault_;
  Strings history_;
  size_t now_ = 0;
};

struct Page {
  std::string text;
};

struct Bench {
  explicit Bench(Fault fault = Fault::None)
      : fixture(machine, [=](const Page& start) { return Notes(fault, start.text); }) {
    fixture.on(type, &Notes::type).on(erase, &Notes::erase).refuses_with<std::length_error>();
    fixture.reopen(&Notes::reopen).undo_redo(&Notes::undo, &Notes::redo);
  }
  vervet::TestReport test(const vervet::TestOptions& options) {
    return vervet::test(vervet::Fixture(fixture).compare("text", &Notes::text, &Page::text), options);
  }

  vervet::Machine<Page> machine;
  vervet::Action<void, char> type = machine.action("type", vervet::values({'a', 'b'}))
                                        .when([](const Page& page) { return page.text.size() < 3; })
                                        .does([](Page& page, char letter) { page.text += letter; });
  vervet::Action<char> erase =
      machine.action("erase").when([](const Page& page) { return !page.text.empty(); }).does([](Page& page) {
        const char last = page.text.back();
        page.text.pop_back();
        return last;
      });
  vervet::Fixture<Page, Notes> fixture;
};

vervet::TestOptions monkey(Monkey kind, uint64_t seed = 1) { return {.monkey = kind, .steps = 5000, .seed = seed}; }

}  // namespace

TEST_CASE("a right object passes every cover and monkey") {
  using vervet::Cover;
  Bench bench;
  bench.machine.start(Page{""});
  bench.machine.start(Page{"bb"});
  for (const Cover cover : {Cover::States, Cover::Transitions, Cover::Actions, Cover::Pairs})
    CHECK(bench.test({.cover = cover}));
  for (const Monkey kind : {Monkey::Dumb, Monkey::VaguelySmart, Monkey::Smart}) {
    const auto report = bench.test(monkey(kind));
    CHECK(report);
    CHECK(report.steps == 5000);
  }
}

TEST_CASE("each planted fault is found, and shrunk to its shortest run") {
  const std::string a = R"(type("a"))";
  const std::string b = R"(type("b"))";
  for (uint64_t seed = 0; seed < 5; ++seed) {
    CAPTURE(seed);
    CHECK(Bench(Fault::Save).test(monkey(Monkey::Smart, seed)).failing_run == Strings{b, "reopen"});
    const Strings undone = Bench(Fault::Undo).test(monkey(Monkey::Smart, seed)).failing_run;
    CHECK((undone == Strings{a, a, "undo"} || undone == Strings{a, "erase", "undo"}));
    CHECK(Bench(Fault::Redo).test(monkey(Monkey::Smart, seed)).failing_run == Strings{a, "undo", "redo"});
    CHECK(Bench(Fault::Overfills).test(monkey(Monkey::VaguelySmart, seed)).failing_run == Strings{a, a, a, a});
    CHECK(Bench(Fault::Throws).test(monkey(Monkey::Dumb, seed)).failing_run == Strings{a, b, a});
  }
  CHECK(Bench(Fault::Refuses).test({}).failing_run == Strings{a, a, a});
  const auto report = Bench(Fault::Result).test({});
  CHECK(report.failing_run.size() == 3);
  CHECK(report.text.find("≠ returns") != std::string::npos);
}

TEST_CASE("the dumb monkey compares nothing, and any other test that compares nothing is vacuous") {
  CHECK(Bench(Fault::Result).test(monkey(Monkey::Dumb)));
  vervet::Machine<bool> machine;
  const auto flip = machine.action("flip").does([](bool& on) { on = !on; });
  vervet::Fixture fixture(machine, [] { return 0; });
  CHECK_THROWS_WITH_AS((void)vervet::test(fixture), doctest::Contains("action 'flip'"), vervet::Misuse);
  fixture.on(flip, [](int& count) { ++count; });
  CHECK(vervet::test(fixture).result == Result::Vacuous);
  CHECK(vervet::test(fixture).text.find("never compared: state") != std::string::npos);
  fixture.compare("constant", [](int) { return 1; }, [](bool) { return 1; });
  CHECK(vervet::test(fixture).result == Result::Vacuous);
}

TEST_CASE("an object that says it accepted a forbidden action fails, and so does a test that missed an action") {
  vervet::Machine<bool> machine;
  const auto pay = machine.action("pay").when([](bool paid) { return !paid; }).does([](bool& paid) { paid = true; });
  const auto fixture_with = [&](auto act) {
    vervet::Fixture fixture(machine, [] { return false; });
    return fixture.on(pay, act).compare("state", std::identity(), std::identity());
  };
  const auto options = monkey(Monkey::VaguelySmart);
  const auto silent = [](bool& paid) { paid = true; };
  CHECK(vervet::test(fixture_with([](bool& paid) { return !std::exchange(paid, true); }), options));
  CHECK(vervet::test(fixture_with(silent), options));
  const Strings twice{"pay", "pay"};
  CHECK(vervet::test(fixture_with([](bool& paid) { return paid = true; }), options).failing_run == twice);
  CHECK(vervet::test(fixture_with(silent).refuses_with<std::logic_error>(), options).failing_run == twice);

  auto fixture = fixture_with(silent);
  fixture.on(machine.action("refund").when([](bool) { return false; }).does([](bool&) {}), [](bool&) {});
  for (vervet::TestOptions kind : {monkey(Monkey::Smart), monkey(Monkey::VaguelySmart), vervet::TestOptions()}) {
    CHECK(vervet::test(fixture, kind).result == Result::Incomplete);
    kind.excuse = {"refund"};
    CHECK(vervet::test(fixture, kind));
  }
}

TEST_CASE("C strings are compared as text") {
  vervet::Machine<bool> machine;
  vervet::Fixture fixture(machine, [] { return std::string("off"); });
  fixture.on(machine.action("light").does([](bool& on) { on = true; }), [](std::string& lamp) { lamp = "on"; });
  const auto text = [](const std::string& lamp) { return lamp.c_str(); };
  CHECK(vervet::test(fixture.compare("state", text, [](bool on) { return on ? "on" : "off"; })));
  CHECK_FALSE(vervet::test(fixture.compare("other", text, [](bool on) { return on ? "lit" : "off"; })));
}

TEST_CASE("a seed repeats a run") {
  const auto steps_to_failure = [](uint64_t seed) {
    return Bench(Fault::Save).test(monkey(Monkey::VaguelySmart, seed)).steps;
  };
  CHECK(steps_to_failure(3) == steps_to_failure(3));
  CHECK((steps_to_failure(3) != steps_to_failure(4) || steps_to_failure(3) != steps_to_failure(5)));
}

TEST_CASE("options that do not work together are refused") {
  CHECK_THROWS_AS((void)Bench().test({.monkey = Monkey::Smart, .cover = vervet::Cover::States}), vervet::Misuse);
  CHECK_THROWS_AS((void)Bench().test({.steps = 5}), vervet::Misuse);
}
