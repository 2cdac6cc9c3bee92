// Which C++ types can be states, that equal ones are one state and others are not, and how they are shown.
#include <doctest/doctest.h>

#include <boost/circular_buffer.hpp>
#include <boost/describe.hpp>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>
#include <vervet/vervet.hpp>

namespace {

enum class Colour { Red, Green };
enum Legacy { Off, On };

/// Leaves different rubbish in the padding each time, as a stack would.
template <class T, class... Given>
void rebuild_over_rubbish(T& value, int rubbish, Given... given) {
  std::memset(static_cast<void*>(&value), rubbish, sizeof value);
  __asm__ volatile("" : : "r"(&value) : "memory");
  ::new (&value) T;
  value.set(given...);
}

struct Padded {
  char small;
  int64_t large;
  void set(int number) { small = 1, large = number; }
};

class ClosedPadded {
 public:
  void set(int number) { inner_[0].set(number), inner_[1].set(0), flag_ = true; }

 private:
  bool flag_;
  std::array<Padded, 2> inner_;
};

template <class State>
uint64_t states_over_rubbish() {
  State first;
  first.set(0);
  vervet::Machine<State> machine(first);
  machine.action("set", vervet::range(0, 2), vervet::range(1, 5)).does([](State& state, int number, int rubbish) {
    rebuild_over_rubbish(state, rubbish, number);
  });
  return vervet::check(machine).states;
}

template <class T>
class Hiding {
 public:
  const T& get() const { return part_; }

 private:
  T part_{};
};

/// It has no padding, and yet bytes that mean nothing.
class Slot {
 public:
  void borrow(char item) { item_ = item, item_.reset(); }

 private:
  std::optional<char> item_;
  BOOST_DESCRIBE_CLASS(Slot, (), (), (), (item_))
};

struct Everything {
  bool flag = false;
  int8_t raw[3] = {};
  std::optional<int> maybe;
  std::array<bool, 11> flags{};
  Colour colour{};
  std::bitset<70> bits;
  std::pair<uint64_t, Legacy> pair;
  double real = 0;
  std::array<std::optional<Colour>, 2> lamps;

  bool operator==(const Everything&) const = default;
};

Everything drawn_from(uint64_t seed) {
  vervet::Dice dice(seed);
  Everything it;
  it.flag = dice.below(2) == 0;
  for (int8_t& byte : it.raw) byte = vervet::number(int8_t{-128}, int8_t{127})(dice);
  if (dice.below(2) == 0) it.maybe = vervet::number(INT32_MIN, INT32_MAX)(dice);
  for (bool& flag : it.flags) flag = dice.below(2) == 0;
  it.colour = static_cast<Colour>(dice.below(2));
  for (size_t i = 0; i < it.bits.size(); ++i) it.bits[i] = dice.below(2) == 0;
  it.pair = {vervet::number(0U, UINT64_MAX)(dice), dice.below(2) == 0 ? Off : On};
  it.real = static_cast<double>(dice.below(1000)) / -7;
  if (dice.below(2) == 0) it.lamps[dice.below(2)] = Colour::Green;
  return it;
}

class Described {
 public:
  void add(char letter) { text_ = text_.size() < 2 ? text_ + letter : ""; }

 private:
  std::string text_;
  int count_ = 0;
  BOOST_DESCRIBE_CLASS(Described, (), (), (), (text_, count_))
};

class HalfDescribed {
  std::string text_;
  std::string forgotten_;
  BOOST_DESCRIBE_CLASS(HalfDescribed, (), (), (), (text_))
};

class Keyed {
 public:
  explicit Keyed(std::string text) : text_(std::move(text)) {}
  void add(char letter) { text_ = text_.size() < 2 ? text_ + letter : "", ++edits_; }
  friend const std::string& vervet_key(const Keyed& it) { return it.text_; }

 private:
  std::string text_;
  int edits_ = 0;
};

class BadlyHashed {
 public:
  void add(char letter) { text_ = text_.size() < limit ? text_ + letter : ""; }
  bool operator==(const BadlyHashed&) const = default;
  const std::string& text() const { return text_; }
  size_t limit = 2;

 private:
  std::string text_;
};

/// Its iterators do not show all of it.
class Cursor {
 public:
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  size_t max_size() const { return at_; }

 private:
  std::vector<int> items_;
  size_t at_ = 0;
};

template <class State>
vervet::Machine<State> spelling(const State& first) {
  vervet::Machine<State> machine(first);
  machine.action("add", vervet::values({'a', 'b'})).does(&State::add);
  return machine;
}

template <class State>
std::string shown(const State& state) {
  vervet::Machine<State> machine(state);
  const std::string text = vervet::check(machine).text;
  const size_t begin = text.find_first_not_of(' ', text.find("start") + 5);
  return text.substr(begin, text.find("\n  no action") - begin);
}

}  // namespace

