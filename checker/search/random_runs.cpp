#include "search/random_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "search/batch_buffers.hpp"
#include "search/visited_graph.hpp"
#include "support/random.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

/// SplitMix64 (Steele, Lea and Flood, 2014). Each walker needs a stream of its own, and `Random` is too large for that.
class SplitMix {
 public:
  explicit SplitMix(uint64_t seed = 0) : state_(seed) {}

  static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }
  uint64_t bits() { return mix(state_ += 0x9E3779B97F4A7C15); }
  uint64_t below(uint64_t limit) {
    __extension__ const unsigned __int128 product = static_cast<unsigned __int128>(bits()) * limit;
    return static_cast<uint64_t>(product >> 64);
  }

 private:
  uint64_t state_;
};

/// How a walker chooses for a while.
struct Bias {
  uint64_t salt = 0;
  /// The shares of the actions and of the steps that are starved, in units of 2^-32.
  uint32_t starved_actions = 0;
  uint32_t starved_steps = 0;
  /// Each action's weight is doubled up to this many times. It is one less than a power of two.
  uint8_t most_doublings = 0;
  /// Whether an action with many enabled steps is picked more often than one with few.
  bool counts_each_step = false;
  uint32_t steps_left = 0;
};

Bias random_bias(const ModelSignature& signature, SplitMix& random) {
  const auto share = [](uint64_t some, uint64_t all) {
    return static_cast<uint32_t>((some << 32) / std::max(all, 2 * some));
  };
  Bias bias{.salt = random.bits()};
  const uint64_t kind = random.below(8);
  if (kind == 1) bias.most_doublings = 7;
  if (kind == 2 || kind == 3) bias.starved_actions = share(kind, signature.actions.size());
  if (kind == 4) bias.starved_actions = share(1, 2);
  if (kind == 5 || kind == 6) bias.starved_steps = share(uint64_t{1} << random.below(3), signature.steps.size());
  if (kind == 7) bias.starved_steps = share(1, uint64_t{2} << random.below(3));
  bias.counts_each_step = kind != 0 && random.below(2) == 0;
  // Some faults need one bias for a whole run, and others need one to fill a queue and another to drain it.
  bias.steps_left = random.below(3) != 0 ? UINT32_MAX : uint32_t{8} << random.below(8);
  return bias;
}

/// Logarithms are to base 2, in units of 1/256.
constexpr uint64_t log_of_two = 256;
uint64_t fixed_log(double value) { return static_cast<uint64_t>((std::log2(value) + 8) * log_of_two); }

/// Quantiles of the Gumbel distribution. If one is added to the logarithm of each weight, the greatest sum belongs to
/// each choice in proportion to its weight.
using GumbelTable = std::array<uint16_t, 4096>;
const GumbelTable& gumbel_table() {
  static const GumbelTable table = [] {
    GumbelTable quantiles{};
    for (size_t i = 0; i < quantiles.size(); ++i) {
      const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(quantiles.size());
      quantiles[i] = static_cast<uint16_t>(fixed_log(-1 / std::log(share)));
    }
    return quantiles;
  }();
  return table;
}

/// What the choice needs to know of a step. The product of a word and a walker's salt is a random draw.
struct StepOffer {
  uint64_t action_word = 0;
  uint64_t step_word = 0;
  uint64_t log_weight = 0;
};

struct Walker {
  static constexpr uint32_t no_row = UINT32_MAX;

  SplitMix random;
  Bias bias;
  uint64_t salt_of_round = 0;
  /// The highest priority in this round, its step, and its row while that is in the buffer of successors.
  uint64_t best = 0;
  StepId step = no_step;
  uint32_t row = no_row;
  /// The round in which its present run started.
  uint32_t first_round = 0;

  /// Its parts are whether the step is not starved, a draw for its action, and one for the step. It is never zero.
  /// There are no branches here, because none could be predicted.
  uint64_t priority(const StepOffer& offer, const GumbelTable& gumbel) const {
    const uint64_t of_action = (bias.salt * offer.action_word) >> 32;
    const uint64_t of_step = (bias.salt * offer.step_word) >> 32;
    const uint64_t is_fed = uint64_t{of_action >= bias.starved_actions} & uint64_t{of_step >= bias.starved_steps};
    const uint64_t word = offer.action_word + ((offer.step_word << 1) * uint64_t{bias.counts_each_step});
    const uint64_t draw =
        gumbel[(salt_of_round * word) >> 52] + offer.log_weight + ((of_action & bias.most_doublings) * log_of_two);
    return (is_fed << 63) | (draw << 32) | ((salt_of_round * offer.step_word) >> 32) | 1;
  }
};

