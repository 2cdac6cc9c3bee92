#include "codegen/refinement_mapping.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "system/expansion.hpp"
#include "system/shown_trace.hpp"

namespace vervet::codegen {
namespace {

std::vector<Range> common_steps(std::span<const Range> some, std::span<const Range> others) {
  std::vector<Range> common;
  for (const Range a : some) {
    for (const Range b : others) {
      if (a.begin < b.end && b.begin < a.end) common.push_back({std::max(a.begin, b.begin), std::min(a.end, b.end)});
    }
  }
  return common;
}

std::vector<uint32_t> positions_of_true(const std::vector<bool>& flags) {
  std::vector<uint32_t> positions;
  for (uint32_t i = 0; i < flags.size(); ++i) {
    if (flags[i]) positions.push_back(i);
  }
  return positions;
}

/// How many states the steps of a batch leave from.
size_t count_sources(const PredicateBatch& cases) {
  uint32_t count = 0;
  for (uint32_t row = 0; row < cases.count; ++row) count = std::max(count, cases.origins[row].source + 1);
  return count;
}

/// The rows that take each step.
std::map<StepId, std::vector<uint32_t>> rows_by_step(const PredicateBatch& cases, const std::vector<bool>& wanted) {
  std::map<StepId, std::vector<uint32_t>> rows;
  for (const uint32_t row : positions_of_true(wanted)) rows[cases.origins[row].step].push_back(row);
  return rows;
}

/// Takes the steps in some states, which are `words` apart, a batch at a time. `visit` gets the first of the batch.
template <class Visit>
void expand_some(const TransitionSystem& system, const Word* states, std::span<const uint32_t> sources,
                 std::span<const Range> steps, const std::atomic<bool>* stop, const Visit& visit) {
  uint64_t step_count = 0;
  for (const Range range : steps) step_count += range.size();
  if (sources.empty() || step_count == 0) return;
  const size_t words = system.signature().words();
  constexpr size_t most_words = 1 << 16;
  const size_t at_once = std::clamp<size_t>(most_words / words, 1, std::min<size_t>(max_batch, sources.size()));
  const size_t room =
      std::clamp<size_t>(std::min<size_t>(most_words / words, size_t{4} * max_batch), at_once, at_once * step_count);
  Successors out(system.signature(), static_cast<uint32_t>(room));
  out.stop = stop;
  std::vector<Word> batch(at_once * words);
  for (size_t first = 0; first < sources.size(); first += at_once) {
    const auto count = static_cast<uint32_t>(std::min(at_once, sources.size() - first));
    for (size_t i = 0; i < count; ++i) std::copy_n(states + (sources[first + i] * words), words, &batch[i * words]);
    for (const Range range : steps) {
      expand_all(system, {batch.data(), count}, range, out, [&] {
        visit(static_cast<uint32_t>(first), out);
        return true;
      });
    }
  }
}

}  // namespace

RefinementMapping::RefinementMapping(const CompiledModel& concrete, const ir::Refinement& refinement,
                                     std::unique_ptr<Projection> values, std::shared_ptr<const CompiledModel> abstract)
    : concrete_(concrete),
      refinement_(refinement),
      values_(std::move(values)),
      abstract_(std::move(abstract)),
      constraints_(ir::constraints_of(abstract_->model())) {
  const ir::Model& theirs = abstract_->model();
  for (const ir::Variable* variable : theirs.state) {
    if (variable->history) continue;
    translations_.emplace_back(*refinement.mapping[variables_.size()]->result, *variable->type);
    variables_.push_back(variable);
  }
  const ir::Model& ours = concrete.model();
  const auto info = [&](size_t action) { return &abstract_->signature().actions[theirs.starts.size() + action]; };
  namesakes_.resize(ours.actions.size());
  for (size_t index = 0; index < refinement.namesakes.size(); ++index) {
    const std::optional<size_t> other = refinement.namesakes[index];
    if (!other) continue;
    const ActionInfo& action = concrete.signature().actions[ours.starts.size() + index];
    Namesake& namesake =
        namesakes_[index].emplace(info(*other), match_arguments(ours.actions[index], theirs.actions[*other]));
    namesake.has_slots = action.has_slots() || namesake.action->has_slots();
    for (size_t i = 0; i < namesake.sources.size() && !namesake.has_slots; ++i)
      namesake.ranks.push_back(
          ir::match_values(action.parameters[namesake.sources[i]], namesake.action->parameters[i]));
    if (action.has_result)
      namesake.result.emplace(*ours.actions[index].effect->result, *theirs.actions[*other].effect->result);
  }
  for (size_t action = 0; action < theirs.actions.size(); ++action) {
    if (std::ranges::count(refinement.namesakes, action) == 0) hidden_steps_.push_back(info(action)->steps);
  }
}

RefinementMapping::Images RefinementMapping::images_of(const Word* states, size_t count,
                                                       const std::atomic<bool>* stop) const {
  const size_t words = abstract_->signature().words();
  const size_t our_words = concrete_.signature().words();
  Images images{words, std::vector<Word>(count * words), std::vector<bool>(count)};
  std::vector<Word> values(values_->words());
  for (size_t i = 0; i < count; ++i) {
    std::ranges::fill(values, 0);
    bool exists = !values_->project(states + (i * our_words), values.data(), stop);
    const Word* value = values.data();
    for (size_t variable = 0; exists && variable < variables_.size(); ++variable) {
      exists = translations_[variable].apply(value, 0, &images.states[i * words], variables_[variable]->offset);
      value += words_for(refinement_.mapping[variable]->result->bits);
    }
    images.exists[i] = exists;
  }
  return images;
}

bool RefinementMapping::is_same_state(const Word* a, const Word* b) const {
  const uint64_t bits = abstract_->signature().machine_bits;
  const uint64_t whole = bits / 64;
  return std::equal(a, a + whole, b) && get_bits(a, whole * 64, bits % 64) == get_bits(b, whole * 64, bits % 64);
}

const RefinementMapping::Namesake* RefinementMapping::namesake_of(StepId step) const {
  const auto& namesake = namesakes_[concrete_.signature().action_index(step) - concrete_.model().starts.size()];
  return namesake ? &*namesake : nullptr;
}

std::vector<Range> RefinementMapping::candidates_for(StepId step) const {
  const Namesake* namesake = namesake_of(step);
  if (namesake == nullptr) return hidden_steps_;
  if (namesake->has_slots) return {namesake->action->steps};
  const std::vector<uint32_t> ours = argument_ranks(concrete_.signature().action_of(step), step);
  std::vector<uint32_t> theirs;
  for (size_t i = 0; i < ours.size(); ++i) {
    if (theirs.emplace_back(namesake->ranks[i][ours[namesake->sources[i]]]) == ir::no_rank) return {};
  }
  const uint32_t first = number_of(step_with(*namesake->action, theirs));
  return {{first, first + namesake->action->outcomes}};
}

/// `abstract_step` is among the candidates for `step`.
bool RefinementMapping::has_same_arguments(const Word* state, StepId step, const Word* image,
                                           StepId abstract_step) const {
  const Namesake* namesake = namesake_of(step);
  if (namesake == nullptr || !namesake->has_slots) return true;
  const NamedValues ours = show_step(concrete_, state, step).arguments;
  const NamedValues theirs = show_step(*abstract_, image, abstract_step).arguments;
  for (size_t i = 0; i < theirs.size(); ++i) {
    if (ir::canonical_text(ours[namesake->sources[i]].second) != ir::canonical_text(theirs[i].second)) return false;
  }
  return true;
}

/// The step is among the constraint's.
bool RefinementMapping::is_part_of(const ir::RefinedConstraint& constraint, const Word* image, StepId step,
                                   const std::atomic<bool>* stop) const {
  if (!constraint.line) return true;
  const ModelSignature& signature = abstract_->signature();
  std::vector<Word> values;
  for (size_t rule = *constraint.line; rule < *constraint.line + constraint.steps.size(); ++rule) {
    if (signature.state_fairness[rule].action != signature.action_index(step)) continue;
    // A condition that is an error must not excuse us from the line.
    const Truth applies = abstract_->match_fairness(rule, image, step, values, stop);
    if (applies == Truth::Error || (applies == Truth::True && values[0] == constraint.values)) return true;
  }
  return false;
}

/// The `source` that the visitor gets is a position in `sources`.
void RefinementMapping::for_each_step(const Images& images, std::span<const uint32_t> sources,
                                      std::span<const Range> steps, const std::atomic<bool>* stop,
                                      const StepVisitor& visit) const {
  expand_some(*abstract_, images[0], sources, steps, stop, [&](uint32_t first, const Successors& out) {
    for (uint32_t i = 0; i < out.count; ++i)
      visit({first + out.origins[i].source, out.origins[i].step, out.state(i), out.result(i)});
    for (const Cut& cut : out.cuts)
      visit({.source = first + cut.origin.source, .step = cut.origin.step, .is_cut = true});
    for (const TransitionSource& fault : out.faults) visit({first + fault.source, fault.step});
  });
}

std::vector<RefinementMapping::Match> RefinementMapping::match_starts(const PredicateBatch& cases) const {
  const Images images = images_of(cases.states, cases.count, cases.stop);
  std::multimap<Word, uint32_t> by_first_word;
  const uint64_t first_bits = std::min<uint64_t>(64, abstract_->signature().machine_bits);
  for (const uint32_t i : positions_of_true(images.exists)) by_first_word.emplace(images[i][0], i);
  std::vector<Match> matches(cases.count, Match::No);
  bool is_cut = false;
  const Images blank{images.words, std::vector<Word>(images.words)};
  for_each_step(blank, std::array{0U}, std::array{abstract_->signature().starts}, cases.stop,
                [&](const AbstractStep& start) {
                  is_cut |= start.is_cut;
                  if (start.target == nullptr) return;
                  for (auto [entry, end] = by_first_word.equal_range(get_bits(start.target, 0, first_bits));
                       entry != end; ++entry) {
                    if (is_same_state(images[entry->second], start.target)) matches[entry->second] = Match::Yes;
                  }
                });
  if (is_cut) std::ranges::replace(matches, Match::No, Match::Unknown);
  return matches;
}

std::vector<RefinementMapping::Match> RefinementMapping::match_steps(const PredicateBatch& cases,
                                                                     const ir::RefinedConstraint* constraint) const {
  const ModelSignature& ours = concrete_.signature();
  const Images before = images_of(cases.states, count_sources(cases), cases.stop);
  const Images after = images_of(cases.targets, cases.count, cases.stop);
  std::vector<Match> matches(cases.count, Match::No);
  std::vector<bool> is_open(cases.count);
  for (uint32_t row = 0; row < cases.count; ++row) {
    const auto [source, step] = cases.origins[row];
    const bool stutters =
        after.exists[row] && is_same_state(before[source], after[row]) && namesake_of(step) == nullptr;
    // A state that has no image is blamed on the step or the start that led to it.
    if (constraint == nullptr && (!before.exists[source] || stutters)) matches[row] = Match::Yes;
    is_open[row] = before.exists[source] && matches[row] == Match::No;
  }
  std::vector<Word> result;
  for (const auto& group : rows_by_step(cases, is_open)) {
    const StepId step = group.first;
    const std::vector<uint32_t>& rows = group.second;
    const Namesake* namesake = namesake_of(step);
    const auto has_result = [&](uint32_t row, const Word* wanted) {
      if (namesake == nullptr || !namesake->result) return true;
      const ir::Model& theirs = abstract_->model();
      const size_t action = abstract_->signature().action_index(StepId{namesake->action->steps.begin});
      const uint64_t bits = theirs.actions[action - theirs.starts.size()].effect->result->bits;
      result.assign(words_for(bits), 0);
      if (!namesake->result->apply(cases.results + (row * ours.result_words), 0, result.data(), 0)) return false;
      for (uint64_t at = 0; at < bits; at += 64) {
        if (result[at / 64] != get_bits(wanted, at, std::min<uint64_t>(64, bits - at))) return false;
      }
      return true;
    };
    std::vector<uint32_t> sources;
    for (const uint32_t row : rows) sources.push_back(cases.origins[row].source);
    std::vector<Range> candidates = candidates_for(step);
    if (constraint != nullptr) candidates = common_steps(candidates, constraint->steps);
    for_each_step(before, sources, candidates, cases.stop, [&](const AbstractStep& candidate) {
      const uint32_t row = rows[candidate.source];
      const uint32_t source = sources[candidate.source];
      const bool has_same_effect = candidate.target != nullptr && after.exists[row] &&
                                   is_same_state(candidate.target, after[row]) && has_result(row, candidate.result);
      if (matches[row] == Match::Yes || (!has_same_effect && !candidate.is_cut)) return;
      if (!has_same_arguments(cases.states + (source * ours.words()), step, before[source], candidate.step)) return;
      if (constraint == nullptr || is_part_of(*constraint, before[source], candidate.step, cases.stop))
        matches[row] = has_same_effect ? Match::Yes : Match::Unknown;
    });
  }
  return matches;
}

std::vector<RefinementMapping::Match> RefinementMapping::find_enabled(const PredicateBatch& cases,
                                                                      const ir::RefinedConstraint& constraint) const {
  const Images images = images_of(cases.states, cases.count, cases.stop);
  const std::vector<uint32_t> sources = positions_of_true(images.exists);
  std::vector<Match> enabled(cases.count, Match::No);
  for_each_step(images, sources, constraint.steps, cases.stop, [&](const AbstractStep& found) {
    const uint32_t source = sources[found.source];
    if (enabled[source] == Match::No && is_part_of(constraint, images[source], found.step, cases.stop))
      enabled[source] = Match::Yes;
  });
  return enabled;
}

/// The cases have no targets, and the step of one may be `no_step`.
std::vector<RefinementMapping::Match> RefinementMapping::find_taken(const PredicateBatch& cases,
                                                                    const ir::RefinedConstraint& constraint) const {
  // A hidden step that changes nothing cannot be seen, so it may be taken to happen wherever it is enabled.
  const Images images = images_of(cases.states, count_sources(cases), cases.stop);
  const std::vector<uint32_t> mapped = positions_of_true(images.exists);
  std::vector<bool> may_idle(images.exists.size());
  for_each_step(images, mapped, common_steps(hidden_steps_, constraint.steps), cases.stop,
                [&](const AbstractStep& found) {
                  const Word* image = images[mapped[found.source]];
                  if (found.target != nullptr && is_same_state(image, found.target) &&
                      is_part_of(constraint, image, found.step, cases.stop))
                    may_idle[mapped[found.source]] = true;
                });
  std::vector<Match> taken(cases.count, Match::No);
  std::vector<bool> is_open(cases.count);
  for (uint32_t row = 0; row < cases.count; ++row) {
    if (may_idle[cases.origins[row].source]) taken[row] = Match::Yes;
    is_open[row] = taken[row] == Match::No && cases.origins[row].step != no_step;
  }
  std::vector<uint32_t> rows;
  std::vector<TransitionSource> origins;
  std::vector<Word> targets;
  std::vector<Word> results;
  for (const auto& group : rows_by_step(cases, is_open)) {
    if (common_steps(candidates_for(group.first), constraint.steps).empty()) continue;
    std::vector<uint32_t> sources;
    for (const uint32_t row : group.second) sources.push_back(cases.origins[row].source);
    const std::array step{range_of_one(group.first)};
    expand_some(concrete_, cases.states, sources, step, cases.stop, [&](uint32_t first, const Successors& out) {
      for (uint32_t i = 0; i < out.count; ++i)
        origins.push_back(cases.origins[rows.emplace_back(group.second[first + out.origins[i].source])]);
      targets.insert(targets.end(), out.state(0), out.state(out.count));
      results.insert(results.end(), out.result(0), out.result(out.count));
    });
  }
  const std::vector<Match> matches = match_steps(
      {cases.states, static_cast<uint32_t>(rows.size()), origins.data(), targets.data(), results.data(), cases.stop},
      &constraint);
  for (size_t i = 0; i < rows.size(); ++i) taken[rows[i]] = matches[i];
  return taken;
}

void RefinementMapping::answer(ir::RefinementQuestion::Kind question, Range instances, const PredicateBatch& cases,
                               Truth* out) const {
  using enum ir::RefinementQuestion::Kind;
  const auto ask = [&](uint32_t instance) {
    switch (question) {
      case StartMatches:
      case StartIsKnown: return match_starts(cases);
      case StepMatches:
      case StepIsKnown: return match_steps(cases, nullptr);
      case Enabled: return find_enabled(cases, constraints_[instance]);
      case Taken: break;
    }
    return find_taken(cases, constraints_[instance]);
  };
  const Match refuting = question == StartIsKnown || question == StepIsKnown ? Match::Unknown : Match::No;
  try {
    for (uint32_t instance = instances.begin; instance < instances.end; ++instance) {
      for (const Match match : ask(instance)) {
        if (match == refuting && *out == Truth::True) *out = Truth::False;
        ++out;
      }
    }
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the caller sees the flag, and uses no answer
  }
}

}  // namespace vervet::codegen
