#include "verify/diff/lockstep.hpp"

#include <algorithm>
#include <utility>

#include "verify/diff/outcomes.hpp"

namespace vervet {
namespace {

// The outcome of a step in the new model is one of these, or else the row of its successor.
constexpr uint32_t step_disabled = UINT32_MAX;
constexpr uint32_t step_failed = UINT32_MAX - 1;
constexpr uint32_t step_cut = UINT32_MAX - 2;

/// Copies one model's states, which begin at bit `offset`, out of those of the pair.
void extract_states(StateBatch pairs, size_t pair_words, uint64_t offset, const ModelSignature& model,
                    std::vector<Word>& states) {
  states.assign(pairs.count * model.words(), 0);
  for (size_t i = 0; i < pairs.count; ++i) {
    copy_bits(&states[i * model.words()], 0, pairs.words + (i * pair_words), offset, model.state_bits);
  }
}

/// One model's states in a batch of the pair, and its transitions from them.
struct ModelBatch {
  ModelBatch(const TransitionSystem& model, uint32_t room) : system(model), found(model.signature(), room) {}

  /// Tries up to `count` steps from `first`, and returns how many it tried.
  uint32_t expand(StepId first, uint32_t count) {
    found.clear();
    first_step = first;
    if (first == no_step) return count;
    Range steps{number_of(first), number_of(first) + count};
    system.expand(batch, steps, found);
    return count - steps.size();
  }

  /// The position of a transition's step among those that were tried, which is the same in both models.
  uint32_t step_index(TransitionSource origin) const { return number_of(origin.step) - number_of(first_step); }

  const TransitionSystem& system;
  Successors found;
  std::vector<Word> states;
  StateBatch batch;
  StepId first_step = no_step;
};

}  // namespace

struct Lockstep::Scratch {
  ModelBatch old_model;
  ModelBatch new_model;
  /// The new model's outcome for each step and state. Between comparisons, all are `step_disabled`.
  std::vector<uint32_t> outcomes;
};

/// Takes some steps of one mapping in both models, in each state of a batch.
class Lockstep::StepComparison {
 public:
  StepComparison(const Lockstep& pair, Scratch& scratch, const StepMapping& mapping, uint32_t first, Successors& out)
      : pair_(pair),
        old_(scratch.old_model),
        new_(scratch.new_model),
        outcomes_(scratch.outcomes),
        mapping_(mapping),
        first_(first),
        out_(out) {}

  /// Tries up to `count` steps, and returns how many it tried.
  uint32_t run(uint32_t count) {
    const bool cannot_differ = mapping_.comparing.same_code && pair_.alignment_.same_layout;
    old_.found.keep_self_loops = !cannot_differ || out_.keep_self_loops;
    count = old_.expand(mapping_.in_old(first_), count);
    if (cannot_differ) {
      copy_old_transitions();
      return count;
    }
    // Either model may try fewer steps than it is asked to, and both must have tried the same ones.
    while (true) {
      const uint32_t tried = new_.expand(mapping_.in_new(first_), count);
      if (tried == count) break;
      count = old_.expand(mapping_.in_old(first_), tried);
    }
    match_transitions();
    const bool some_were_disabled = old_.found.count < count * old_.batch.count;
    const bool had_result = mapping_.comparing.result && old_.found.count > 0;
    // Reading it first keeps the threads from all writing to one cache line.
    if ((some_were_disabled || had_result) && !pair_.compared_behaviour_) pair_.compared_behaviour_ = true;
    return count;
  }

 private:
  TransitionSource in_pair(const ModelBatch& model, TransitionSource origin) const {
    return {origin.source, StepId{first_ + model.step_index(origin)}};
  }
  uint32_t& outcome(const ModelBatch& model, TransitionSource origin) {
    return outcomes_[(size_t{model.step_index(origin)} * model.batch.count) + origin.source];
  }
  uint32_t take_outcome(const ModelBatch& model, TransitionSource origin) {
    return std::exchange(outcome(model, origin), step_disabled);
  }

  void copy_old_transitions() {
    const Successors& found = old_.found;
    if (!found.faults.empty()) pair_.both_failed_ = true;
    for (const auto& [origin, assumption] : found.cuts) out_.cuts.push_back({in_pair(old_, origin), assumption});
    std::copy_n(found.states.data(), found.count * found.words, out_.states.data() + (out_.count * out_.words));
    for (uint32_t i = 0; i < found.count; ++i) out_.origins[out_.count++] = in_pair(old_, found.origins[i]);
  }