SearchStatus status_before_runs(const ModelSignature& signature, const RunOptions& options) {
  SearchStatus status;
  for (const PropertyInfo& property : signature.properties) {
    const size_t instances = property.heading.kind == PropertyKind::Reachable ? property.instances : 0;
    // Runs cannot show vacuity, so only a witness needs its triggers.
    const bool is_sought = instances > 0 && options.seeks_witnesses;
    status.properties.push_back({.triggered = std::vector<bool>(property.triggers.size(), !is_sought),
                                 .reached = std::vector<bool>(instances, !is_sought)});
  }
  return status;
}

class Walkers {
 public:
  Walkers(const TransitionSystem& system, const RunOptions& options, const RunGroup& group, VisitedGraph* visited,
          const std::atomic<bool>& stop)
      : system_(system),
        signature_(system.signature()),
        options_(options),
        visited_(visited),
        words_(signature_.words()),
        count_(group.walkers),
        length_(group.length),
        result_{.status = status_before_runs(signature_, options),
                .cuts = std::vector<uint64_t>(signature_.assumptions.size())},
        monitor_(system, options.properties, options.deadlock, result_.status, stop),
        successors_(signature_, BatchSizes(signature_).successors),
        random_(group.seed),
        walkers_(count_),
        states_(count_ * words_),
        next_states_(count_ * words_),
        taken_((size_t{length_} + 1) * count_) {
    successors_.stop = &stop;
    for (const ActionInfo& action : signature_.actions)
      log_weights_.push_back(fixed_log(std::max(action.traits.weight, 1U)));
    for (Walker& walker : walkers_) walker.random = SplitMix(random_.bits());
  }

  GroupResult run(const std::atomic<bool>& cancel) && {
    try {
      sample_starts();
      for (; !starts_.empty() && round_ < length_ && !cancel.load(std::memory_order_relaxed); ++round_) {
        advance();
        inspect_and_pick();
        collect_findings();
        result_.steps += count_;
      }
    } catch (const Stopped&) {
      // The round that was cut short is dropped, and what the others found stands.
      length_ = round_;
    }
    return std::move(result_);
  }

 private:
  /// Keeps as many of the initial states as there are walkers.
  void sample_starts() {
    uint64_t seen = 0;
    const StateBatch blank{states_.data(), 1};
    expand_all(system_, blank, signature_.starts, successors_, [&] {
      monitor_.inspect_steps(blank, successors_, before_starts);
      count_cuts();
      for (uint32_t row = 0; row < successors_.count; ++row, ++seen) {
        const uint64_t place = seen < count_ ? seen : random_.below(seen + 1);
        if (place >= count_) continue;
        starts_.resize(std::max<size_t>(starts_.size(), place + 1));
        start_states_.resize(starts_.size() * words_);
        starts_[place] = successors_.origins[row].step;
        std::copy_n(successors_.state(row), words_, &start_states_[place * words_]);
      }
      return true;
    });
    collect_findings();
    for (size_t i = 0; visited_ != nullptr && i < starts_.size(); ++i)
      visited_->add_start(starts_[i], &start_states_[i * words_]);
  }

  /// Each walker takes the step that it picked, or else a start.
  void advance() {
    for (uint32_t i = 0; i < count_; ++i) {
      Walker& walker = walkers_[i];
      StepId step = std::exchange(walker.step, no_step);
      walker.best = 0;
      walker.salt_of_round = walker.random.bits();
      if (step == no_step) {
        const size_t start = round_ == 0 ? i % starts_.size() : walker.random.below(starts_.size());
        std::copy_n(&start_states_[start * words_], words_, &next_states_[i * words_]);
        step = starts_[start];
        walker.first_round = round_;
        walker.bias.steps_left = 0;
        ++result_.runs;
      }
      if (walker.bias.steps_left == 0) walker.bias = random_bias(signature_, walker.random);
      --walker.bias.steps_left;
      taken_[(size_t{round_} * count_) + i] = step;
      result_.longest_run = std::max<uint64_t>(result_.longest_run, round_ - walker.first_round);
    }
    states_.swap(next_states_);
  }

  void inspect_and_pick() {
    const StateBatch states{states_.data(), count_};
    if (visited_ != nullptr) visited_->add(states);
    std::fill_n(successors_.moved.begin(), count_, 0);
    successors_.keep_self_loops = monitor_.needs_self_loops();
    monitor_.inspect_states(states, round_);
    expand_all(system_, states, signature_.steps, successors_, [&] {
      monitor_.inspect_steps(states, successors_, round_);
      count_cuts();
      offer_successors();
      return true;
    });
    monitor_.inspect_for_deadlock(states, successors_, round_);
    throw_if_set(successors_.stop);
  }

