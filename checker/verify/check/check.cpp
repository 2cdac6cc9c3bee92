#include "verify/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "search/scenario_search.hpp"
#include "support/text.hpp"
#include "temporal/temporal_checker.hpp"
#include "verify/check/explain_finding.hpp"
#include "verify/check/reduced_search.hpp"
#include "verify/check/refinement_parts.hpp"
#include "verify/check/selection.hpp"
#include "verify/check/side_search.hpp"

namespace vervet {
namespace {

class Check {
 public:
  Check(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options, Budget& budget)
      : system_(system), presenter_(presenter), signature_(system.signature()), options_(options), budget_(budget) {}

  CheckResult run() && {
    decide_scenarios();
    if (has_failed_ && options_.fail_fast) return without_search("the check stopped at the first violation");
    const auto is_decided = [&](const std::string& name) { return of_scenarios_.contains(name); };
    if (!options_.only.empty() && std::ranges::all_of(options_.only, is_decided)) return without_search({});
    explore_states();
    const SearchOptions& search = search_;
    result_.forgotten = reduced_->forgotten();
    result_.reduction = search.partial_order != nullptr || !result_.forgotten.empty();
    if (search.deadlock) add_result(signature_.deadlock, [&] { return deadlock_verdict(); });
    if (is_selected(signature_.errors.name, options_) || is_found(signature_.errors))
      add_result(signature_.errors, [&] { return inconclusive().value_or(Holds{}); });
    for (size_t index = 0; index < signature_.properties.size(); ++index) {
      const PropertyInfo& property = signature_.properties[index];
      if (std::ranges::binary_search(search.properties, index)) {
        add_property(property, status_of(index));
      } else if (property.heading.kind == PropertyKind::Scenario && is_decided(property.heading.name)) {
        result_.properties.push_back({property.heading, std::move(of_scenarios_[property.heading.name])});
      }
    }
    join_refinement_parts(result_.properties);
    // A search for deadlocks alone may put an action off for ever.
    if (exploration_.is_complete() && !(search.partial_order != nullptr && is_for_deadlock()))
      add_actions_never_enabled();
    if (exploration_.hit_limit && presenter_ != nullptr)
      result_.widest_variables = widest_variables(signature_, *presenter_, *exploration_.store, budget_);
    // A rank has only some of the states.
    for (Cardinality& variable : result_.widest_variables) variable.sampled |= options_.cluster != nullptr;
    result_.states = exploration_.states;
    result_.transitions = exploration_.transitions;
    result_.depth = exploration_.depth;
    result_.symmetry = search.symmetry != nullptr;
    result_.cut_short = exploration_.cut_short;
    result_.suggests_simulation = options_.searches_ahead && exploration_.hit_limit && !budget_.interrupted();
    result_.cuts = exploration_.cuts;
    result_.seconds = budget_.seconds();
    return std::move(result_);
  }

 private:
  /// They come before the search, which may use up the time or the memory.
  void decide_scenarios() {
    std::shared_ptr<const Scenarios> scenarios;
    size_t count = 0;
    for (const PropertyInfo& property : signature_.properties) {
      if (property.heading.kind != PropertyKind::Scenario) continue;
      const size_t scenario = count++;
      if (!is_selected(property.heading.name, options_)) continue;
      PropertyResult result{property.heading, Incomplete{}};
      const std::optional<std::string> limit = budget_.attempt([&] {
        if (scenarios == nullptr) scenarios = system_.scenarios(&budget_.stop_flag());
        result.verdict = decide_scenario(*scenarios, scenario, budget_).verdict;
      });
      if (limit) result.verdict = Incomplete{*limit};
      announce(result);
      of_scenarios_.emplace(property.heading.name, std::move(result.verdict));
    }
  }

  CheckResult without_search(const std::string& why) {
    CheckResult result = not_searched(signature_, options_, why);
    for (PropertyResult& property : result.properties) {
      const auto decided = of_scenarios_.find(property.heading.name);
      if (decided != of_scenarios_.end()) property.verdict = std::move(decided->second);
    }
    result.seconds = budget_.seconds();
    return result;
  }

  bool is_for_deadlock() const {
    return !options_.only.empty() && std::ranges::all_of(search_.properties, [&](size_t index) {
      return signature_.properties[index].heading.kind == PropertyKind::Final;
    });
  }

