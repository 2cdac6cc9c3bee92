#include "search/skipped_states.hpp"

#include <algorithm>
#include <set>

#include "search/frontier.hpp"
#include "support/hash.hpp"
#include "system/expansion.hpp"

namespace vervet {

bool SkippedStates::are_reached_anyway(std::span<const Range> level, const Symmetry* symmetry, Budget& budget) {
  constexpr uint64_t growth_between_looks = 8;
  constexpr size_t least_sample = 8;
  if (store_.size() < next_look_) return false;
  next_look_ = store_.size() * growth_between_looks;
  const auto is_stored = [&](const std::vector<Word>& state) { return store_.find(state.data()).has_value(); };
  if (sample_.size() >= least_sample && 2 * std::ranges::count_if(sample_, is_stored) > std::ssize(sample_))
    return true;
  BatchBuffers buffers(system_.signature(), symmetry, budget.stop_flag(), budget.memory());
  take_sample(level, buffers);
  return false;
}

void SkippedStates::take_sample(std::span<const Range> level, BatchBuffers& buffers) {
  constexpr size_t sample_size = 64;
  const size_t words = system_.signature().words();
  // The order of a level depends on the threads, so the states with the least hashes are taken.
  using Sample = std::set<std::pair<Word, std::vector<Word>>>;
  const auto offer = [&](Sample& sample, std::span<const Word> state) {
    const Word hash = hash_words(state);
    if (sample.size() == sample_size && hash > sample.rbegin()->first) return;
    sample.emplace(hash, std::vector(state.begin(), state.end()));
    if (sample.size() > sample_size) sample.erase(std::prev(sample.end()));
  };
  Sample sources;
  Frontier frontier(level, BatchSizes(system_.signature()).states);
  for (Range ids = frontier.take(); !ids.empty(); ids = frontier.take()) {
    const StateBatch states = buffers.load(store_, ids);
    for (uint32_t i = 0; i < states.count; ++i) offer(sources, {states.words + (i * words), words});
  }
  Sample skipped;
  Successors& successors = buffers.successors;
  for (const auto& [hash, source] : sources) {
    expand_all(system_, {source.data(), 1}, system_.signature().steps, successors, [&] {
      buffers.canonicalise_successors();
      for (size_t row = 0; row < successors.count; ++row) {
        if (!store_.find(successors.state(row))) offer(skipped, {successors.state(row), words});
      }
      return true;
    });
  }
  sample_.clear();
  for (const auto& [hash, state] : skipped) sample_.push_back(state);
}

}  // namespace vervet
