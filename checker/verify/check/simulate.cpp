#include "verify/check/simulate.hpp"

#include <algorithm>
#include <set>

#include "verify/check/random_search.hpp"
#include "verify/check/refinement_parts.hpp"
#include "verify/check/selection.hpp"

namespace vervet {
namespace {

/// A scenario needs no search, so it is decided as in a check.
std::vector<PropertyResult> scenario_results(const System& system, CheckOptions options, Budget& budget) {
  std::vector<std::string> names;
  for (const PropertyInfo& property : system.signature().properties) {
    if (property.heading.kind == PropertyKind::Scenario && is_selected(property.heading.name, options))
      names.push_back(property.heading.name);
  }
  if (names.empty()) return {};
  options.only = std::move(names);
  return check(system, options, budget).properties;
}

class Simulation {
 public:
  Simulation(const System& system, const CheckOptions& options)
      : system_(system), signature_(system.signature()), options_(options), budget_(options.limits) {}

  CheckResult run(const SimulationOptions& simulation) && {
    const RunOptions runs{.properties = properties_to_monitor(signature_, options_),
                          .deadlock = checks_deadlock(signature_, options_),
                          .seeks_witnesses = true,
                          .fail_fast = true};
    for (PropertyResult& result : scenario_results(system_, options_, budget_))
      decided_.emplace(result.heading.name, std::move(result));
    RandomSearch search(system_, &system_,
                        {.runs = runs,
                         .seed = simulation.seed,
                         .shard = simulation.shard,
                         .most_steps = simulation.steps.value_or(UINT64_MAX),
                         .how_to_allow_an_end = options_.how_to_allow_an_end,
                         .is_decided = [&](const PropertyHeading& heading) { return found_.contains(&heading); },
                         .on_verdict = [&](const PropertyHeading& heading,
                                           Verdict verdict) { return add(heading, std::move(verdict)); }},
                        budget_);
    ThreadPool pool(options_.threads);
    budget_.report_activity("simulating");
    CheckResult result;
    result.cut_short = budget_.attempt([&] { search.run_until(UINT64_MAX, pool); });
    const GroupResult& totals = search.totals();
    // Time is one of the two ways to say how long to run, so reaching it is no failure.
    if (budget_.interrupted() || (budget_.stopped() && totals.steps == 0)) result.cut_short = budget_.why_stopped();
    const bool has_no_start = totals.runs == 0 && !result.cut_short && simulation.steps != 0 && found_.empty();
    result.properties = results(runs, has_no_start);
    result.simulation = {.seed = simulation.seed, .steps = totals.steps, .runs = totals.runs};
    result.depth = totals.longest_run;
    for (size_t i = 0; i < totals.cuts.size(); ++i) result.cuts.push_back({signature_.assumptions[i], totals.cuts[i]});
    result.seconds = budget_.seconds();
    return result;
  }

 private:
  /// Returns whether the property fails.
  bool add(const PropertyHeading& heading, Verdict verdict) {
    found_.insert(&heading);
    PropertyResult result = as_refinement({heading, std::move(verdict)}, &system_);
    // The parts of a refinement share a name, and the first that is violated speaks for all.
    const auto earlier = decided_.find(heading.name);
    if (earlier != decided_.end() && result_of(earlier->second.verdict) == Result::Violated) return false;
    const bool fails = result.outcome() == Result::Violated;
    if (fails && result_of(result.verdict) == Result::Violated && options_.on_violation) options_.on_violation(result);
    decided_.insert_or_assign(heading.name, std::move(result));
    return fails;
  }

  std::vector<PropertyResult> results(const RunOptions& runs, bool has_no_start) {
    std::vector<PropertyResult> all;
    const auto list = [&](const PropertyHeading& heading, bool is_listed) {
      if (auto decided = decided_.extract(heading.name)) {
        all.push_back(std::move(decided.mapped()));
      } else if (is_listed && has_no_start) {
        all.push_back({heading, Vacuous{"there is no initial state"}});
      } else if (is_listed) {
        const bool is_reachable = heading.kind == PropertyKind::Reachable;
        all.push_back({heading, Incomplete{is_reachable ? "not reached in these runs" : "not refuted by these runs"}});
      }
    };
    list(signature_.deadlock, runs.deadlock);
    list(signature_.errors, is_selected(signature_.errors.name, options_));
    for (size_t index = 0; index < signature_.properties.size(); ++index) {
      const PropertyHeading& heading = signature_.properties[index].heading;
      const bool is_hidden = heading.kind == PropertyKind::Disabled && options_.only.empty();
      if (heading.kind != PropertyKind::Final)
        list(heading, !is_hidden && std::ranges::binary_search(runs.properties, index));
    }
    join_refinement_parts(all);
    return all;
  }

  const System& system_;
  const ModelSignature& signature_;
  const CheckOptions& options_;
  Budget budget_;
  std::set<const PropertyHeading*> found_;
  std::map<std::string, PropertyResult> decided_;
};

}  // namespace

CheckResult simulate(const System& system, const CheckOptions& options, const SimulationOptions& simulation) {
  refuse_unknown_names(system.signature(), options);
  return Simulation(system, options).run(simulation);
}

}  // namespace vervet
