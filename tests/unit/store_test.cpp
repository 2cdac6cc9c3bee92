// The state store against std::map, at every width that has code of its own, and through each encoding.
#include "search/store/store.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <map>

#include "search/store/dictionary_encoding.hpp"
#include "search/store/state_interner.hpp"
#include "support.hpp"
#include "support/budget.hpp"
#include "support/hash.hpp"

using namespace vervet;

namespace {

struct Trial {
  uint64_t bits = 0;
  /// One word of the state for a number. The numbers grow as the trial goes on.
  std::function<Word(uint64_t number, size_t index)> word;
  unsigned threads = 1;
  size_t memory_limit = size_t{1} << 30;
  size_t trial_bytes = size_t{16} << 20;

  std::vector<Word> state(uint64_t number) const {
    std::vector<Word> words(words_for(bits));
    for (size_t i = 0; i < words.size(); ++i) words[i] = word(number, i) & low_bits(bits - (64 * i));
    return words;
  }
};

constexpr int numbers = 30'000;

/// Inserts overlapping batches from every thread, and returns the bytes that the store takes, without its table.
size_t check_store(const Trial& trial) {
  constexpr size_t batch = 500;
  constexpr int rounds = 80;
  MemoryBudget memory(SIZE_MAX);
  memory.claim(memory.left() - trial.memory_limit);
  Store store(trial.bits, UINT64_MAX, memory, nullptr, trial.trial_bytes);
  ThreadPool pool(trial.threads);
  std::vector<Store::Writer*> writers;
  while (writers.size() < trial.threads) writers.push_back(&store.new_writer());

  test_support::Dice dice(trial.bits);
  std::map<std::vector<Word>, StateId> expected;
  const size_t words = words_for(trial.bits);
  for (int round = 1; round <= rounds; ++round) {
    std::vector<Word> states;
    for (size_t i = 0; i < batch; ++i) {
      const auto state = trial.state(static_cast<uint64_t>(dice.below(numbers / rounds * round)));
      states.insert(states.end(), state.begin(), state.end());
    }
    std::vector<std::vector<StateId>> ids(trial.threads, std::vector<StateId>(batch));
    for (std::atomic<bool> fitted = false; !fitted.exchange(true);) {
      store.set_shared(trial.threads > 1);
      pool.run([&](unsigned thread) {
        if (!store.insert(*writers[thread], states.data(), batch, ids[thread].data())) fitted = false;
      });
      if (!fitted) REQUIRE(store.make_room(pool));
    }
    bool agrees = std::ranges::count(ids, ids[0]) == trial.threads;
    for (size_t i = 0; i < batch; ++i)
      agrees &=
          expected.try_emplace({&states[i * words], &states[i * words] + words}, ids[0][i]).first->second == ids[0][i];
    REQUIRE(agrees);
  }

  CHECK(store.size() == expected.size());
  bool finds_just_those = true;
  for (uint64_t number = 0; number < numbers + 100; ++number) {
    const auto state = trial.state(number);
    const auto known = expected.find(state);
    finds_just_those &= known != expected.end() ? store.find(state.data()) == known->second : !store.find(state.data());
  }
  CHECK(finds_just_those);
  store.close();
  std::vector<Word> loaded(store.id_end() * words);
  for (const Range run : store.ids()) store.load(run, &loaded[run.begin * words]);
  CHECK(std::ranges::all_of(expected, [&](const auto& entry) {
    return std::ranges::equal(entry.first, std::span(loaded).subspan(number_of(entry.second) * words, words));
  }));
  return trial.memory_limit - memory.left();
}

/// Few values occur in each word, as in real states.
Word repeating(uint64_t number, size_t index) { return (number >> (index / 2 % 4 * 4)) % 16 * golden_ratio; }

}  // namespace

TEST_CASE("the store gives each state one id, and gives it back") {
  for (const uint64_t bits : {3U, 33U, 64U, 65U, 150U, 256U, 300U}) {
    CAPTURE(bits);
    check_store({bits, [](uint64_t number, size_t) { return number * golden_ratio; }, bits % 2 == 0 ? 1U : 3U});
  }
}

