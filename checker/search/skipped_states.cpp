#include "search/skipped_states.hpp"

#include <algorithm>
#include <set>

#include "search/cluster/partition.hpp"
#include "search/frontier.hpp"
#include "support/hash.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

/// The order of a level depends on the threads, so a sample is the states with the least hashes.
using StateSample = std::set<std::pair<Word, std::vector<Word>>>;

void add_to_sample(StateSample& sample, std::span<const Word> state) {
  constexpr size_t sample_size = 64;
  const Word hash = hash_words(state);
  if (sample.size() == sample_size && hash > sample.rbegin()->first) return;
  sample.emplace(hash, std::vector(state.begin(), state.end()));
  if (sample.size() > sample_size) sample.erase(std::prev(sample.end()));
}

/// The sample of the states that `fill` adds, on whichever rank.
StateSample sample_of(Cluster* cluster, const std::function<void(StateSample&)>& fill) {
  StateSample sample;
  if (cluster == nullptr) {
    fill(sample);
    return sample;
  }
  const std::vector<Message> messages = cluster->gather("sample", [&](Message& message) {
    fill(sample);
    for (const auto& [hash, state] : sample) append_words(message, state);
  });
  for (const Message& message : messages) {
    for (MessageReader reader(message); !reader.at_end();) add_to_sample(sample, reader.words());
  }
  return sample;
}

}  // namespace

bool SkippedStates::are_reached_anyway(std::span<const IdRange> level, const Symmetry* symmetry, Budget& budget) {
  constexpr uint64_t growth_between_looks = 8;
  constexpr size_t least_sample = 8;
  const uint64_t stored = sum_over(cluster_, "stored", [&] { return store_.size(); });
  if (stored < next_look_) return false;
  next_look_ = stored * growth_between_looks;
  const auto is_stored = [&](const std::vector<Word>& state) { return store_.contains(state.data()); };
  const uint64_t reached =
      sum_over(cluster_, "reached", [&] { return static_cast<uint64_t>(std::ranges::count_if(sample_, is_stored)); });
  if (sample_.size() >= least_sample && 2 * reached > sample_.size()) return true;
  take_sample(level, symmetry, budget);
  return false;
}

void SkippedStates::take_sample(std::span<const IdRange> level, const Symmetry* symmetry, Budget& budget) {
  const ModelSignature& signature = system_.signature();
  const size_t words = signature.words();
  std::optional<BatchBuffers> buffers;
  const StateSample sources = sample_of(cluster_, [&](StateSample& sample) {
    buffers.emplace(signature, symmetry, budget.stop_flag(), budget.memory());
    Frontier frontier(level, BatchSizes(signature).states);
    for (IdRange ids = frontier.take(); !ids.empty(); ids = frontier.take()) {
      const StateBatch states = buffers->load(store_, ids);
      for (uint32_t i = 0; i < states.count; ++i) add_to_sample(sample, {states.words + (i * words), words});
    }
  });
  const auto is_skipped = [&](std::span<const Word> state) {
    return (cluster_ == nullptr || partition_.owner_of(state) == cluster_->rank()) && !store_.contains(state.data());
  };
  const StateSample skipped = sample_of(cluster_, [&](StateSample& sample) {
    Successors& successors = buffers->successors;
    for (const auto& [hash, source] : sources) {
      expand_all(system_, {source.data(), 1}, signature.steps, successors, [&] {
        buffers->canonicalise_successors();
        for (size_t row = 0; row < successors.count; ++row) {
          if (is_skipped({successors.state(row), words})) add_to_sample(sample, {successors.state(row), words});
        }
        return true;
      });
    }
  });
  sample_.clear();
  for (const auto& [hash, state] : skipped) sample_.push_back(state);
}

}  // namespace vervet