  void offer_successors() {
    const GumbelTable& gumbel = gumbel_table();
    const uint32_t rows = successors_.count;
    const TransitionSource* origins = successors_.origins.data();
    size_t action = 0;
    for (uint32_t row = 0; row < rows;) {
      const StepId step = origins[row].step;
      if (!signature_.actions[action].steps.contains(number_of(step))) action = signature_.action_index(step);
      const StepOffer offer{SplitMix::mix(~action) | 1, SplitMix::mix(uint64_t{number_of(step)} + 1) | 1,
                            log_weights_[action]};
      for (; row < rows && origins[row].step == step; ++row) {
        const uint32_t source = origins[row].source;
        if (successors_.keep_self_loops && is_same(successors_.state(row), &states_[source * words_])) continue;
        Walker& walker = walkers_[source];
        const uint64_t priority = walker.priority(offer, gumbel);
        const uint32_t if_better = 0U - uint32_t{priority > walker.best};
        walker.row ^= (walker.row ^ row) & if_better;
        walker.best = std::max(walker.best, priority);
      }
    }
    for (uint32_t i = 0; i < count_; ++i) {
      const uint32_t row = std::exchange(walkers_[i].row, Walker::no_row);
      if (row == Walker::no_row) continue;
      walkers_[i].step = origins[row].step;
      std::copy_n(successors_.state(row), words_, &next_states_[i * words_]);
    }
  }

  bool is_same(const Word* a, const Word* b) const {
    return *a == *b && (words_ == 1 || std::equal(a + 1, a + words_, b + 1));
  }

  void count_cuts() {
    for (const Cut& cut : successors_.cuts) ++result_.cuts[cut.assumption];
  }

  void collect_findings() {
    std::map<Target, Candidate> candidates;
    monitor_.merge_into(result_.status, candidates);
    for (auto& [target, end] : candidates) {
      const PropertyHeading& heading = target.heading_in(signature_);
      std::erase_if(result_.found, [&](const FoundRun& old) { return &old.target.heading_in(signature_) == &heading; });
      // The group goes on a little, because one fault often breaks several properties.
      if (options_.fail_fast && target.kind != Target::Kind::Witness && heading.expected != Result::Violated)
        length_ = std::min(length_, (2 * round_) + 32);
      std::vector<StepId> steps = steps_to(end);
      result_.found.push_back({std::move(end), target, std::move(steps)});
    }
  }

  std::vector<StepId> steps_to(const Candidate& end) const {
    std::vector<StepId> steps;
    if (end.level != before_starts) {
      uint32_t there = 0;
      while (!is_same(end.state.data(), &states_[there * words_])) ++there;
      for (size_t round = walkers_[there].first_round; round <= round_; ++round)
        steps.push_back(taken_[(round * count_) + there]);
    }
    if (end.step != no_step) steps.push_back(end.step);
    return steps;
  }

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const RunOptions& options_;
  VisitedGraph* visited_;
  size_t words_;
  uint32_t count_;
  uint32_t length_;
  uint32_t round_ = 0;
  GroupResult result_;
  SafetyMonitor monitor_;
  Successors successors_;
  SplitMix random_;
  std::vector<Walker> walkers_;
  std::vector<uint64_t> log_weights_;
  std::vector<StepId> starts_;
  std::vector<Word> start_states_;
  std::vector<Word> states_;
  std::vector<Word> next_states_;
  /// For each round, the step that brought each walker to its state.
  std::vector<StepId> taken_;
};

}  // namespace

RunGroup run_group(const ModelSignature& signature, uint64_t seed, uint32_t shard, uint64_t number,
                   uint64_t most_steps) {
  constexpr std::array<RunGroup, 4> usual{{{0, 64, 512}, {0, 32, 2048}, {0, 512, 64}, {0, 128, 512}}};
  RunGroup group = usual[number % usual.size()];
  if (number % 16 == 10) group = {0, 16, 16'384};
  if (number % 128 == 50) group = {0, 8, 131'072};
  group.seed = Random(seed, fmt::format("runs {} {}", shard, number)).bits();
  // A trace holds every state of its run.
  constexpr uint64_t most_words_in_trace = uint64_t{1} << 23;
  const uint64_t longest = std::min(most_steps, std::max<uint64_t>(64, most_words_in_trace / signature.words()));
  group.length = static_cast<uint32_t>(std::min<uint64_t>(group.length, longest));
  group.walkers = static_cast<uint32_t>(
      std::min<uint64_t>({group.walkers, BatchSizes(signature).states, most_steps / group.length}));
  return group;
}

GroupResult take_runs(const TransitionSystem& system, const RunOptions& options, const RunGroup& group,
                      VisitedGraph* visited, const std::atomic<bool>& stop, const std::atomic<bool>& cancel) {
  return Walkers(system, options, group, visited, stop).run(cancel);
}

}  // namespace vervet
