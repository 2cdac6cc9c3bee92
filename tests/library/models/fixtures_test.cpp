// Fixtures that follow a model file.
#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <vervet/models.hpp>

namespace {

using doctest::Contains;
using vervet::Misuse;
using vervet::Result;
using Steps = std::vector<std::string>;

/// A file that lasts as long as this object.
class TextFile {
 public:
  explicit TextFile(std::string_view text, const std::string& ending = ".vet")
      : path_(std::filesystem::temp_directory_path() / ("vervet_model_" + std::to_string(getpid()) + ending)) {
    std::ofstream(path_) << text;
  }
  ~TextFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }
  const std::string& path() const { return path_; }
  vervet::Model model() const { return vervet::Model(path_); }

 private:
  std::string path_;
};

constexpr std::string_view counter_model = R"(
const TOP = 5
var n: 0..TOP
def is_full() = n == TOP
action add(k: 1..2) when n + k <= TOP { n += k }
action clear { n = 0 }
)";

struct Counter {
  int n = 0;
  int top = 5;
  int breaks_at = -1;

  bool add(int k) {
    if (n == breaks_at) throw std::runtime_error("worn out");
    if (n + k > top) return false;
    n += k;
    return true;
  }
  bool clear() noexcept { return (n = 0) == 0; }
};

auto counter_fixture(vervet::Model model, Counter start = {}) {
  vervet::Fixture fixture(std::move(model), [=] { return start; });
  fixture.on("add", &Counter::add).on("clear", &Counter::clear).compare("n", &Counter::n);
  return fixture;
}

bool says(const vervet::Report& report, std::string_view text) { return report.text.find(text) != std::string::npos; }

enum class Colour { Red, Green };
struct Point {
  int y;
  Colour colour;
};
struct Empty {};
struct Dot {
  Point at;
};
struct Everything {
  std::variant<Empty, Dot> shape;
  std::optional<Colour> chosen;
  std::map<Colour, bool> lit{{Colour::Red, false}, {Colour::Green, false}};
  std::set<int> members;
  std::array<int, 2> pair{};
  std::map<int, bool> seen;
};

}  // namespace

TEST_CASE("covers, monkeys and constants") {
  const TextFile file(counter_model);
  auto fixture = counter_fixture(file.model());
  fixture.compare("is_full", [](const Counter& counter) { return counter.n == 5; });
  const auto covered = vervet::test(fixture);
  CHECK(covered);
  CHECK(says(covered, "15 of 15 transitions"));
  CHECK(says(vervet::test(fixture, {.cover = "branches"}), "branches"));
  CHECK(vervet::test(fixture, {.monkey = vervet::Monkey::Smart, .steps = 300, .seed = 1}).steps == 300);
  const auto smaller = vervet::test(counter_fixture(vervet::Model(file.path(), {{"TOP", "3"}}), {.top = 3}));
  CHECK(smaller);
  CHECK(says(smaller, "-D TOP=3"));
}

TEST_CASE("an object that accepts a forbidden action fails the default cover") {
  const TextFile file(counter_model);
  const auto report = vervet::test(counter_fixture(file.model(), {.top = 6}));
  CHECK(report.failing_run == Steps{"add(2)", "add(2)", "add(2)"});
}

TEST_CASE("an exception is shrunk, and its report can be replayed") {
  const TextFile file(counter_model);
  const auto faulty = counter_fixture(file.model(), {.breaks_at = 4});
  const auto report = vervet::test(faulty, {.monkey = vervet::Monkey::Smart, .seed = 3});
  CHECK(report.failing_run == Steps{"add(2)", "add(2)", "add(1)"});
  CHECK(says(report, "std::runtime_error: worn out"));
  CHECK(says(report, "VERVET_SEED=3"));
  const TextFile saved(report.json, ".json");
  CHECK(vervet::test(faulty, {.replay = saved.path()}).failing_run == report.failing_run);
  CHECK(vervet::test(counter_fixture(file.model()), {.replay = saved.path()}));
}