TEST_CASE("wide states share their parts when memory is short") {
  constexpr uint64_t bits = 4400;
  constexpr size_t uncompressed = 25'000 * bits / 8;
  for (const unsigned threads : {1U, 3U})
    CHECK(check_store({bits, repeating, threads, size_t{10} << 20}) < uncompressed / 3);
}

TEST_CASE("compressed states are encoded again") {
  Trial trial{.bits = 2500, .word = repeating, .threads = 3, .trial_bytes = 1};
  CHECK(check_store(trial) < numbers * trial.bits / 8 / 8);
}

TEST_CASE("the dictionary encoding grows by bytes and by words as more values occur") {
  const auto diversifying = [](uint64_t number, size_t index) {
    if (index == 0) return number;
    return number < 12'000 ? 7 : number % (number / 400 - 28) * golden_ratio;
  };
  for (const unsigned threads : {1U, 3U}) {
    const size_t plain = check_store({320, diversifying, threads});
    CHECK(check_store({.bits = 320, .word = diversifying, .threads = threads, .trial_bytes = 1}) < plain * 2 / 3);
  }
}

TEST_CASE("the dictionary encoding is given up when every value occurs") {
  const auto exploding = [](uint64_t number, size_t index) {
    return number < 15'000 ? (index == 0 ? number : 0) : (number + index) * golden_ratio;
  };
  for (const unsigned threads : {1U, 3U}) {
    const size_t plain = check_store({125, exploding, threads});
    CHECK(check_store({.bits = 125, .word = exploding, .threads = threads, .trial_bytes = 1}) < plain * 5 / 4);
  }
}

TEST_CASE("the dictionary encoding can give every word, even that of all ones") {
  MemoryBudget memory(SIZE_MAX);
  ThreadPool pool(1);
  DictionaryEncoding dictionary(1, memory);
  dictionary.prepare_for(1);
  std::vector<Word> states;
  for (Word digit = 0; digit < 65'536; ++digit) states.push_back((digit * 40'503 % 65'536) * 0x0001'0001'0001'0001);
  const Word* encoded = nullptr;
  while ((encoded = dictionary.encode(0, states.data(), states.size())) == nullptr) dictionary.make_room(pool);
  CHECK(dictionary.bits() == 64);
  std::vector<Word> rows(encoded, encoded + states.size());
  CHECK(rows.back() == ~Word{0});
  CHECK(dictionary.find(&states.back()) == std::vector{~Word{0}});
  dictionary.decode(rows.data(), rows.size());
  CHECK(rows == states);
}

TEST_CASE("the interner numbers states in the order in which it first sees them") {
  for (const uint64_t bits : {14U, 100U, 400U}) {
    const Trial trial{bits, [](uint64_t number, size_t) { return number * golden_ratio; }};
    MemoryBudget memory(SIZE_MAX);
    StateInterner interner(bits, memory);
    test_support::Dice dice(bits);
    std::map<std::vector<Word>, StateId> expected;
    bool agrees = true;
    for (int i = 0; i < numbers; ++i) {
      const std::vector<Word> state = trial.state(static_cast<uint64_t>(dice.below(numbers)));
      agrees &= interner.find(state.data()).has_value() == expected.contains(state);
      const StateId id = expected.try_emplace(state, static_cast<StateId>(expected.size())).first->second;
      agrees &= interner.intern(state.data()) == id;
      std::vector<Word> loaded(state.size());
      interner.load(id, loaded.data());
      agrees &= loaded == state;
    }
    CHECK(agrees);
    CHECK(interner.size() == expected.size());
  }
}

TEST_CASE("a table that gives up in the middle of a rewrite returns no wrong state") {
  MemoryBudget memory(SIZE_MAX);
  ThreadPool pool(1);
  std::atomic<bool> give_up = false;
  StateTable table(64, UINT64_MAX, memory, &give_up);
  StateTable::Writer& writer = table.new_writer();
  for (Word state = 0; state < 1000; ++state) {
    while (!table.insert(writer, &state)) table.make_room(pool);
  }
  const auto convert = [&](const Word* states, size_t) {
    give_up = true;
    return states;
  };
  CHECK_THROWS_AS(table.rewrite(32, convert, pool), Stopped);
  Word loaded = 0;
  CHECK_THROWS_AS(table.load({1, 2}, &loaded), Stopped);
  CHECK(table.size() == 1000);
}
