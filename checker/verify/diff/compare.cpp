#include "verify/diff/compare.hpp"

#include <fmt/core.h>

#include "search/search.hpp"
#include "system/shown_trace.hpp"
#include "verify/diff/lockstep.hpp"

namespace vervet {
namespace {

Divergence divergence_of(const Trace& trace, const Alignment& alignment) {
  Divergence divergence;
  for (size_t position = 0; position <= trace.length(); ++position) {
    const uint32_t step = number_of(trace.step(position));
    const Stretch& stretch = alignment.stretch_of(step);
    divergence.old_steps.push_back(stretch.in_model(stretch.old_first, step));
    divergence.new_steps.push_back(stretch.in_model(stretch.new_first, step));
  }
  return divergence;
}

/// The run, unless the model does not enable its last step.
std::optional<Trace> follow(const System& system, std::span<const StepId> steps) {
  if (steps.back() == no_step) return std::nullopt;
  std::vector<Word> state(system.signature().words());
  if (steps.size() > 1) {
    const Trace before = Trace::replay(system, steps.first(steps.size() - 1));
    std::copy_n(before.state(before.length()), state.size(), state.begin());
  }
  Successors next(system.signature(), 1);
  Range last{number_of(steps.back()), number_of(steps.back()) + 1};
  system.expand({state.data(), 1}, last, next);
  return next.count == 0 && next.faults.empty() ? std::nullopt : std::optional(Trace::replay(system, steps));
}

ShownStep last_step(const Side& side, const Trace& run) { return show_trace(side.system, run).step(run.length()); }

void describe_values(const ShownStep& a, const ShownStep& b, const Alignment& alignment, Difference& difference) {
  if (a.result.has_value() != b.result.has_value() || (a.result && meaning_of(*a.result) != meaning_of(*b.result))) {
    const auto text = [](const std::optional<Value>& result) { return result ? to_string(*result) : "nothing"; };
    difference.sentences.push_back(
        fmt::format("{} returns {} in the old model, and {} in the new", b.label(), text(a.result), text(b.result)));
  }
  difference.kind = difference.sentences.empty() ? "state" : "result";
  for (const auto& [i, j] : alignment.shared) {
    if (meaning_of(a.state->items[i]) == meaning_of(b.state->items[j])) continue;
    difference.sentences.push_back(fmt::format("{} is {} in the old model, and {} in the new", (*a.state->keys)[i],
                                               to_string(a.state->items[i]), to_string(b.state->items[j])));
  }
}

}  // namespace

Result Comparison::result() const {
  if (divergence) return Result::Violated;
  return unfinished ? Result::Incomplete : vacuous ? Result::Vacuous : Result::Holds;
}

Comparison compare(const Side& old_side, const Side& new_side, unsigned threads, const Limits& limits) {
  Budget budget(limits);
  const Alignment alignment(old_side, new_side);
  const Lockstep pair(old_side.system, new_side.system, alignment);
  Comparison comparison;
  const auto on_finding = [&](const Finding& found) { comparison.divergence = divergence_of(found.trace, alignment); };
  const Exploration found = explore(pair, {.threads = threads, .fail_fast = true, .on_finding = on_finding}, budget);
  if (!comparison.divergence) {
    if (pair.both_failed()) comparison.unfinished = "a step fails in both models, so what lies beyond it is unknown";
    if (pair.met_bound()) comparison.unfinished = "a counter reached its bound, so what lies beyond that is unknown";
    if (found.cut_short) comparison.unfinished = found.cut_short;
  }
  const bool has_variables = !old_side.model.state.empty() || !new_side.model.state.empty();
  if (has_variables && alignment.shared.empty() && !pair.compared_behaviour())
    comparison.vacuous = "the models share no variable and no result to compare, and every step is always enabled";
  if (found.states == 0) comparison.vacuous = "neither model has an initial state";
  comparison.states = found.states;
  comparison.depth = found.depth;
  comparison.seconds = budget.seconds();
  return comparison;
}

Difference describe(const Side& old_side, const Side& new_side, const Divergence& divergence) {
  Difference difference{follow(old_side.system, divergence.old_steps), follow(new_side.system, divergence.new_steps)};
  if (!difference.old_run || !difference.new_run) {
    const bool in_old = difference.old_run.has_value();
    const ShownStep step = in_old ? last_step(old_side, *difference.old_run) : last_step(new_side, *difference.new_run);
    const bool is_declared = (in_old ? divergence.new_steps : divergence.old_steps).back() != no_step;
    difference.kind = "enabled";
    difference.sentences = {fmt::format("{} is enabled in the {} model, and {} in the {}", step.label(),
                                        in_old ? "old" : "new", is_declared ? "not" : "does not exist",
                                        in_old ? "new" : "old")};
    return difference;
  }
  const ShownStep a = last_step(old_side, *difference.old_run);
  const ShownStep b = last_step(new_side, *difference.new_run);
  if (a.fault || b.fault) {
    difference.kind = "error";
    difference.sentences = {fmt::format("{} is an error only in the {} model: {}", b.label(), a.fault ? "old" : "new",
                                        (a.fault ? a : b).fault->message)};
  } else {
    describe_values(a, b, Alignment(old_side, new_side), difference);
  }
  return difference;
}

}  // namespace vervet
