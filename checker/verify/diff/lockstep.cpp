#include "verify/diff/lockstep.hpp"

#include <algorithm>
#include <utility>

namespace vervet {
namespace {

constexpr uint32_t disabled = UINT32_MAX;
constexpr uint32_t failed = UINT32_MAX - 1;

/// One model's part in a round.
struct Half {
  Half(const System& own, uint32_t room) : system(own), found(own.signature(), room) {}

  /// Tries up to `count` steps from `first`, and returns how many it tried.
  uint32_t run(StepId first, uint32_t count) {
    found.count = 0;
    found.faults.clear();
    if (first == no_step) return count;
    Range steps{number_of(first), number_of(first) + count};
    system.expand(batch, steps, found);
    return count - steps.size();
  }

  /// Takes its states out of the pair's, where they begin at bit `offset`.
  void extract(StateBatch pairs, size_t pair_words, uint64_t offset) {
    states.assign(pairs.count * found.words, 0);
    for (size_t i = 0; i < pairs.count; ++i)
      copy_bits(&states[i * found.words], 0, pairs.words + (i * pair_words), offset, system.signature().state_bits);
    batch = {states.data(), pairs.count};
  }

  const System& system;
  Successors found;
  std::vector<Word> states;
  StateBatch batch;
};

}  // namespace

struct Lockstep::Scratch {
  Half old_half;
  Half new_half;
  /// For each step and state of a round, which of the new model's successors it gave. All `disabled` between rounds.
  std::vector<uint32_t> outcomes;
};

/// Some steps of one stretch, in each state of a batch.
class Lockstep::Round {
 public:
  Round(const Lockstep& pair, Scratch& scratch, const Stretch& stretch, uint32_t first, Successors& out)
      : pair_(pair),
        old_(scratch.old_half),
        new_(scratch.new_half),
        outcomes_(scratch.outcomes),
        stretch_(stretch),
        first_(first),
        old_first_(stretch.in_model(stretch.old_first, first)),
        new_first_(stretch.in_model(stretch.new_first, first)),
        out_(out) {}

  /// Returns how many steps it tried.
  uint32_t run(uint32_t count) {
    const bool cannot_differ = stretch_.same_code && pair_.alignment_.same_layout;
    old_.found.keep_self_loops = !cannot_differ || out_.keep_self_loops;
    count = old_.run(old_first_, count);
    if (cannot_differ) {
      take_old();
      return count;
    }
    for (uint32_t tried = new_.run(new_first_, count); tried != count; tried = new_.run(new_first_, count)) {
      count = old_.run(old_first_, tried);
    }
    match();
    const bool saw_behaviour = old_.found.count < count * old_.batch.count || (stretch_.result && old_.found.count > 0);
    if (saw_behaviour && !pair_.compared_behaviour_) pair_.compared_behaviour_ = true;
    return count;
  }

 private:
  TransitionSource in_pair(TransitionSource origin, StepId first) const {
    return {origin.source, StepId{first_ + (number_of(origin.step) - number_of(first))}};
  }
  uint32_t& outcome(TransitionSource origin, StepId first) {
    return outcomes_[(size_t{number_of(origin.step) - number_of(first)} * old_.batch.count) + origin.source];
  }

  void take_old() {
    const Successors& found = old_.found;
    if (!found.faults.empty()) pair_.both_failed_ = true;
    std::copy_n(found.states.data(), found.count * found.words, out_.states.data() + (out_.count * out_.words));
    for (uint32_t i = 0; i < found.count; ++i) out_.origins[out_.count++] = in_pair(found.origins[i], old_first_);
  }

  void match() {
    const std::span new_origins(new_.found.origins.data(), new_.found.count);
    for (uint32_t i = 0; i < new_origins.size(); ++i) outcome(new_origins[i], new_first_) = i;
    for (const TransitionSource& fault : new_.found.faults) outcome(fault, new_first_) = failed;

    for (uint32_t i = 0; i < old_.found.count; ++i) {
      const TransitionSource origin = old_.found.origins[i];
      const uint32_t other = std::exchange(outcome(origin, old_first_), disabled);
      if (other < failed && agree(i, other)) {
        add(in_pair(origin, old_first_), i, other);
      } else if (other != failed || !is_at_bound(new_, origin)) {
        out_.faults.push_back(in_pair(origin, old_first_));
      }
    }
    for (const TransitionSource& fault : old_.found.faults) {
      const uint32_t other = std::exchange(outcome(fault, old_first_), disabled);
      if (other == failed) {
        pair_.both_failed_ = true;
      } else if (other == disabled || !is_at_bound(old_, fault)) {
        out_.faults.push_back(in_pair(fault, old_first_));
      }
    }
    const auto only_in_new = [&](const TransitionSource& origin) {
      if (std::exchange(outcome(origin, new_first_), disabled) != disabled)
        out_.faults.push_back(in_pair(origin, new_first_));
    };
    std::ranges::for_each(new_origins, only_in_new);
    std::ranges::for_each(new_.found.faults, only_in_new);
  }

