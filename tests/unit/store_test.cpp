// The state store against std::map, at every width that has code of its own, and through folding.
#include "explore/store.hpp"

#include <doctest/doctest.h>

#include <map>

#include "support.hpp"

using namespace vervet;

namespace {

/// A state for each number. Its words repeat often, as those of real states do, unless `scattered`.
std::vector<Word> state_for(uint64_t number, uint64_t bits, bool scattered) {
  std::vector<Word> state(words_for(bits));
  for (uint64_t i = 0; i < bits; i += 64) {
    const uint64_t digit = scattered || bits <= 128 ? number : (number >> (i / 128 % 4 * 4)) % 16;
    set_bits(state.data(), i, std::min<uint64_t>(64, bits - i), (digit * 0x9E3779B97F4A7C15) & low_bits(bits - i));
  }
  return state;
}

/// Inserts overlapping batches from every thread, and returns the bytes that the store takes.
size_t check_store(uint64_t bits, unsigned threads, bool scattered, size_t memory_limit) {
  constexpr int numbers = 40'000;
  constexpr size_t batch = 500;
  MemoryBudget memory(SIZE_MAX);
  memory.claim(memory.left() - memory_limit);
  Store store(bits, UINT64_MAX, memory);
  Team team(threads);
  std::vector<Store::Writer*> writers;
  while (writers.size() < threads) writers.push_back(&store.new_writer());

  testing::Dice dice(bits);
  std::map<std::vector<Word>, StateId> expected;
  const size_t words = words_for(bits);
  for (size_t round = 0; round < numbers / batch; ++round) {
    std::vector<Word> states;
    for (size_t i = 0; i < batch; ++i) {
      const auto state = state_for(static_cast<uint64_t>(dice.below(numbers)), bits, scattered);
      states.insert(states.end(), state.begin(), state.end());
    }
    std::vector<std::vector<StateId>> ids(threads, std::vector<StateId>(batch));
    for (std::atomic<bool> fitted = false; !fitted.exchange(true);) {
      store.set_shared(threads > 1);
      team.run([&](unsigned member) {
        if (!store.insert(*writers[member], states.data(), batch, ids[member].data())) fitted = false;
      });
      if (!fitted) REQUIRE(store.make_room(team));
    }
    bool agrees = std::ranges::count(ids, ids[0]) == threads;
    for (size_t i = 0; i < batch; ++i)
      agrees &=
          expected.try_emplace({&states[i * words], &states[i * words] + words}, ids[0][i]).first->second == ids[0][i];
    REQUIRE(agrees);
  }

  CHECK(store.size() == expected.size());
  std::vector<Word> loaded(words);
  CHECK(std::ranges::all_of(expected, [&](const auto& entry) {
    return store.load(entry.second, loaded.data()), loaded == entry.first && store.find(loaded.data()) == entry.second;
  }));
  CHECK(store.contains(state_for(numbers + 1, bits, true).data()) ==
        expected.contains(state_for(numbers + 1, bits, true)));
  return memory_limit - memory.left();
}

}  // namespace

TEST_CASE("the store gives each state one id, and gives it back") {
  for (const uint64_t bits : {3U, 33U, 64U, 65U, 150U, 256U, 300U}) {
    CAPTURE(bits);
    check_store(bits, bits % 2 == 0 ? 1 : 3, true, size_t{1} << 30);
  }
}

TEST_CASE("wide states share their parts where that saves memory") {
  constexpr uint64_t bits = 4400;
  constexpr size_t unfolded = 25'000 * bits / 8;
  for (const unsigned threads : {1U, 3U}) CHECK(check_store(bits, threads, false, size_t{12} << 20) < unfolded / 3);
}
