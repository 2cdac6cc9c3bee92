#include "verify/diff/compare.hpp"

#include <fmt/core.h>

#include "ir/unpack.hpp"
#include "search/search.hpp"
#include "search/trace_reconstruction.hpp"
#include "support/text.hpp"
#include "system/shown_trace.hpp"
#include "verify/diff/lockstep.hpp"

namespace vervet {
namespace {

/// One model's part of a run of the pair. Only the last step can be `no_step`, in a model that lacks it.
struct ModelRun {
  const System& system;
  std::vector<StepId> steps;
  /// Empty if the model does not enable the last step.
  std::optional<Trace> trace;

  /// The model's part of each state of the pair begins at bit `offset`.
  void replay(const Trace& run_of_pair, uint64_t offset, Budget& budget) {
    if (steps.back() == no_step) return;
    std::vector<Word> before(system.signature().words());
    if (run_of_pair.length() > 0) {
      copy_bits(before.data(), 0, run_of_pair.state(run_of_pair.length() - 1), offset, system.signature().state_bits);
    }
    Successors next(system.signature(), 1);
    next.stop = &budget.grace_flag();
    Range last = range_of_one(steps.back());
    system.expand({before.data(), 1}, last, next);
    throw_if_set(next.stop);
    if (next.count > 0 || !next.faults.empty() || !next.cuts.empty()) trace = replay_within(budget, system, steps);
  }

  ShownStep last_step() const { return show_trace(system, *trace).step(trace->length()); }
  const Word* last_state() const { return trace->state(trace->length()); }