  void match_transitions() {
    const std::span new_origins(new_.found.origins.data(), new_.found.count);
    for (uint32_t row = 0; row < new_origins.size(); ++row) outcome(new_, new_origins[row]) = row;
    for (const TransitionSource& fault : new_.found.faults) outcome(new_, fault) = step_failed;
    for (const Cut& cut : new_.found.cuts) outcome(new_, cut.origin) = step_cut;

    for (uint32_t row = 0; row < old_.found.count; ++row) {
      const TransitionSource origin = in_pair(old_, old_.found.origins[row]);
      const uint32_t in_new = take_outcome(old_, old_.found.origins[row]);
      if (in_new < step_cut && agree(row, in_new)) {
        pair_.add_transition(origin, old_.found.state(row), new_.found.state(in_new), out_);
      } else if (in_new == step_failed) {
        add_one_sided_fault(new_, origin, mapping_.in_new(number_of(origin.step)));
      } else {
        out_.faults.push_back(origin);
      }
    }
    for (const TransitionSource& fault : old_.found.faults) {
      const uint32_t in_new = take_outcome(old_, fault);
      if (in_new == step_failed) {
        pair_.both_failed_ = true;
      } else if (in_new == step_disabled) {
        out_.faults.push_back(in_pair(old_, fault));
      } else {
        add_one_sided_fault(old_, in_pair(old_, fault), fault.step);
      }
    }
    for (const auto& [origin, assumption] : old_.found.cuts) {
      if (take_outcome(old_, origin) == step_cut) {
        out_.cuts.push_back({in_pair(old_, origin), assumption});
      } else {
        out_.faults.push_back(in_pair(old_, origin));
      }
    }
    const auto add_if_only_in_new = [&](const TransitionSource& origin) {
      if (take_outcome(new_, origin) != step_disabled) out_.faults.push_back(in_pair(new_, origin));
    };
    std::ranges::for_each(new_origins, add_if_only_in_new);
    std::ranges::for_each(new_.found.faults, add_if_only_in_new);
    for (const Cut& cut : new_.found.cuts) add_if_only_in_new(cut.origin);
  }

  /// A step that fails only in `model` is a difference, unless a bound cut it. Two models that mean the same may have
  /// been given different bounds.
  void add_one_sided_fault(const ModelBatch& model, TransitionSource origin, StepId step) {
    const Word* state = model.batch.words + (origin.source * model.found.words);
    const bool is_stopped = out_.stop != nullptr && *out_.stop;
    if (pair_.alignment_.has_bounds && !is_stopped && model.system.step_fault(state, step).is_cut) {
      pair_.met_bound_ = true;
    } else {
      out_.faults.push_back(origin);
    }
  }

  bool agree(uint32_t old_row, uint32_t new_row) const {
    return pair_.alignment_.steps_agree(mapping_.comparing, {old_.found.state(old_row), old_.found.words},
                                        old_.found.result(old_row), new_.found.state(new_row),
                                        new_.found.result(new_row));
  }

