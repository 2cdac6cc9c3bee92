#include "verify/check/random_search.hpp"

#include <algorithm>
#include <bit>

#include "search/trace_reconstruction.hpp"
#include "search/visited_graph.hpp"
#include "temporal/temporal_checker.hpp"
#include "verify/check/explain_finding.hpp"
#include "verify/check/trace_shrinking.hpp"

namespace vervet {

std::map<size_t, Violated> refute_on_part(const TransitionSystem& system, const Presenter* presenter,
                                          const Exploration& part, std::span<const size_t> properties, Budget& budget) {
  std::map<size_t, Violated> found;
  if (part.states == 0) return found;
  budget.attempt([&] {
    TemporalChecker checker(system, presenter, part, budget);
    for (const size_t index : properties) {
      Verdict verdict = checker.decide(system.signature().properties[index]);
      auto* violated = std::get_if<Violated>(&verdict);
      if (violated == nullptr) continue;
      if (violated->trace) violated->trace->doubt_shortest();
      found.emplace(index, std::move(*violated));
    }
  });
  return found;
}

RandomSearch::RandomSearch(const TransitionSystem& system, const Presenter* presenter, Options options, Budget& budget)
    : system_(system),
      signature_(system.signature()),
      presenter_(presenter),
      options_(std::move(options)),
      budget_(budget),
      totals_{.status = {.properties = std::vector<PropertyStatus>(signature_.properties.size())},
              .cuts = std::vector<uint64_t>(signature_.assumptions.size())} {}

void RandomSearch::run_until(uint64_t steps, ThreadPool& pool) {
  if (steps_begun_ >= steps) return;
  pool.run([&](unsigned) {
    try {
      work(std::min(steps, options_.most_steps), pool.size());
    } catch (...) {
      has_ended_ = true;
      throw;
    }
  });
}

void RandomSearch::work(uint64_t steps, unsigned threads) {
  std::unique_lock lock(mutex_);
  while (steps_begun_ < steps && !has_ended_ && !budget_.stopped()) {
    const uint64_t number = groups_begun_++;
    const RunGroup group =
        run_group(signature_, options_.seed, options_.shard, number, options_.most_steps - steps_begun_);
    steps_begun_ += group.steps();
    const std::vector<size_t> temporal = temporal_properties_for(number);
    lock.unlock();
    Outcome outcome = take(group, temporal, threads);
    lock.lock();
    waiting_.emplace(number, std::move(outcome));
    while (!has_ended_ && waiting_.contains(groups_used_)) use(std::move(waiting_.extract(groups_used_++).mapped()));
  }
}

std::vector<size_t> RandomSearch::temporal_properties_for(uint64_t group) const {
  std::vector<size_t> temporal;
  if (options_.is_beside_search && !std::has_single_bit(group + 1)) return temporal;
  for (const size_t index : options_.runs.properties) {
    const PropertyInfo& property = signature_.properties[index];
    if (property.is_temporal() && !options_.is_decided(property.heading)) temporal.push_back(index);
  }
  return temporal;
}

RandomSearch::Outcome RandomSearch::take(const RunGroup& group, std::span<const size_t> temporal,
                                         unsigned threads) const {
  const std::atomic<bool>& stop = budget_.stop_flag();
  if (temporal.empty()) return {take_runs(system_, options_.runs, group, nullptr, stop, has_ended_)};
  // The graph has a budget of its own, so that it leaves the caller's line of progress alone.
  Budget own({.max_memory = budget_.memory().left() / threads, .interrupt = &stop});
  VisitedGraph visited(system_, own);
  Outcome outcome{take_runs(system_, options_.runs, group, &visited, stop, has_ended_)};
  if (has_ended_) return outcome;
  // The graph may be too large for the memory, and the runs still count then.
  own.attempt(
      [&] { outcome.temporal = refute_on_part(system_, presenter_, std::move(visited).finish(), temporal, own); });
  return outcome;
}

void RandomSearch::use(Outcome outcome) {
  const GroupResult& runs = outcome.runs;
  totals_.steps += runs.steps;
  totals_.runs += runs.runs;
  totals_.longest_run = std::max(totals_.longest_run, runs.longest_run);
  for (size_t i = 0; i < runs.cuts.size(); ++i) totals_.cuts[i] += runs.cuts[i];
  if (!options_.is_beside_search) budget_.report_progress(totals_.steps, totals_.longest_run);
  // If one group has no initial state, none has.
  bool should_end = runs.runs == 0;
  for (const FoundRun& run : runs.found) {
    const PropertyHeading& heading = run.target.heading_in(signature_);
    if (options_.is_decided(heading)) continue;
    if (run.target.kind != Target::Kind::Witness) {
      should_end |= options_.on_verdict(heading, Violated{evidence_for(run)});
    } else if (has_every_witness(run.target.property, runs.status.properties[run.target.property])) {
      should_end |= options_.on_verdict(heading, Holds{evidence_for(run)});
    }
  }
  for (auto& found : outcome.temporal) {
    const PropertyHeading& heading = signature_.properties[found.first].heading;
    if (options_.is_decided(heading)) continue;
    budget_.attempt([&] { shrink_counterexample(system_, presenter_, found.first, found.second, budget_); });
    should_end |= options_.on_verdict(heading, std::move(found.second));
  }
  if (should_end) has_ended_ = true;
}

/// Adds the instances that a group reached, and the triggers that it saw, to those of the groups before it.
bool RandomSearch::has_every_witness(size_t property, const PropertyStatus& in_group) {
  const auto add = [](std::vector<bool>& all, const std::vector<bool>& some) {
    all.resize(some.size());
    for (size_t i = 0; i < some.size(); ++i) all[i] = all[i] || some[i];
    return std::ranges::count(all, false) == 0;
  };
  PropertyStatus& status = totals_.status.properties[property];
  const bool is_triggered = add(status.triggered, in_group.triggered);
  return add(status.reached, in_group.reached) && is_triggered;
}

Evidence RandomSearch::evidence_for(const FoundRun& run) const {
  Finding finding{.target = run.target,
                  .predicate = run.end.predicate,
                  .property = run.end.property,
                  .on_last_step = run.end.step != no_step};
  const std::optional<std::string> limit = budget_.attempt([&] {
    finding.trace = replay_within(budget_, system_, run.steps);
    finding.trace = shrunk_run(system_, run, budget_);
  });
  finding.why_no_trace = limit.value_or("");
  if (finding.trace) finding.trace->doubt_shortest();
  return evidence_from(system_, presenter_, std::move(finding), options_.how_to_allow_an_end, budget_);
}

}  // namespace vervet
