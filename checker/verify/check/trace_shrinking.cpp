#include "verify/check/trace_shrinking.hpp"

#include <algorithm>
#include <limits>

#include "search/trace_reconstruction.hpp"
#include "search/visited_graph.hpp"
#include "system/expansion.hpp"
#include "testing/run_shrinker.hpp"
#include "verify/check/random_search.hpp"

namespace vervet {
namespace {

std::vector<StepId> steps_for(const Requests& run) {
  std::vector<StepId> steps(run.size());
  std::ranges::transform(run, steps.begin(), &Request::step);
  return steps;
}

/// Tries each candidate on the model alone.
class TraceShrinker : public testing::RunShrinker {
 protected:
  TraceShrinker(const TransitionSystem& system, FailingRun& best, Budget& budget)
      : RunShrinker(system, best, budget, {.steps = 2'000'000, .seconds = std::numeric_limits<double>::infinity()},
                    testing::LazyStateGraph::long_search / 16),
        explored(system),
        stop(budget.grace_flag()),
        cost_of_step_(1 + (system.signature().words() / 16)) {}

  /// The steps of a run that fails in the same way, and that this one shows. Empty if it shows none.
  virtual std::vector<StepId> failing_steps(const Trace& trace) = 0;
  /// This is called when the last answer of `failing_steps` becomes the best run.
  virtual void keep_last() {}

  const TransitionSystem& explored;
  const std::atomic<bool>& stop;

 private:
  bool mend(testing::Oracle& model, Request& request) final {
    spend(cost_of_step_);
    const std::optional<StepId> enabled = model.enabled_like(request.step);
    request.step = enabled.value_or(request.step);
    return enabled.has_value();
  }

  bool fails_alike(const Requests& run) final {
    Requests found = requests_for(failing_steps(Trace::replay(explored, steps_for(run), &stop)));
    if (found.empty() || !testing::is_simpler_run(signature(), found, best().run)) return false;
    best().run = std::move(found);
    keep_last();
    return true;
  }

  uint64_t cost_of_step_;
};

class SafetyShrinker final : public TraceShrinker {
 public:
  SafetyShrinker(const TransitionSystem& system, const FoundRun& run, const Trace& trace, FailingRun& best,
                 Budget& budget)
      : TraceShrinker(system, best, budget),
        signature_(system.signature()),
        target_(run.target),
        end_(run.end),
        fault_(trace.fault()),
        last_action_(signature_.action_of(run.steps.back()).steps),
        next_(signature_, max_batch) {
    next_.stop = &stop;
    next_.keep_self_loops = false;
  }

 private:
  std::vector<StepId> failing_steps(const Trace& trace) override {
    if (target_.kind == Target::Kind::Deadlock) return ends_in_deadlock(trace) ? up_to(trace, trace.length()) : Steps();
    return end_.predicate ? up_to_truth(trace, *end_.predicate) : up_to_fault(trace);
  }

  using Steps = std::vector<StepId>;

  static Steps up_to(const Trace& trace, size_t position) {
    const std::span<const StepId> steps = trace.steps().first(position + 1);
    return {steps.begin(), steps.end()};
  }

  bool ends_in_deadlock(const Trace& trace) {
    const StateBatch last{trace.state(trace.length()), 1};
    spend(signature_.steps.size() / 16);
    next_.moved[0] = 0;
    if (!expand_all(explored, last, signature_.steps, next_, [&] { return next_.faults.empty() && !next_.moved[0]; }))
      return false;
    return std::ranges::all_of(signature_.properties, [&](const PropertyInfo& property) {
      Truth is_final = Truth::False;
      if (property.heading.kind == PropertyKind::Final)
        explored.test(property.formula.predicate, {0, 1}, {.states = last.words, .count = 1, .stop = &stop}, &is_final);
      return is_final == Truth::False;
    });
  }

