#include "verify/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"
#include "temporal/temporal_checker.hpp"

namespace vervet {
namespace {

class Check {
 public:
  Check(const System& system, const CheckOptions& options, Budget& budget)
      : system_(system), signature_(system.signature()), options_(options), budget_(budget) {
    refuse_unknown_names();
  }

  CheckResult run() {
    SearchOptions search = search_options();
    run_search(search);
    CheckResult result{.states = found_.states,
                       .transitions = found_.transitions,
                       .depth = found_.depth,
                       .symmetry = search.symmetry != nullptr,
                       .cut_short = found_.cut_short};
    if (search.deadlock) result.properties.push_back(decide(signature_.deadlock, [&] { return deadlock_verdict(); }));
    if (is_wanted("errors") || shown_.contains(&signature_.errors)) {
      result.properties.push_back(decide(signature_.errors, [&] { return unrefuted().value_or(Holds{}); }));
    }
    for (const size_t index : search.properties) {
      const PropertyHeading& heading = signature_.properties[index].heading;
      if (heading.kind == PropertyKind::Final) continue;
      if (heading.kind == PropertyKind::Reachable) withdraw_vacuous_witness(index);
      if (heading.kind == PropertyKind::Disabled && options_.only.empty() && !shown_.contains(&heading) &&
          !found_.facts.properties[index].failed)
        continue;
      result.properties.push_back(decide(heading, [&] { return verdict_of(index); }));
    }
    if (found_.hit_limit && options_.traces)
      result.widest_variables = widest_variables(system_, *found_.store, budget_);
    if (found_.is_complete()) add_never_enabled(result);
    result.seconds = budget_.seconds();
    return result;
  }

 private:
  void add_never_enabled(CheckResult& result) const {
    const bool must_be_enabled = signature_.requires_enabled_actions && options_.only.empty() && found_.states > 0;
    for (size_t i = 0; i < signature_.actions.size(); ++i) {
      const ActionInfo& action = signature_.actions[i];
      if (found_.fired[i] > 0 || signature_.is_start(action)) continue;
      result.never_enabled.push_back(action.name);
      if (!must_be_enabled || action.is_excused()) continue;
      result.properties.push_back(
          {{"action " + action.name, action.description, PropertyKind::Action, action.where},
           Vacuous{fmt::format("it is never enabled. If that is meant, write 'expect disabled {}'", action.name)}});
    }
  }

  const Formula* unseen_trigger(size_t index) const {
    const std::vector<bool>& seen = found_.facts.properties[index].triggered;
    const auto first = static_cast<size_t>(std::ranges::find(seen, false) - seen.begin());
    return first < seen.size() ? &signature_.properties[index].triggers[first] : nullptr;
  }

  /// A `reachable` is true in some state for no good reason if one of its triggers is true in none.
  void withdraw_vacuous_witness(size_t index) {
    const auto shown = shown_.find(&signature_.properties[index].heading);
    const Formula* trigger = unseen_trigger(index);
    if (shown != shown_.end() && trigger != nullptr)
      shown->second.verdict = unrefuted().value_or(never_triggered(*trigger));
  }

  bool is_wanted(const std::string& name) const {
    return options_.only.empty() || std::ranges::count(options_.only, name) > 0;
  }

  void refuse_unknown_names() const {
    std::vector<std::string> known{"deadlock", "errors"};
    for (const PropertyInfo& property : signature_.properties) {
      if (property.heading.kind != PropertyKind::Final) known.push_back(property.heading.name);
    }
    for (const std::string& name : options_.only) {
      if (std::ranges::count(known, name) == 0)
        throw InputError(fmt::format("there is no property '{}' to check", name), suggest(name, known));
    }
  }

  SearchOptions search_options() {
    SearchOptions search{.strategy = options_.strategy,
                         .threads = options_.threads,
                         .deadlock = options_.deadlock && is_wanted("deadlock"),
                         .fail_fast = options_.fail_fast,
                         .traces = options_.traces,
                         .on_finding = [this](Finding finding) { take(std::move(finding)); }};
    for (size_t index = 0; index < signature_.properties.size(); ++index) {
      const PropertyInfo& property = signature_.properties[index];
      if (property.heading.kind == PropertyKind::Final ? !search.deadlock : !is_wanted(property.heading.name)) continue;
      if (property.heading.is_about_deadlock && !options_.deadlock) continue;
      search.properties.push_back(index);
      if (property.is_temporal()) TemporalChecker::refuse_oversized(property);
      search.keep_graph |= property.is_temporal();
    }
    return search;
  }

  void run_search(SearchOptions& search) {
    // Fairness tells apart the values that an orbit merges, so temporal properties need the full graph.
    Symmetry* symmetry = search.keep_graph ? nullptr : options_.symmetry;
    do {
      found_ = {};
      search.symmetry = symmetry != nullptr && symmetry->prepare(search.properties, budget_) ? symmetry : nullptr;
      found_ = explore(system_, search, budget_);
    } while (search.symmetry != nullptr && search.symmetry->is_refuted());
  }