TEST_CASE("a reopen that loses the state fails, and a fixture that compares nothing is vacuous") {
  const TextFile file(counter_model);
  auto fixture = counter_fixture(file.model());
  fixture.reopen(&Counter::clear);
  CHECK(vervet::test(fixture, {.monkey = vervet::Monkey::Smart, .seed = 1}).failing_run == Steps{"add(1)", "reopen"});
  vervet::Fixture blind(file.model(), [] { return Counter(); });
  blind.on("add", [](Counter&, int) {}).on("clear", [](Counter&) {});
  CHECK(vervet::test(blind).result == Result::Vacuous);
}

TEST_CASE("each kind of value arrives as an argument, and is compared") {
  const TextFile file(R"(
    enum Colour { Red, Green }
    record Point { colour: Colour, y: -1..1 }
    enum Shape { Empty, Dot(at: Point) }
    type Id = symmetric(2) as number(100..999)
    var shape: Shape
    var chosen: optional Colour
    var lit: array[Colour] of bool
    var members: set of 0..1
    var pair: array[0..1] of 0..1
    var seen: array[Id] of bool
    init(first: optional Colour) { chosen = first }
    action draw(s: Shape) { shape = s }
    action light(all: array[Colour] of bool) { lit = all }
    action fill(m: set of 0..1, p: array[0..1] of 0..1) { members = m; pair = p }
    action see(id: Id, yes: bool) { seen[id] = yes }
  )");
  const auto test = [&](int lift) {
    vervet::Fixture fixture(file.model(), [](std::optional<Colour> first) { return Everything{.chosen = first}; });
    fixture.values_of("Id", [](Everything& it, const std::vector<int>& ids) {
      for (const int id : ids) it.seen[id] = false;
    });
    fixture.on("draw", [=](Everything& it, std::variant<Empty, Dot> shape) {
      if (Dot* dot = std::get_if<Dot>(&shape)) dot->at.y = std::max(dot->at.y, lift);
      it.shape = shape;
    });
    fixture.on("light", [](Everything& it, const std::map<Colour, bool>& all) { it.lit = all; });
    fixture.on("fill", [](Everything& it, const std::set<int>& members, std::array<int, 2> pair) {
      it.members = members;
      it.pair = pair;
    });
    fixture.on("see", [](Everything& it, int id, const boost::json::value& yes) { it.seen[id] = yes.as_bool(); });
    fixture.compare([](const Everything& it) { return it; });
    return vervet::test(fixture, {.monkey = vervet::Monkey::Smart, .steps = 500, .seed = 1});
  };
  CHECK(test(-1));
  CHECK(test(0).failing_run == Steps{"draw(Dot(at: Point(colour: Red, y: -1)))"});
}

TEST_CASE("observed arguments and the result are returned in order") {
  const TextFile file(R"(
    var taken: set of 0..1
    action book(observed seat: 0..1) -> bool when not (seat in taken) { taken = taken | {seat}; return seat == 1 }
    action clear { taken = {} }
  )");
  const auto test = [&](int pace, int window_seat) {
    vervet::Fixture fixture(file.model(), [=] { return -pace; });
    fixture.on("book", [=](int& last) {
      last += pace;
      return std::pair(last, last == window_seat);
    });
    fixture.on("clear", [=](int& last) { last = -pace; });
    return vervet::test(fixture, {.monkey = vervet::Monkey::Smart, .steps = 200, .seed = 1});
  };
  CHECK(test(1, 1));
  CHECK(test(1, 0).failing_run == Steps{"book(0)"});
  CHECK(test(0, 1).failing_run.size() == 2);
}

TEST_CASE("a spontaneous action is waited for") {
  const TextFile file(
      "var busy: bool\naction start when not busy { busy = true }\n"
      "spontaneous action finish when busy { busy = false }\nfair finish");
  const auto test = [&](int pace) {
    vervet::Fixture fixture(file.model(), [] { return 0; });
    fixture.on("start", [](int& left) { left = 3; });
    fixture.compare("busy", [=](int& left) { return (left = std::max(left - pace, 0)) > 0; });
    return vervet::test(fixture, {.step_timeout = pace > 0 ? 10 : 0.05});
  };
  CHECK(test(1));
  CHECK(test(0).result == Result::Violated);
}