template <>
struct std::hash<BadlyHashed> {
  size_t operator()(const BadlyHashed& it) const {
    return std::hash<std::string>()(it.text()) % (it.limit * it.limit * it.limit / 8);
  }
};

TEST_CASE("padding never makes equal states differ") {
  CHECK(states_over_rubbish<Padded>() == 3);
  CHECK(states_over_rubbish<ClosedPadded>() == 3);
}

TEST_CASE("a class that hides an optional, a union or a pointer is not taken for its bytes") {
  static_assert(!vervet::detail::Storable<Hiding<std::optional<int>>>);
  static_assert(!vervet::detail::Storable<Hiding<std::array<std::variant<char, int>, 2>>>);
  static_assert(!vervet::detail::Storable<Hiding<int*>>);
  static_assert(vervet::detail::Packed<Hiding<Padded>> && vervet::detail::Packed<Hiding<long double>>);
  vervet::Machine<Slot> machine;
  machine.action("borrow", vervet::range('a', 'c')).does(&Slot::borrow);
  const auto report = vervet::check(machine);
  CHECK(report.states == 1);
  CHECK(report["deadlock"].result == vervet::Result::Violated);
}

TEST_CASE("the key of a base does not stand for a class that adds to it") {
  struct Longer : Keyed {
    int more = 0;
  };
  CHECK(vervet::detail::Storable<Keyed>);
  CHECK_FALSE(vervet::detail::Storable<Longer>);
}

TEST_CASE("values that are equal, and behave differently, are two states") {
  struct Signal {
    double level = 0;
    boost::circular_buffer<int> samples{1};
  };
  vervet::Machine<Signal> machine;
  machine.action("invert").does([](auto&& it) { it.level = -it.level; });
  machine.action("resize", vervet::range(1U, 3U)).does([](auto& it, auto room) { it.samples.set_capacity(room); });
  CHECK(vervet::check(machine).states == 6);
}

TEST_CASE("a literal is a domain of its letters") {
  vervet::Machine<char> machine('a');
  machine.action("type", "abc").does([](char& last, char letter) { last = letter; });
  CHECK(vervet::check(machine).states == 3);
}

TEST_CASE("a packed state comes back as it went in") {
  static_assert(vervet::detail::Packed<Everything>);
  struct Numbered {
    uint8_t seed;
    Everything value;
  };
  vervet::Machine<Numbered> machine;
  machine.start(vervet::range(0, 255), [](int seed) { return Numbered{uint8_t(seed), drawn_from(uint64_t(seed))}; });
  machine.invariant("intact", [](const Numbered& it) { return it.value == drawn_from(it.seed); });
  const auto report = vervet::check(machine, {.deadlock = false});
  CHECK(report);
  CHECK(report.states == 256);
}

TEST_CASE("containers are their elements, whatever their capacity or history") {
  struct Bag {
    std::unordered_map<int, std::string> table;
    std::queue<bool> line;
    std::variant<std::monostate, int, std::string> choice;
  };
  vervet::Machine<Bag> machine;
  machine.action("put", vervet::range(0, 2), vervet::values({"x", "y"}))
      .does([](Bag& bag, int key, const std::string& text) { bag.table[key] = text; });
  machine.action("drop", vervet::range(0, 2)).does([](Bag& bag, int key) {
    bag.table.erase(key), bag.table.rehash(50);
  });
  machine.action("push", vervet::values({false, true})).does([](Bag& bag, bool item) {
    bag.line.push(item);
    if (bag.line.size() > 2) bag.line.pop();
  });
  machine.action("choose", vervet::range(0, 1)).does([](Bag& bag, int which) {
    which == 0 ? bag.choice = 0 : bag.choice = "";
  });
  CHECK(vervet::check(machine).states == 27 * 7 * 3);
}

TEST_CASE("bit-fields and trees are states") {
  struct Register {
    unsigned low : 2;
    unsigned high : 3;
  };
  vervet::Machine<Register> bits;
  bits.action("low").does([](Register& it) { it.low = (it.low + 1U) & 3U; });
  bits.action("high").does([](Register& it) { it.high = (it.high + 1U) & 7U; });
  CHECK(vervet::check(bits).states == 32);

  struct Tree {
    std::vector<Tree> children;
  };
  vervet::Machine<Tree> tree;
  tree.action("grow").when([](const Tree& it) { return it.children.size() < 2; }).does([](Tree& it) {
    it.children.emplace_back();
  });
  tree.action("fork").when([](const Tree& it) { return !it.children.empty(); }).does([](Tree& it) {
    it.children.back().children.resize(1);
  });
  CHECK(vervet::check(tree, {.deadlock = false}).states == 7);
}

