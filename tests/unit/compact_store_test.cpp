// The compact store and its parts against std::set, and searches with it against those with the plain store.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "search/frontier.hpp"
#include "search/search.hpp"
#include "search/store/quotient_set.hpp"
#include "search/store/state_file.hpp"
#include "support.hpp"
#include "support/hash.hpp"
#include "verify/check/selection.hpp"

namespace vervet {
namespace {

using Key = std::vector<Word>;

/// Keys for near numbers differ in few bits, which may be any of them.
Key key_for(uint64_t number, size_t bits) {
  Key key(words_for(bits));
  for (size_t bit = 0; bit < std::min<size_t>(bits, 20); ++bit)
    set_bits(key.data(), bits - 1 - (bit * std::max<size_t>(1, bits / 20)), 1, (number >> bit) & 1);
  return key;
}

TEST_CASE("a quotient set holds exactly its keys, and is nearly full before it refuses one") {
  for (const size_t bits : {0U, 5U, 20U, 33U, 63U, 64U, 65U, 90U, 128U, 129U, 700U}) {
    CAPTURE(bits);
    constexpr size_t bytes = 100'000;
    MemoryBudget memory(SIZE_MAX);
    QuotientSet set(bits, bytes, memory);
    test_support::Dice dice(bits);
    std::set<Key> expected;
    bool agrees = true;
    bool is_full = false;
    for (int tries = 0; tries < (bits < 20 ? 1000 : 100'000) && !is_full; ++tries) {
      const Key key = key_for(static_cast<uint64_t>(dice.below(1 << 17)), bits);
      agrees &= set.contains(key.data()) == expected.contains(key);
      Key added(key.size());
      const QuotientSet::Inserted inserted = set.insert(key.data(), 1, 1, added.data(), tries % 2 == 0);
      is_full = inserted.seen == 0;
      if (!is_full) agrees &= expected.insert(key).second ? inserted.added == 1 && added == key : inserted.added == 0;
    }
    CHECK(agrees);
    CHECK(is_full == (bits >= 20));
    CHECK(std::ranges::all_of(expected, [&](const Key& key) { return set.contains(key.data()); }));
    const double promised = bytes / QuotientSet::bytes_per_key(bits, expected.size());
    if (is_full) CHECK(static_cast<double>(expected.size()) > 0.85 * promised);
  }
}

TEST_CASE("a state file gives back its states, past 2^32 and after they have grown") {
  StateFile file(UnnamedFile::create(), 20);
  file.skip_to((uint64_t{1} << 32) - 150'000);
  std::vector<Word> narrow(200'000);
  std::iota(narrow.begin(), narrow.end(), 0);
  const IdRange first = file.append(narrow.data(), narrow.size());
  file.write_if_due();
  file.widen(70);
  const std::vector<Word> wide{~Word{0}, 63, 1, 2};
  const IdRange second = file.append(wide.data(), 2);
  const std::vector<IdRange> all = file.ids();
  REQUIRE(all.size() == 1);
  CHECK((all[0].begin == first.begin && all[0].end == second.end && second.end == (uint64_t{1} << 32) + 50'002));

  std::vector<Word> expected;
  for (const Word state : narrow) expected.insert(expected.end(), {state, 0});
  expected.insert(expected.end(), wide.begin(), wide.end());
  std::vector<Word> loaded(expected.size());
  Frontier frontier(all, 777, 2);
  for (unsigned turn = 0;; ++turn) {
    const IdRange ids = frontier.take(turn % 2);
    if (ids.empty()) break;
    file.load(ids, &loaded[2 * (ids.begin - first.begin)]);
  }
  CHECK(loaded == expected);
}

/// Some words are the same in all states, some have few values, and one has many. Later states have more values.
Key varied_state(uint64_t number, size_t bits) {
  Key state(words_for(bits));
  for (size_t i = 0; i < state.size(); ++i) {
    const Word value = i == 0 ? number % 1000 : i + 1 == state.size() ? number / 1000 : i % 3 * (number / 7000 % 9);
    state[i] = (state.size() == 1 ? number : value) * golden_ratio & low_bits(bits - (64 * i));
  }
  return state;
}

TEST_CASE("a store that turns compact lists each state once") {
  for (const size_t bits : {40U, 100U, 270U, 2000U}) {
    for (const unsigned threads : {1U, 3U}) {
      CAPTURE(bits);
      CAPTURE(threads);
      MemoryBudget memory(resident_memory() + (size_t{100} << 20));
      // Encodings are tried at once, so there are some to keep or to replace.
      Store store(bits, UINT64_MAX, memory, nullptr, 1);
      store.allow_compaction(threads == 1 ? 1 : 12'000);
      ThreadPool pool(threads);
      std::vector<Store::Writer*> writers;
      while (writers.size() < threads) writers.push_back(&store.new_writer());
      test_support::Dice dice(bits);
      std::set<Key> expected;
      BigVector<IdRange> ids(&memory);
      for (int round = 1; round <= 60; ++round) {
        Key batch;
        for (int i = 0; i < 1000; ++i) {
          const Key state = varied_state(static_cast<uint64_t>(dice.below(1500 * round)), bits);
          expected.insert(state);
          batch.insert(batch.end(), state.begin(), state.end());
        }
        for (std::atomic<bool> fitted = false; !fitted.exchange(true);) {
          store.set_shared(threads > 1);
          pool.run([&](unsigned thread) {
            if (!store.insert(*writers[thread], batch.data(), 1000, nullptr)) fitted = false;
          });
          if (!fitted) REQUIRE(store.make_room(pool));
        }
        for (Store::Writer* writer : writers) writer->take_new_ids(ids);
      }
      CHECK(store.is_compact());
      CHECK(store.size() == expected.size());
      CHECK(count_ids(store.all_ids()) == expected.size());
      bool has_just_those = true;
      for (uint64_t number = 0; number < 100'000; number += 7) {
        const Key state = varied_state(number, bits);
        has_just_those &= store.contains(state.data()) == expected.contains(state);
      }
      CHECK(has_just_those);
      store.close();
      const size_t words = words_for(bits);
      bool lists_each_once = true;
      for (const IdRange run : ids) {
        Key states(run.size() * words);
        store.load(run, states.data());
        for (size_t at = 0; at < states.size(); at += words)
          lists_each_once &= expected.erase({&states[at], &states[at] + words}) == 1;
      }
      CHECK((lists_each_once && expected.empty()));
    }
  }
}

/// All that a search tells of a model.
struct Explored {
  std::vector<uint64_t> counts;
  std::optional<std::string> cut_short;
  std::vector<std::vector<StepId>> traces;

  bool operator==(const Explored&) const = default;
};

/// Returns whether the search with a compact store really had one at its end.
bool compare_with_plain(const TransitionSystem& system, SearchOptions options, Limits limits, uint64_t compact_from) {
  limits.max_memory = resident_memory() + (size_t{200} << 20);
  options.deadlock = true;
  for (const size_t index : properties_to_monitor(system.signature(), {})) {
    if (!system.signature().properties[index].is_temporal()) options.properties.push_back(index);
  }
  bool is_compact = false;
  const auto search = [&] {
    Explored explored;
    options.on_finding = [&](const Finding& finding) {
      std::vector<StepId>& steps = explored.traces.emplace_back();
      for (size_t i = 0; finding.trace && i <= finding.trace->length(); ++i) steps.push_back(finding.trace->step(i));
    };
    Budget budget(limits);
    const Exploration found = explore(system, options, budget);
    is_compact = found.store->is_compact();
    explored.cut_short = found.cut_short;
    explored.counts = {found.states};
    // Which states several threads reach before a limit on their number is a matter of chance.
    if (options.threads > 1 && found.states == limits.max_states) return Explored{explored.counts, found.cut_short};
    explored.counts.insert(explored.counts.end(), {found.transitions, found.depth});
    explored.counts.insert(explored.counts.end(), found.fired.begin(), found.fired.end());
    return explored;
  };
  const Explored plain = search();
  REQUIRE(!is_compact);
  options.compact_from = compact_from;
  CHECK(search() == plain);
  return is_compact;
}

TEST_CASE("the examples give the same counts and traces with a compact store") {
  for (const char* name : {"alternating_bit", "cache", "connection", "countdown", "crossing", "lift", "lock",
                           "microwave", "peterson", "philosophers", "raft", "treiber_stack"}) {
    CAPTURE(name);
    const auto system = test_support::compile_file(fmt::format("specs/{}.vet", name));
    const Limits limits{.max_states = test_support::affordable(40'000)};
    CHECK(compare_with_plain(*system, {}, limits, 0));
    compare_with_plain(*system, {.threads = 3}, limits, 1);
  }
}

/// Counters that jump about, and copies of them, so that a state may be wide and yet have few values.
std::string random_counters(test_support::Dice& dice) {
  const int size = dice.pick(std::array{5, 30, 120, 200});
  const int copies = dice.pick(std::array{1, 3, 12, 60});
  std::string text =
      fmt::format("var x: 0..{0}\nvar copies: array[{1}] of 0..1_000_000\nvar y: 0..{0}\n", size - 1, copies);
  for (int action = dice.between(2, 4); action-- > 0;) {
    text += fmt::format(
        "action a{0}(i: 0..{1}) when (x + y + i) % {2} != 1 {{ {3} = ({3} * {4} + i + 1) % {5}\n"
        "  for k in 0..{6} {{ copies[k] = (if k < {7} then x else y) * (k + 900) }} }}\n",
        action, dice.between(1, 3), dice.between(5, 20), action % 2 == 0 ? "x" : "y", dice.between(1, 3), size,
        copies - 1, copies / 2);
  }
  text += fmt::format("invariant avoids: x != {} or y != {}\n", dice.below(size), dice.below(size));
  return text + fmt::format("reachable meets: x == {} and y == {}\n", dice.below(size), dice.below(size));
}

TEST_CASE("random models give the same counts and traces with a compact store") {
  int changed_midway = 0;
  for (uint64_t seed = 0; seed < 4 + test_support::affordable(5); ++seed) {
    test_support::Dice dice(seed);
    const std::string text = random_counters(dice);
    CAPTURE(text);
    const auto system = test_support::compile_text(text);
    const auto some_limit = [&]() -> Limits {
      if (dice.one_in(2)) return {};
      if (dice.one_in(2)) return {.max_depth = dice.between(1, 40)};
      return {.max_states = dice.between(1, 30'000)};
    };
    for (const SearchOptions& options : {SearchOptions{}, {.threads = 4}, {.strategy = Strategy::DepthFirst}}) {
      compare_with_plain(*system, options, some_limit(), 0);
      changed_midway += compare_with_plain(*system, options, some_limit(), 1) ? 1 : 0;
    }
  }
  CHECK(changed_midway > 0);
}

}  // namespace
}  // namespace vervet