  const Lockstep& pair_;
  ModelBatch& old_;
  ModelBatch& new_;
  std::vector<uint32_t>& outcomes_;
  const StepMapping& mapping_;
  uint32_t first_;
  Successors& out_;
};

Lockstep::Lockstep(const TransitionSystem& old_system, const TransitionSystem& new_system, const Alignment& alignment)
    : old_(old_system), new_(new_system), alignment_(alignment) {
  // Where states that agree are equal, one stands for both.
  signature_.state_bits = new_offset() + new_.signature().state_bits;
  signature_.machine_bits = signature_.state_bits;
  const auto numbered = [](uint32_t count) {
    return ActionInfo{.parameters = {{"number", count, false, Value::integer}}};
  };
  signature_.add_action(numbered(alignment.starts), true);
  signature_.add_action(numbered(alignment.steps - alignment.starts), false);
  signature_.assumptions = old_.signature().assumptions;
  signature_.predicates.push_back({.can_fail = false});
  signature_.properties.push_back({.formula = {.op = Formula::Op::Atom}});
}

Lockstep::~Lockstep() = default;

std::unique_ptr<Lockstep::Scratch> Lockstep::borrow_scratch(uint32_t capacity) const {
  const std::scoped_lock lock(scratch_mutex_);
  while (!spare_scratch_.empty()) {
    std::unique_ptr<Scratch> scratch = std::move(spare_scratch_.back());
    spare_scratch_.pop_back();
    if (scratch->outcomes.size() >= capacity) return scratch;
  }
  return std::make_unique<Scratch>(
      Scratch{{old_, capacity}, {new_, capacity}, std::vector<uint32_t>(capacity, step_disabled)});
}

void Lockstep::add_transition(TransitionSource origin, const Word* old_state, const Word* new_state,
                              Successors& out) const {
  Word* state = out.states.data() + (out.count * out.words);
  const size_t old_words = old_.signature().words();
  for (size_t i = 0; i < out.words; ++i) state[i] = i < old_words ? old_state[i] : 0;
  if (!alignment_.same_layout) copy_bits(state, new_offset(), new_state, 0, new_.signature().state_bits);
  out.origins[out.count++] = origin;
}

void Lockstep::compare_outcomes(const Scratch& scratch, const StepMapping& mapping, Range steps,
                                Successors& out) const {
  OutcomeMatcher matcher(old_, new_, alignment_, mapping, out.stop);
  const bool of_old = matcher.is_of_old();
  const auto state_in = [](const ModelBatch& model, uint32_t source) {
    return model.batch.words + (source * model.found.words);
  };
  for (uint32_t source = 0; source < scratch.old_model.batch.count; ++source) {
    const auto matches = matcher.match(state_in(scratch.old_model, source), state_in(scratch.new_model, source), steps);
    if ((matches.empty() || mapping.comparing.result) && !compared_behaviour_) compared_behaviour_ = true;
    for (const OutcomeMatcher::Match& match : matches) {
      const uint32_t index = number_of(match.own.step) - number_of(of_old ? mapping.old_first : mapping.new_first);
      const TransitionSource origin{source, StepId{mapping.steps.begin + index}};
      if (!match.agrees) {
        out.faults.push_back(origin);
        continue;
      }
      const StepOutcome& in_old = of_old ? match.own : *match.partner;
      const StepOutcome& in_new = of_old ? *match.partner : match.own;
      switch (match.own.kind) {
        case StepOutcome::Kind::Taken: add_transition(origin, in_old.state.data(), in_new.state.data(), out); break;
        case StepOutcome::Kind::Failed: both_failed_ = true; break;
        case StepOutcome::Kind::Cut:
          if (of_old) out.cuts.push_back({origin, in_old.assumption});
          break;
      }
    }
  }
}

Lockstep::Steps Lockstep::steps_of(const Word* state, StepId step) const {
  const uint32_t number = number_of(step);
  const StepMapping& mapping = alignment_.mapping_of(number);
  Steps steps{mapping.in_old(number), mapping.in_new(number)};
  if (!mapping.comparing.by_outcome) return steps;
  std::vector<Word> old_state;
  std::vector<Word> new_state;
  extract_states({state, 1}, signature_.words(), 0, old_.signature(), old_state);
  extract_states({state, 1}, signature_.words(), new_offset(), new_.signature(), new_state);
  OutcomeMatcher matcher(old_, new_, alignment_, mapping, nullptr);
  const OutcomeMatcher::Match match = matcher.match(old_state.data(), new_state.data(), {number, number + 1}).at(0);
  if (match.partner != nullptr) (matcher.is_of_old() ? steps.in_new : steps.in_old) = match.partner->step;
  steps.is_guess = match.is_guess;
  return steps;
}

void Lockstep::expand(StateBatch states, Range& steps, Successors& out) const {
  std::unique_ptr<Scratch> scratch = borrow_scratch(out.capacity);
  const auto prepare = [&](ModelBatch& model, uint64_t offset) {
    model.found.stop = out.stop;
    model.batch = states;
    if (alignment_.same_layout) return;
    extract_states(states, out.words, offset, model.system.signature(), model.states);
    model.batch.words = model.states.data();
  };
  prepare(scratch->old_model, 0);
  prepare(scratch->new_model, new_offset());

  out.clear();
  // One call makes only so many comparisons, so that the caller keeps control.
  constexpr int most_comparisons = 256;
  for (int made = 0; made < most_comparisons && !steps.empty() && out.faults.empty(); ++made) {
    const StepMapping& mapping = alignment_.mapping_of(steps.begin);
    const uint32_t room = (out.capacity - out.count) / states.count;
    const uint32_t count = std::min({steps.size(), mapping.steps.end - steps.begin, room});
    if (count == 0) break;
    if (mapping.comparing.by_outcome) {
      compare_outcomes(*scratch, mapping, {steps.begin, steps.begin + count}, out);
      steps.begin += count;
      continue;
    }
    steps.begin += StepComparison(*this, *scratch, mapping, steps.begin, out).run(count);
  }
  const std::scoped_lock lock(scratch_mutex_);
  spare_scratch_.push_back(std::move(scratch));
}

void Lockstep::test(PredicateId /*predicate*/, Range /*instances*/, const PredicateBatch& cases, Truth* out) const {
  std::vector<Word> old_states;
  std::vector<Word> new_states;
  extract_states({cases.states, cases.count}, signature_.words(), 0, old_.signature(), old_states);
  extract_states({cases.states, cases.count}, signature_.words(), new_offset(), new_.signature(), new_states);
  for (size_t i = 0; i < cases.count; ++i) {
    const bool agree = alignment_.functions_agree(&old_states[i * old_.signature().words()],
                                                  &new_states[i * new_.signature().words()], cases.stop);
    out[i] = agree ? Truth::True : Truth::False;
  }
}

}  // namespace vervet