  std::string observed_parameters() const {
    std::vector<std::string> names;
    for (const Parameter& parameter : system.signature().action_of(steps.back()).parameters) {
      if (parameter.observed) names.push_back(parameter.name);
    }
    return names.empty() ? "nothing" : join(names);
  }
};

std::string contrast(const std::string& subject, const std::string& in_old, const std::string& in_new) {
  return fmt::format("{} {} in the old model, and {} in the new", subject, in_old, in_new);
}

bool differ(const std::optional<Value>& a, const std::optional<Value>& b) {
  return a && b ? canonical_text(*a) != canonical_text(*b) : a.has_value() != b.has_value();
}

std::string text_or(const std::optional<Value>& value, const char* otherwise) {
  return value ? to_string(*value) : otherwise;
}

/// Returns nothing if evaluating it is an error.
std::optional<Value> value_in(const Word* state, const ComparedValue& value, const Budget& budget) {
  std::vector<Word> image;
  const Word* words = value.evaluate(state, image, &budget.grace_flag());
  throw_if_set(&budget.grace_flag());
  if (words == nullptr) return std::nullopt;
  return unpack(*value.type, words, value.offset);
}

Difference describe_enabling(const ModelRun& old_run, const ModelRun& new_run, const StepMapping& mapping) {
  const bool in_old = old_run.trace.has_value();
  const bool other_has_step = (in_old ? new_run : old_run).steps.back() != no_step || mapping.comparing.by_outcome;
  return {.kind = "enabled",
          .sentences = {fmt::format("{} is enabled in the {} model, and {} in the {}",
                                    (in_old ? old_run : new_run).last_step().label(), in_old ? "old" : "new",
                                    other_has_step ? "not" : "does not exist", in_old ? "new" : "old")}};
}

/// For a last step that both models enable.
Difference describe_outcomes(const ModelRun& old_run, const ModelRun& new_run, const StepMapping& mapping,
                             const Alignment& alignment, const Budget& budget) {
  const ShownStep a = old_run.last_step();
  const ShownStep b = new_run.last_step();
  const bool is_cut_in_old = a.fault && a.fault->is_cut;
  if (is_cut_in_old || (b.fault && b.fault->is_cut)) {
    return {.kind = "assumption",
            .sentences = {fmt::format("{} is cut only in the {} model", b.label(), is_cut_in_old ? "old" : "new")}};
  }
  if (a.fault || b.fault) {
    return {.kind = "error",
            .sentences = {fmt::format("{} is an error only in the {} model: {}", b.label(), a.fault ? "old" : "new",
                                      (a.fault ? a : b).fault->message)}};
  }
  if (mapping.comparing.observed_differently) {
    return {.kind = "observed",
            .sentences = {contrast("in " + b.label() + ", the real system chooses", old_run.observed_parameters(),
                                   new_run.observed_parameters())}};
  }
  Difference difference{.kind = "state"};
  if (differ(a.result, b.result)) {
    difference.kind = "result";
    difference.sentences = {
        contrast(b.label() + " returns", text_or(a.result, "nothing"), text_or(b.result, "nothing"))};
  }
  for (const auto* values : {&alignment.variables, &alignment.functions}) {
    for (const SharedValue& value : *values) {
      const std::optional<Value> in_old = value_in(old_run.last_state(), value.in_old, budget);
      const std::optional<Value> in_new = value_in(new_run.last_state(), value.in_new, budget);
      if (!differ(in_old, in_new)) continue;
      difference.sentences.push_back(
          contrast(value.name + " is", text_or(in_old, "an error"), text_or(in_new, "an error")));
    }
  }
  return difference;
}

Lockstep::Steps steps_at(const Lockstep& pair, const Trace& run, size_t position) {
  return pair.steps_of(position > 0 ? run.state(position - 1) : nullptr, run.step(position));
}

/// Whether the run pairs two outcomes where another pairing might have led to no difference.
bool rests_on_a_guess(const Lockstep& pair, const Trace& run) {
  for (size_t position = 0; position < run.length(); ++position) {
    if (steps_at(pair, run, position).is_guess) return true;
  }
  return false;
}

Difference describe(const System& old_system, const System& new_system, const Alignment& alignment,
                    const Lockstep& pair, const Trace& run_of_pair, Budget& budget) {
  ModelRun old_run{old_system};
  ModelRun new_run{new_system};
  for (size_t position = 0; position <= run_of_pair.length(); ++position) {
    const Lockstep::Steps steps = steps_at(pair, run_of_pair, position);
    old_run.steps.push_back(steps.in_old);
    new_run.steps.push_back(steps.in_new);
  }
  old_run.replay(run_of_pair, 0, budget);
  new_run.replay(run_of_pair, pair.new_offset(), budget);
  const StepMapping& last = alignment.mapping_of(number_of(run_of_pair.step(run_of_pair.length())));
  Difference difference = old_run.trace && new_run.trace ? describe_outcomes(old_run, new_run, last, alignment, budget)
                                                         : describe_enabling(old_run, new_run, last);
  if (last.comparing.by_outcome && old_run.trace && new_run.trace) {
    const bool of_old = last.old_first != no_step;
    difference.sentences.push_back(fmt::format("no outcome of this step in the {} model is like this one in the {}",
                                               of_old ? "new" : "old", of_old ? "old" : "new"));
  }
  difference.old_run = std::move(old_run.trace);
  difference.new_run = std::move(new_run.trace);
  return difference;
}

std::optional<std::string> why_unfinished(const Exploration& found, const Lockstep& pair) {
  if (found.cut_short) return found.cut_short;
  if (pair.met_bound()) return "a counter reached its bound, so what lies beyond that is unknown";
  if (pair.both_failed()) return "a step fails in both models, so what lies beyond it is unknown";
  return std::nullopt;
}

}  // namespace

Result Comparison::result() const {
  if (differs) return Result::Violated;
  if (unfinished) return Result::Incomplete;
  return vacuous ? Result::Vacuous : Result::Holds;
}

Comparison compare(const codegen::CompiledModel& old_system, const codegen::CompiledModel& new_system,
                   const CompareOptions& options) {
  Budget budget(options.limits);
  const Alignment alignment(old_system, new_system);
  const Lockstep pair(old_system, new_system, alignment);
  std::optional<Finding> first;
  SearchOptions search{.threads = options.threads, .fail_fast = true, .traces = options.traces};
  if (!alignment.functions.empty()) search.properties = {Lockstep::functions_agree};
  search.on_finding = [&](Finding finding) {
    if (!first) first = std::move(finding);
  };
  Exploration found = explore(pair, search, budget);
  found.store.reset();

  Comparison comparison{.differs = first.has_value(),
                        .uncompared = alignment.unshared,
                        .states = found.states,
                        .depth = found.depth,
                        .cuts = found.cuts};
  if (!first) {
    comparison.unfinished = why_unfinished(found, pair);
  } else if (!first->trace) {
    comparison.why_no_trace = first->why_no_trace;
  } else if (!alignment.action_pairs.empty() && rests_on_a_guess(pair, *first->trace)) {
    comparison.differs = false;
    comparison.unfinished =
        "some outcomes of a step differ only in what the models do not share, so it is unknown which belong together; "
        "give both a variable or a def that tells them apart";
  } else {
    const auto limit = budget.attempt(
        [&] { comparison.difference = describe(old_system, new_system, alignment, pair, *first->trace, budget); });
    comparison.why_no_trace = limit.value_or("");
  }
  const bool has_variables = !old_system.model().state.empty() || !new_system.model().state.empty();
  if (has_variables && !alignment.unshared.empty() && !alignment.shares_state && !pair.compared_behaviour()) {
    comparison.vacuous = "the models share no variable that can change and no result, and every step is always enabled";
  }
  if (found.states == 0) comparison.vacuous = "neither model has an initial state";
  comparison.seconds = budget.seconds();
  return comparison;
}

}  // namespace vervet