  void explore_states() {
    SearchOptions& search = search_ = {.strategy = options_.strategy,
                                       .threads = options_.threads,
                                       .properties = properties_to_monitor(signature_, options_),
                                       .deadlock = checks_deadlock(signature_, options_),
                                       .fail_fast = options_.fail_fast,
                                       .traces = presenter_ != nullptr,
                                       .on_finding = [&](Finding finding) { record(std::move(finding)); },
                                       .cluster = options_.cluster};
    for (const size_t index : search.properties) search.keep_graph |= signature_.properties[index].is_temporal();
    // A random run may go deeper than a limit on depth allows.
    if (options_.searches_ahead && options_.reduction != ReductionMode::Off && !budget_.limits().max_depth) {
      side_search_.emplace(system_, presenter_, options_, std::bind_front(&Check::record_ahead, this), budget_);
      search.after_round = std::bind_front(&SideSearch::after_round, &*side_search_);
    }
    // Any step may matter to a refined model, and the reduction cannot see into that.
    const bool refines = std::ranges::any_of(search.properties, [&](size_t index) {
      return signature_.properties[index].heading.refinement_part != RefinementPart::None;
    });
    const Reductions reductions{options_.symmetry, refines ? nullptr : options_.partial_order, options_.reduction,
                                is_for_deadlock()};
    exploration_ = reduced_.emplace(system_, search, reductions, budget_).run();
  }

  const PropertyStatus& status_of(size_t property) const { return exploration_.status.properties[property]; }

  void record(Finding finding) {
    const Target::Kind kind = finding.target.kind;
    const PropertyHeading& heading = finding.target.heading_in(signature_);
    // A search that starts again makes the same findings again.
    if (found_by_search_.contains(&heading)) return;
    Evidence evidence = evidence_from(system_, presenter_, std::move(finding), options_.how_to_allow_an_end, budget_);
    reduced_->finish_evidence(evidence);
    Verdict verdict =
        kind == Target::Kind::Witness ? Verdict(Holds{std::move(evidence)}) : Violated{std::move(evidence)};
    announce(found_by_search_.emplace(&heading, best_result(heading, std::move(verdict))).first->second);
  }

  void record_ahead(const PropertyHeading& heading, Verdict verdict) {
    announce(found_ahead_.emplace(&heading, as_refinement({heading, std::move(verdict)}, presenter_)).first->second);
  }

  /// A violation that was found ahead of the search stands, unless the search has a run that is at least as short.
  PropertyResult best_result(const PropertyHeading& heading, Verdict verdict) {
    auto ahead = found_ahead_.extract(&heading);
    if (ahead) {
      const Trace* early = trace_of(ahead.mapped().verdict);
      const Trace* late = result_of(verdict) == Result::Violated ? trace_of(verdict) : nullptr;
      if (late == nullptr || (early != nullptr && early->length() < late->length())) return std::move(ahead.mapped());
      // A longer run has been shown, so this one is shown too.
      if (early == nullptr || late->length() < early->length()) announced_.erase(heading.name);
    }
    return as_refinement({heading, std::move(verdict)}, presenter_);
  }

  bool is_found(const PropertyHeading& heading) const {
    return found_by_search_.contains(&heading) || found_ahead_.contains(&heading);
  }

  void announce(const PropertyResult& result) {
    if (result_of(result.verdict) != Result::Violated || result.heading.expected == Result::Violated) return;
    has_failed_ = true;
    if (options_.on_violation && announced_.insert(result.heading.name).second) options_.on_violation(result);
  }

  /// `decide` is asked only if the search did not find a violation or a witness.
  void add_result(const PropertyHeading& heading, const std::function<Verdict()>& decide) {
    if (const auto found = found_by_search_.find(&heading); found != found_by_search_.end()) {
      result_.properties.push_back(std::move(found->second));
      return;
    }
    result_.properties.push_back(best_result(heading, decide()));
    announce(result_.properties.back());
  }

  void add_property(const PropertyInfo& property, const PropertyStatus& status) {
    const PropertyHeading& heading = property.heading;
    if (heading.kind == PropertyKind::Final) return;
    // The built-in `disabled` is listed only if it fails, or was asked for by name.
    const bool was_found = is_found(heading);
    if (heading.kind == PropertyKind::Disabled && !was_found && !status.failed && options_.only.empty()) return;
    add_result(heading, [&] { return verdict_on(property, status); });
    if (heading.kind != PropertyKind::Reachable || !was_found) return;
    // A witness shows little if the property is true there only because a trigger is never true.
    if (const auto vacuous = vacuity_of(property, status))
      result_.properties.back().verdict = inconclusive().value_or(*vacuous);
  }

  void add_actions_never_enabled() {
    const bool must_be_enabled =
        signature_.requires_enabled_actions && options_.only.empty() && exploration_.states > 0;
    for (size_t i = 0; i < signature_.actions.size(); ++i) {
      const ActionInfo& action = signature_.actions[i];
      if (exploration_.was_enabled(i) || signature_.is_start(action)) continue;
      result_.never_enabled.push_back(action.name);
      if (!must_be_enabled || action.is_excused()) continue;
      result_.properties.push_back(
          {{"action " + action.name, action.description, PropertyKind::Action, action.where},
           Vacuous{fmt::format("it is never enabled. If that is meant, write 'expect disabled {}'", action.name)}});
    }
  }

