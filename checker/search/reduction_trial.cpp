#include "search/reduction_trial.hpp"

#include <algorithm>
#include <set>

#include "search/frontier.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

SearchStatus with_all_seen(const ModelSignature& signature) {
  SearchStatus status;
  for (const PropertyInfo& property : signature.properties) {
    status.properties.push_back({.triggered = std::vector<bool>(property.triggers.size(), true),
                                 .reached = std::vector<bool>(property.instances, true)});
  }
  return status;
}

}  // namespace

bool leaves_out_most_steps(const TransitionSystem& system, const PartialOrder& partial_order, uint64_t depth,
                           const Budget& budget) {
  constexpr uint64_t most_states = 400;
  constexpr uint64_t enough_transitions = 10'000;
  constexpr uint64_t most_tries = 2'000'000;
  const ModelSignature& signature = system.signature();
  const SearchStatus known = with_all_seen(signature);
  const std::unique_ptr<StepSelector> selector = partial_order.selector(known, budget.stop_flag());
  Successors successors(signature, BatchSizes(signature).states);
  successors.stop = &budget.stop_flag();
  Random random(0, "reduction trial");
  std::vector<Word> state(signature.words());
  std::vector<Word> next = state;
  std::vector<StepId> chosen;
  uint64_t all = 0;
  uint64_t kept = 0;
  const uint64_t states = std::min(most_states, 16 + (most_tries / (signature.steps.end + 1)));
  for (uint64_t i = 0, position = 0; i < states && all < enough_transitions; ++i) {
    const bool is_start = position == 0;
    if (is_start) std::ranges::fill(state, 0);
    chosen.resize(is_start ? 0 : selector->select(state.data(), chosen));
    uint64_t seen = 0;
    successors.keep_self_loops = is_start;
    expand_all(system, {state.data(), 1}, is_start ? signature.starts : signature.steps, successors, [&] {
      for (size_t row = 0; row < successors.count; ++row) {
        if (random.one_in(++seen)) std::copy_n(successors.state(row), next.size(), next.begin());
        if (std::ranges::binary_search(chosen, successors.origins[row].step)) ++kept;
      }
      return true;
    });
    if (!is_start) all += seen;
    state.swap(next);
    position = seen == 0 || position > depth ? 0 : position + 1;
  }
  return 5 * kept < 2 * all;
}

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