TEST_CASE("a closed class says what it is by a description, a key, or == and a hash") {
  CHECK(vervet::check(spelling(Described())).states == 7);
  CHECK(vervet::check(spelling(Keyed(""))).states == 7);
  CHECK(vervet::check(spelling(BadlyHashed())).states == 7);  // all of one hash
}

TEST_CASE("what could hide part of a state is no state") {
  struct Pointing {
    std::shared_ptr<int> shared;
  };
  CHECK_FALSE(vervet::detail::Storable<HalfDescribed>);
  CHECK_FALSE(vervet::detail::Storable<Cursor>);
  CHECK_FALSE(vervet::detail::Storable<Pointing>);
  CHECK_FALSE(vervet::detail::Storable<std::vector<int*>>);
  CHECK_FALSE(vervet::detail::Storable<std::span<int>>);
}

TEST_CASE("interned states give the same trace on any number of threads") {
  const auto traces_agree = [](auto machine, auto text_of) {
    machine.invariant("short", [=](const auto& it) { return std::invoke(text_of, it).size() < 13; });
    const auto alone = vervet::check(machine);
    REQUIRE(alone.trace("short").steps.size() == 13);
    for (const unsigned threads : {2U, 4U}) {
      const auto shared = vervet::check(machine, {.threads = threads});
      CHECK(shared.states == alone.states);
      CHECK(shared.trace("short").steps == alone.trace("short").steps);
    }
  };
  struct Word {
    std::string text;
    void add(char letter) { text = text.size() < 13 ? text + letter : ""; }
  };
  traces_agree(spelling(Word()), &Word::text);
  BadlyHashed weak;
  weak.limit = 13;
  traces_agree(spelling(weak), &BadlyHashed::text);
}

TEST_CASE("a wide state keeps the bits that seldom change") {
  struct Wide {
    int64_t x = 0, y = 0, rare = -1, rarer = 5;
  };
  for (const int surprises : {0, 1, 2}) {
    CAPTURE(surprises);
    vervet::Machine<Wide> machine;
    machine.action("x").does([](Wide& it) { it.x = (it.x + 1) % 300; });
    machine.action("y").does([](Wide& it) { it.y = (it.y + 1) % 100; });
    machine.action("rare")
        .when([=](const Wide& it) { return surprises > 0 && it.x == 290 && it.y == 1; })
        .does([](Wide& it) { it.rare = 7; });
    machine.action("rarer")
        .when([=](const Wide& it) { return surprises > 1 && it.rare == 7 && it.x == 5 && it.y == 90; })
        .does([](Wide& it) { it.rarer = 1LL << 40; });
    machine.invariant("near", [](const Wide& it) { return it.x + it.y < 60; });
    machine.step("moves", [](const Wide& before, const Wide& after) { return before.x != 299 || after.x != 0; });
    const auto whole = vervet::check(machine, {.threads = 2});
    CHECK(whole.states == 30'000 * uint64_t(surprises + 1));
    CHECK(whole.trace("moves").steps == std::vector<std::string>(300, "x"));
    const auto wide = vervet::check(machine, {.limits = {.max_states = 10'000}});
    CHECK(whole.trace("near").steps == wide.trace("near").steps);
    CHECK(whole.trace("near").states.back().y == 60);
  }
}

TEST_CASE("states that grow for ever end at the memory limit") {
  vervet::Machine<std::string> machine;
  machine.action("add", vervet::values({'a', 'b'})).does([](std::string& text, char letter) {
    text.append(2000, letter);
  });
  const auto report = vervet::check(machine, {.limits = {.max_memory = size_t{64} << 20}});
  CHECK(report.result == vervet::Result::Incomplete);
  CHECK(report.text.find("memory limit") != std::string::npos);
}

TEST_CASE("fields and enumerators are shown by name") {
  struct Inner {
    Legacy power = On;
    Colour colours[2] = {Colour::Green, Colour(7)};
  };
  struct Outer {
    Inner inner;
    std::set<std::string> größe{"é\n"};
    std::optional<int> none;
  };
  CHECK(shown(Outer()) == R"(inner = Inner(power: On, colours: [Green, 7]), größe = {"é\x0a"}, none = none)");
  CHECK(shown(Described()) == R"(text_ = "", count_ = 0)");
  CHECK(shown(Keyed("k")) == R"(state = "k")");
  CHECK(shown(std::map<int, bool>{{2, true}}) == "state = {[2, true]}");
  struct Nothing {};
  CHECK(shown(std::pair(Nothing(), 0.1F)) == "state = [Nothing(), 0.1]");
  CHECK(shown(UINT64_MAX) == "state = 18446744073709551615");
}