  /// Two drawings that mean the same may have been given different bounds. `origin` is in the old model.
  bool is_at_bound(const Half& half, TransitionSource origin) const {
    if (!pair_.alignment_.has_bounds) return false;
    const StepId step = stretch_.in_model(&half == &old_ ? stretch_.old_first : stretch_.new_first,
                                          number_of(in_pair(origin, old_first_).step));
    if (!half.system.step_fault(half.batch.words + (origin.source * half.found.words), step).at_bound) return false;
    return pair_.met_bound_ = true;
  }

  bool agree(uint32_t old_index, uint32_t new_index) const {
    const Alignment& alignment = pair_.alignment_;
    if (stretch_.one_lacks_result) return false;
    if (stretch_.result &&
        !alignment.results[*stretch_.result].holds(old_.found.result(old_index), new_.found.result(new_index)))
      return false;
    const Word* a = old_.found.state(old_index);
    const Word* b = new_.found.state(new_index);
    if (alignment.same_layout) return a[0] == b[0] && std::equal(a + 1, a + out_.words, b + 1);
    return std::ranges::all_of(alignment.variables, [&](const Likeness& variable) { return variable.holds(a, b); });
  }

  void add(TransitionSource origin, uint32_t old_index, uint32_t new_index) {
    Word* state = out_.states.data() + (out_.count * out_.words);
    const Word* old_state = old_.found.state(old_index);
    for (size_t i = 0; i < out_.words; ++i) state[i] = i < old_.found.words ? old_state[i] : 0;
    if (!pair_.alignment_.same_layout) {
      copy_bits(state, pair_.old_.signature().state_bits, new_.found.state(new_index), 0,
                pair_.new_.signature().state_bits);
    }
    out_.origins[out_.count++] = origin;
  }

  const Lockstep& pair_;
  Half& old_;
  Half& new_;
  std::vector<uint32_t>& outcomes_;
  const Stretch& stretch_;
  uint32_t first_;
  StepId old_first_;
  StepId new_first_;
  Successors& out_;
};

Lockstep::Lockstep(const System& old_system, const System& new_system, const Alignment& alignment)
    : old_(old_system), new_(new_system), alignment_(alignment) {
  // Where states that agree are equal, one stands for both.
  signature_.state_bits = old_.signature().state_bits + (alignment.same_layout ? 0 : new_.signature().state_bits);
  signature_.machine_bits = signature_.state_bits;
  const auto numbered = [](uint32_t count) {
    return ActionInfo{.parameters = {{"number", count, false, Value::integer}}};
  };
  signature_.add_action(numbered(alignment.starts), true);
  signature_.add_action(numbered(alignment.steps - alignment.starts), false);
}

Lockstep::~Lockstep() = default;

void Lockstep::expand(StateBatch states, Range& steps, Successors& out) const {
  std::unique_ptr<Scratch> scratch;
  if (const std::scoped_lock lock(lending_); !spare_.empty()) {
    scratch = std::move(spare_.back());
    spare_.pop_back();
  }
  if (scratch == nullptr || scratch->outcomes.size() < out.capacity) {
    scratch = std::make_unique<Scratch>(
        Scratch{{old_, out.capacity}, {new_, out.capacity}, std::vector<uint32_t>(out.capacity, disabled)});
  }
  for (Half* half : {&scratch->old_half, &scratch->new_half}) {
    half->found.stop = out.stop;
    half->batch = states;
    if (!alignment_.same_layout)
      half->extract(states, out.words, half == &scratch->old_half ? 0 : old_.signature().state_bits);
  }

  out.count = 0;
  out.faults.clear();
  // Only so many rounds in one call, so that the caller keeps control.
  constexpr int most_rounds = 256;
  for (int round = 0; round < most_rounds && !steps.empty() && out.faults.empty(); ++round) {
    const Stretch& stretch = alignment_.stretch_of(steps.begin);
    const uint32_t count =
        std::min({steps.size(), stretch.steps.end - steps.begin, (out.capacity - out.count) / states.count});
    if (count == 0) break;
    steps.begin += Round(*this, *scratch, stretch, steps.begin, out).run(count);
  }
  const std::scoped_lock lock(lending_);
  spare_.push_back(std::move(scratch));
}

}  // namespace vervet