  /// If finding no violation proves nothing, this is the verdict on each property that has none.
  std::optional<Verdict> inconclusive() const {
    if (exploration_.cut_short) return Incomplete{*exploration_.cut_short};
    if (!exploration_.is_complete()) return Incomplete{"a step is an error, so what lies beyond it is unknown"};
    if (exploration_.states == 0) return Vacuous{"there is no initial state"};
    return std::nullopt;
  }

  static std::optional<Verdict> vacuity_of(const PropertyInfo& property, const PropertyStatus& status) {
    for (size_t i = 0; i < property.triggers.size(); ++i) {
      if (!status.triggered[i]) return never_triggered(property.triggers[i]);
    }
    return std::nullopt;
  }

  Verdict deadlock_verdict() const {
    for (size_t index = 0; index < signature_.properties.size(); ++index) {
      const PropertyHeading& heading = signature_.properties[index].heading;
      if (heading.kind == PropertyKind::Final && status_of(index).failed)
        return Incomplete{fmt::format("evaluating '{}' is an error", heading.name)};
    }
    return inconclusive().value_or(Holds{});
  }

  Verdict verdict_on(const PropertyInfo& property, const PropertyStatus& status) {
    if (status.failed) return Incomplete{"evaluating it is an error"};
    if (property.is_temporal() && exploration_.states > 0) return temporal_verdict(property);
    if (auto verdict = inconclusive()) return std::move(*verdict);
    if (property.heading.kind != PropertyKind::Reachable) return vacuity_of(property, status).value_or(Holds{});
    const auto missed = static_cast<uint32_t>(std::ranges::find(status.reached, false) - status.reached.begin());
    if (exploration_.bound_met() != nullptr)
      return Incomplete{"no state within the assumptions has " + property.describe(missed)};
    return Violated{{.notes = {"no reachable state has " + property.describe(missed)}}};
  }

  Verdict temporal_verdict(const PropertyInfo& property) {
    if (options_.fail_fast && has_failed_) return Incomplete{"the check stopped at the first violation"};
    if (options_.cluster != nullptr)
      return Incomplete{"a cluster keeps no state graph, which this property needs; use 'vervet check' for it"};
    Verdict verdict;
    const std::optional<std::string> limit = budget_.attempt([&] {
      if (!temporal_) temporal_.emplace(reduced_->judged_system(), presenter_, exploration_, budget_, options_.threads);
      verdict = temporal_->decide(property);
    });
    if (limit) return Incomplete{*limit};
    if (auto* violated = std::get_if<Violated>(&verdict)) {
      reduced_->finish_evidence(*violated);
      return verdict;
    }
    return inconclusive().value_or(std::move(verdict));
  }

  const TransitionSystem& system_;
  const Presenter* presenter_;
  const ModelSignature& signature_;
  const CheckOptions& options_;
  Budget& budget_;
  /// The options of the present search, and afterwards of the one that counted.
  SearchOptions search_;
  std::optional<ReducedSearch> reduced_;
  Exploration exploration_;
  std::optional<TemporalChecker> temporal_;
  /// The violations and witnesses that the search itself found.
  std::map<const PropertyHeading*, PropertyResult> found_by_search_;
  std::optional<SideSearch> side_search_;
  /// The violations that it found, until the search has its own.
  std::map<const PropertyHeading*, PropertyResult> found_ahead_;
  std::map<std::string, Verdict> of_scenarios_;
  /// The parts of a refinement share a name, which is announced once.
  std::set<std::string> announced_;
  bool has_failed_ = false;
  CheckResult result_;
};

}  // namespace

Result PropertyResult::outcome() const {
  const Result result = result_of(verdict);
  if (heading.expected == Result::Holds || result == Result::Incomplete) return result;
  return result == heading.expected ? Result::Holds : Result::Violated;
}

CheckResult not_searched(const ModelSignature& signature, const CheckOptions& options, const std::string& why) {
  CheckResult result;
  if (!why.empty()) result.cut_short = why;
  const auto add = [&](const PropertyHeading& heading) {
    const bool is_asked_for = std::ranges::count(options.only, heading.name) > 0;
    const bool is_listed = heading.kind != PropertyKind::Final && heading.kind != PropertyKind::Disabled;
    if (options.only.empty() ? is_listed : is_asked_for) result.properties.push_back({heading, Incomplete{why}});
  };
  if (options.deadlock) add(signature.deadlock);
  add(signature.errors);
  for (const PropertyInfo& property : signature.properties) add(property.heading);
  join_refinement_parts(result.properties);
  return result;
}

Result CheckResult::result() const {
  Result worst = Result::Holds;
  for (const PropertyResult& property : properties) worst = std::max(worst, property.outcome());
  return worst;
}

CheckResult check(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options,
                  Budget& budget) {
  refuse_unknown_names(system.signature(), options);
  return Check(system, presenter, options, budget).run();
}

CheckResult check(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options) {
  Budget budget(options.limits);
  return check(system, presenter, options, budget);
}

}  // namespace vervet