  void take(Finding finding) {
    const Target::Kind kind = finding.target.kind;
    const PropertyHeading& heading = finding.target.heading_in(signature_);
    // A search that starts again finds it again.
    if (shown_.contains(&heading)) return;
    std::vector<std::string> notes = explain_finding(system_, finding);
    if (kind == Target::Kind::Deadlock && !options_.how_to_allow_an_end.empty())
      notes.push_back(options_.how_to_allow_an_end);
    Evidence evidence{std::move(finding.trace), std::move(notes)};
    Verdict verdict =
        kind == Target::Kind::Witness ? Verdict(Holds{std::move(evidence)}) : Violated{std::move(evidence)};
    announce(shown_.emplace(&heading, PropertyResult{heading, std::move(verdict)}).first->second);
  }

  void announce(const PropertyResult& result) {
    if (result_of(result.verdict) != Result::Violated || result.heading.expected == Result::Violated) return;
    has_failed_ = true;
    if (options_.on_violation) options_.on_violation(result);
  }

  template <class Judge>
  PropertyResult decide(const PropertyHeading& heading, const Judge& judge) {
    if (const auto shown = shown_.find(&heading); shown != shown_.end()) return std::move(shown->second);
    PropertyResult result{heading, judge()};
    announce(result);
    return result;
  }

  /// The verdict on whatever the search did not refute, if the search itself settles that.
  std::optional<Verdict> unrefuted() const {
    if (found_.cut_short) return Incomplete{*found_.cut_short};
    if (found_.facts.failed_step) return Incomplete{"a step is an error, so what lies beyond it is unknown"};
    if (found_.states == 0) return Vacuous{"there is no initial state"};
    return std::nullopt;
  }

  Verdict deadlock_verdict() const {
    for (size_t index = 0; index < signature_.properties.size(); ++index) {
      const PropertyHeading& heading = signature_.properties[index].heading;
      if (heading.kind == PropertyKind::Final && found_.facts.properties[index].failed) {
        return Incomplete{fmt::format("evaluating '{}' is an error", heading.name)};
      }
    }
    return unrefuted().value_or(Holds{});
  }

  Verdict verdict_of(size_t index) {
    const PropertyInfo& property = signature_.properties[index];
    const PropertyStatus& facts = found_.facts.properties[index];
    if (facts.failed) return Incomplete{"evaluating it is an error"};
    if (property.is_temporal() && found_.states > 0) return temporal_verdict(property);
    if (auto verdict = unrefuted()) return std::move(*verdict);
    if (property.heading.kind == PropertyKind::Reachable) {
      const auto missed = static_cast<uint32_t>(std::ranges::find(facts.reached, false) - facts.reached.begin());
      const std::string what = property.parameters.empty()
                                   ? property.formula.text
                                   : show_call(property.heading.name, property.parameters, missed);
      return Violated{{.notes = {fmt::format("no reachable state has {}", what)}}};
    }
    if (const Formula* trigger = unseen_trigger(index)) return never_triggered(*trigger);
    return Holds{};
  }

  Verdict temporal_verdict(const PropertyInfo& property) {
    if (options_.fail_fast && has_failed_) return Incomplete{"the check stopped at the first violation"};
    try {
      if (!temporal_) temporal_.emplace(system_, &system_, found_, budget_);
      Verdict verdict = temporal_->decide(property);
      return result_of(verdict) == Result::Violated ? std::move(verdict) : unrefuted().value_or(std::move(verdict));
    } catch (const Stopped&) {
      return Incomplete{budget_.why_stopped()};
    } catch (const std::bad_alloc&) {
      return Incomplete{budget_.why_out_of_memory()};
    }
  }

  const System& system_;
  const ModelSignature& signature_;
  const CheckOptions& options_;
  Budget& budget_;
  Exploration found_;
  std::optional<TemporalChecker> temporal_;
  /// What the search decided with a trace.
  std::map<const PropertyHeading*, PropertyResult> shown_;
  bool has_failed_ = false;
};

}  // namespace

Result PropertyResult::outcome() const {
  const Result result = result_of(verdict);
  if (heading.expected == Result::Holds || result == Result::Incomplete) return result;
  return result == heading.expected ? Result::Holds : Result::Violated;
}

Result CheckResult::result() const {
  Result worst = Result::Holds;
  for (const PropertyResult& property : properties) worst = std::max(worst, property.outcome());
  return worst;
}

CheckResult check(const System& system, const CheckOptions& options) {
  Budget budget(options.limits);
  return check(system, options, budget);
}

CheckResult check(const System& system, const CheckOptions& options, Budget& budget) {
  return Check(system, options, budget).run();
}

}  // namespace vervet
