#include "search/cluster/partition.hpp"

#include <algorithm>
#include <bit>
#include <boost/dynamic_bitset.hpp>

#include "search/batch_buffers.hpp"
#include "support/random.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

/// For each bit of the state, the pairs of states that differ in it.
class Differences {
 public:
  static constexpr size_t most_pairs = size_t{1} << 14;
  using Pairs = boost::dynamic_bitset<Word>;

  explicit Differences(size_t words) : in_bit_(words * 64, Pairs(most_pairs)) {}

  /// Equal states are left out.
  void add(std::span<const Word> one, std::span<const Word> other) {
    if (count_ == most_pairs || std::ranges::equal(one, other)) return;
    for (size_t word = 0; word < one.size(); ++word) {
      for (Word rest = one[word] ^ other[word]; rest != 0; rest &= rest - 1)
        in_bit_[(word * 64) + static_cast<size_t>(std::countr_zero(rest))].set(count_);
    }
    ++count_;
  }

  size_t bits() const { return in_bit_.size(); }
  size_t count() const { return count_; }
  const Pairs& in_bit(size_t bit) const { return in_bit_[bit]; }

 private:
  std::vector<Pairs> in_bit_;
  size_t count_ = 0;
};

struct WalkSample {
  /// The two ends of each step.
  Differences steps;
  /// States that two walks reached after as many steps. They stand for the states of one level.
  Differences levels;
};

WalkSample sample_walks(const TransitionSystem& system, const Symmetry* symmetry, Budget& budget) {
  constexpr size_t walks = 256;
  constexpr size_t longest_walk = Differences::most_pairs / walks;
  // The first levels are small, so it does not matter how they are shared out.
  constexpr size_t first_level = 8;
  constexpr double most_seconds = 0.2;
  const ModelSignature& signature = system.signature();
  const size_t words = signature.words();
  BatchBuffers buffers(signature, symmetry, budget.stop_flag(), budget.memory());
  Successors& successors = buffers.successors;
  successors.keep_self_loops = true;
  Random random(0);
  const Instant start = std::chrono::steady_clock::now();
  const auto has_time = [&] { return seconds_since(start) < most_seconds; };
  const auto any_successor = [&](std::vector<Word> state, Range steps) {
    const std::vector<Word> source = state;
    uint64_t seen = 0;
    expand_all(system, {source.data(), 1}, steps, successors, [&] {
      seen += successors.count;
      if (const uint64_t row = seen > 0 ? random.below(seen) : 0; row < successors.count) {
        buffers.canonicalise_successors();
        std::copy_n(successors.state(row), words, state.begin());
      }
      return has_time();
    });
    return state;
  };

  WalkSample sample{Differences(words), Differences(words)};
  std::vector<std::vector<Word>> states(walks, std::vector<Word>(words));
  for (size_t level = 0; level < first_level + longest_walk; ++level) {
    for (size_t walk = 0; walk < walks && has_time(); ++walk) {
      std::vector<Word> next = any_successor(states[walk], level == 0 ? signature.starts : signature.steps);
      if (level >= first_level) sample.steps.add(states[walk], next);
      if (level >= first_level && walk > 0) sample.levels.add(next, states[random.below(walk)]);
      states[walk] = std::move(next);
    }
  }
  return sample;
}

/// Greedily takes the bits that tell the most states of a level apart for the steps that change them. Returns nothing
/// if the sample is too small to tell, or if most steps change the bits that it takes.
std::vector<Word> cheapest_mask(const WalkSample& sample, unsigned ranks) {
  // If one pair in so many has the same bits, two ranks' shares differ from a half by about a thirtieth.
  const size_t pairs_for_each_tie = size_t{1024} * (ranks - 1);
  if (sample.levels.count() < Differences::most_pairs / 8) return {};
  Differences::Pairs told_apart(Differences::most_pairs);
  Differences::Pairs changed(Differences::most_pairs);
  while ((sample.levels.count() - told_apart.count()) * pairs_for_each_tie > sample.levels.count()) {
    const auto worth = [&](size_t bit) {
      return static_cast<double>((sample.levels.in_bit(bit) - told_apart).count()) /
             static_cast<double>(1 + (sample.steps.in_bit(bit) - changed).count());
    };
    std::vector<double> worths(sample.steps.bits());
    for (size_t bit = 0; bit < worths.size(); ++bit) worths[bit] = worth(bit);
    const auto best = static_cast<size_t>(std::ranges::max_element(worths) - worths.begin());
    told_apart |= sample.levels.in_bit(best);
    changed |= sample.steps.in_bit(best);
    if (4 * changed.count() > 3 * sample.steps.count()) return {};
  }
  // Bits that cost nothing more are taken too. Some vary only in parts of the model that the walks have not reached.
  std::vector<Word> mask(sample.steps.bits() / 64);
  for (size_t bit = 0; bit < sample.steps.bits(); ++bit) {
    if (sample.steps.in_bit(bit).is_subset_of(changed)) set_bits(mask.data(), bit, 1, 1);
  }
  return mask;
}

}  // namespace

void Partition::choose_bits(Cluster& cluster, const TransitionSystem& system, const Symmetry* symmetry,
                            Budget& budget) {
  constexpr size_t widest_state = 64;
  if (ranks_ == 1 || mask_.size() > widest_state) return;
  const std::vector<Message> masks = cluster.gather("partition", [&](Message& own) {
    if (cluster.rank() == 0) own = cheapest_mask(sample_walks(system, symmetry, budget), ranks_);
  });
  if (!masks[0].empty()) mask_ = masks[0];
}

bool Partition::is_uneven(uint64_t most, uint64_t all) const {
  // The bits still have their first values in many of the first states.
  constexpr uint64_t least_share = uint64_t{1} << 20;
  const bool is_whole = std::ranges::all_of(mask_, [](Word word) { return word == ~Word{0}; });
  return !is_whole && most >= least_share && most > all / ranks_ * 8 / 7;
}

}  // namespace vervet