TEST_CASE("ids that the object invents are sent back to it") {
  const TextFile file(R"(
    type Ticket = symmetric(2) as opaque
    var valid: set of Ticket
    action issue(observed t: Ticket) when not (t in valid) { valid = valid | {t} }
    action punch(t: Ticket) when t in valid { valid = valid - {t} }
  )");
  struct Office {
    std::set<std::string> valid;
    int issued = 0;
  };
  const auto test = [&](bool forgets) {
    vervet::Fixture fixture(file.model(), [] { return Office(); });
    fixture.on("issue", [](Office& it) { return *it.valid.insert("ticket " + std::to_string(++it.issued)).first; });
    fixture.on("punch", [=](Office& it, const std::string& ticket) { it.valid.erase(forgets ? "" : ticket); });
    fixture.compare("valid", &Office::valid);
    return vervet::test(fixture, {.monkey = vervet::Monkey::Smart, .steps = 200, .seed = 1});
  };
  CHECK(test(false));
  CHECK(test(true).failing_run == Steps{"issue(\"ticket 1\")", "punch(\"ticket 1\")"});
}

TEST_CASE("time passes through elapse") {
  const TextFile file("var age: clock\ndef is_stale() = age >= 30\naction refresh { age = 0 }");
  const auto test = [&](int lifetime) {
    vervet::Fixture fixture(file.model(), [] { return 0; });
    fixture.on("refresh", [](int& age) { age = 0; }).on("elapse", [](int& age, int seconds) { age += seconds; });
    return vervet::test(fixture.compare("is_stale", [=](const int& age) { return age >= lifetime; }));
  };
  CHECK(test(30));
  CHECK(test(31).failing_run == Steps{"elapse(30)"});
}

TEST_CASE("a mistake in a fixture is named before it can pass for a verdict") {
  const TextFile file(counter_model);
  const auto whole = counter_fixture(file.model());
  const auto run = [](const auto& fixture, const vervet::ModelTestOptions& options = {}) {
    (void)vervet::test(fixture, options);
  };
  const auto copy = [&] { return decltype(counter_fixture(file.model()))(whole); };
  CHECK_THROWS_WITH_AS(run(copy().on("claer", &Counter::clear)), Contains("did you mean 'clear'"), Misuse);
  CHECK_THROWS_WITH_AS(run(copy().on("clear", &Counter::clear)), Contains("already has"), Misuse);
  CHECK_THROWS_WITH_AS(run(copy().compare("weight", &Counter::n)), Contains("no variable or def 'weight'"), Misuse);
  CHECK_THROWS_WITH_AS(run(whole, {.cover = "all"}), Contains("no cover 'all'"), Misuse);
  CHECK_THROWS_WITH_AS(run(whole, {.steps = 5}), Contains("for a monkey"), Misuse);
  CHECK_THROWS_WITH_AS(run(whole, {.view = "m"}), Contains("unknown name 'm'"), Misuse);
  CHECK_THROWS_WITH_AS(run(counter_fixture(vervet::Model("lost.vet"))), Contains("lost.vet"), Misuse);

  const auto partial = [&] {
    return vervet::Fixture(file.model(), [] { return Counter(); }).on("clear", &Counter::clear);
  };
  CHECK_THROWS_WITH_AS(run(partial()), Contains("needs .on(…) for the action 'add'"), Misuse);
  CHECK_THROWS_WITH_AS(run(partial().on("add", &Counter::clear)), Contains("sends add(k), and its function takes 0"),
                       Misuse);
  CHECK_THROWS_WITH_AS(run(partial().on("add", [](Counter&, Colour) {}).refuses_with<std::exception>()),
                       Contains("'add': the model's value"), Misuse);
}