  /// The step that is an error is no part of a candidate, so its action is tried in each state.
  Steps up_to_fault(const Trace& trace) {
    const std::string where = to_string(fault_.value().where);
    Steps found;
    for (size_t position = 0; position <= trace.length() && found.empty(); ++position) {
      spend(last_action_.size() / 16);
      expand_all(explored, {trace.state(position), 1}, last_action_, next_, [&] {
        if (next_.faults.empty()) return true;
        const Fault fault = explored.step_fault(trace.state(position), next_.faults[0].step);
        if (fault.is_cut || to_string(fault.where) != where) return true;
        found = up_to(trace, position);
        found.push_back(next_.faults[0].step);
        return false;
      });
    }
    return found;
  }

  Steps up_to_truth(const Trace& trace, PredicateId predicate) {
    const bool is_on_step = end_.step != no_step;
    // A finding names its witness already. Any other instance is looked for again when it is explained.
    const Range instances = target_.kind == Target::Kind::Witness ? Range{target_.instance, target_.instance + 1}
                                                                  : Range{0, signature_.predicate(predicate).instances};
    std::vector<Truth> truths(instances.size());
    for (size_t position = is_on_step ? 1 : 0; position <= trace.length(); ++position) {
      const TransitionSource origin{0, is_on_step ? trace.step(position) : no_step};
      if (is_on_step && !last_action_.contains(number_of(origin.step))) continue;
      if (truths.size() >= 16) spend(truths.size() / 16);
      explored.test(predicate, instances,
                    {trace.state(position - (is_on_step ? 1 : 0)), 1, &origin, trace.state(position),
                     trace.result(position), &stop},
                    truths.data());
      throw_if_set(&stop);
      if (std::ranges::count(truths, end_.truth) > 0) return up_to(trace, position);
    }
    return {};
  }

  const ModelSignature& signature_;
  const Target& target_;
  const Candidate& end_;
  std::optional<Fault> fault_;
  Range last_action_;
  Successors next_;
};

/// A candidate need not close a loop itself. The temporal checks look for a counterexample among its states.
class TemporalShrinker final : public TraceShrinker {
 public:
  TemporalShrinker(const TransitionSystem& system, const Presenter* presenter, size_t property, Violated& violated,
                   FailingRun& best, Budget& budget)
      : TraceShrinker(system, best, budget),
        presenter_(presenter),
        property_(property),
        violated_(violated),
        own_({.max_memory = budget.memory().left(), .interrupt = &stop}) {}

 private:
  std::vector<StepId> failing_steps(const Trace& trace) override {
    constexpr uint64_t cost_of_graph = 4'000;
    const ModelSignature& signature = explored.signature();
    const uint64_t cost_of_state = 4 + (signature.steps.size() / 8) + signature.properties[property_].instances;
    spend(cost_of_graph + (trace.length() * cost_of_state));
    VisitedGraph visited(explored, own_);
    visited.add_start(trace.step(0), trace.state(0));
    for (size_t position = 1; position <= trace.length(); ++position) visited.add({trace.state(position), 1});
    auto found = refute_on_part(explored, presenter_, std::move(visited).finish(), {&property_, 1}, own_);
    last_ = found.empty() ? Violated{} : std::move(found.begin()->second);
    if (!last_.trace) return {};
    return {last_.trace->steps().begin(), last_.trace->steps().end()};
  }

  void keep_last() override { violated_ = std::move(last_); }

  const Presenter* presenter_;
  size_t property_;
  Violated& violated_;
  Violated last_;
  /// The graphs have a budget of their own, so that they leave the caller's line of progress alone.
  Budget own_;
};

}  // namespace

Trace shrunk_run(const TransitionSystem& system, const FoundRun& run, Budget& budget) {
  const Trace trace = Trace::replay(system, run.steps, &budget.grace_flag());
  FailingRun best{.run = requests_for(run.steps)};
  if (trace.length() > 0) SafetyShrinker(system, run, trace, best, budget).shrink_run();
  return replay_within(budget, system, steps_for(best.run));
}

void shrink_counterexample(const TransitionSystem& system, const Presenter* presenter, size_t property,
                           Violated& violated, Budget& budget) {
  if (!violated.trace || violated.trace->length() == 0) return;
  FailingRun best{.run = requests_for(violated.trace->steps())};
  TemporalShrinker(system, presenter, property, violated, best, budget).shrink_run();
}

}  // namespace vervet
