#include "search/findings.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "search/cluster/cluster.hpp"
#include "search/shortening.hpp"

namespace vervet {

Findings::Findings(const TransitionSystem& system, const SearchOptions& options, SearchStatus& status, Budget& budget)
    : system_(system), signature_(system.signature()), options_(options), status_(status), budget_(budget) {
  for (const PropertyInfo& property : signature_.properties) {
    status.properties.push_back({.triggered = std::vector<bool>(property.triggers.size())});
  }
  for (const size_t index : options.properties) {
    if (signature_.properties[index].heading.kind == PropertyKind::Reachable) expect_witnesses(index);
  }
}

void Findings::expect_witnesses(size_t property) {
  PropertyStatus& status = status_.properties[property];
  if (options_.symmetry != nullptr) status.representatives = options_.symmetry->orbit_representatives(property);
  for (uint32_t instance = 0; instance < signature_.properties[property].instances; ++instance) {
    const bool needs_witness = status.representative_of(instance) == instance;
    status.reached.push_back(!needs_witness);
    if (needs_witness) ++witnesses_missing_[property];
  }
}

bool Findings::is_failure(const Target& target) const {
  return target.kind != Target::Kind::Witness && target.heading_in(signature_).expected != Result::Violated;
}

bool Findings::end_round(uint64_t states_visited) {
  states_visited_ += states_visited;
  if (in_round_.empty()) return false;
  // A round finds bad states of its level, and bad steps, whose traces are one longer. Failing fast keeps the shortest.
  int64_t shortest_failure = INT64_MAX;
  for (const auto& [target, candidate] : in_round_) {
    if (options_.fail_fast && is_failure(target)) shortest_failure = std::min(shortest_failure, candidate.length());
  }
  for (auto& [target, candidate] : std::exchange(in_round_, {})) {
    if (is_failure(target) && candidate.length() > shortest_failure) continue;
    if (target.kind == Target::Kind::Witness && --witnesses_missing_[target.property] > 0) continue;
    waiting_.push_back({.target = target,
                        .predicate = candidate.predicate,
                        .property = candidate.property,
                        .on_last_step = candidate.step != no_step});
    trace_ends_.push_back(std::move(candidate));
  }
  return shortest_failure != INT64_MAX;
}

void Findings::report(const Store& store, const Levels& levels, ThreadPool& pool) {
  if (waiting_.empty()) return;
  rebuild_traces(store, levels, pool);
  deliver();
}

void Findings::report_all(const Store& store, const Levels& levels, ThreadPool& pool) {
  if (waiting_.empty()) return;
  const std::optional<std::string> limit = budget_.attempt([&] { rebuild_traces(store, levels, pool); });
  for (Finding& finding : waiting_) finding.why_no_trace = limit.value_or("");
  deliver();
}

void Findings::rebuild_traces(const Store& store, const Levels& levels, ThreadPool& pool) {
  if (!options_.traces || !options_.on_finding) return;
  states_revisited_ += states_visited_;
  const char* activity = budget_.progress().activity;
  budget_.report_activity("rebuilding a trace");
  std::vector<Trace> traces =
      reconstruct_traces(system_, options_.symmetry, store, levels, trace_ends_, pool, options_.cluster, budget_);
  budget_.report_activity(activity);
  together(options_.cluster, "finished traces", [&] { attach(std::move(traces)); });
}

void Findings::attach(std::vector<Trace> traces) {
  for (size_t i = 0; i < traces.size(); ++i) {
    Target& target = waiting_[i].target;
    if (options_.partial_order != nullptr) traces[i] = shortened(system_, traces[i], trace_ends_[i], budget_);
    if (options_.partial_order != nullptr || options_.strategy == Strategy::DepthFirst) traces[i].doubt_shortest();
    if (target.kind == Target::Kind::Witness && options_.symmetry != nullptr) {
      target.instance = instance_reached_by(traces[i], target);
    }
    waiting_[i].trace = std::move(traces[i]);
  }
}

/// Under symmetry, the real run may have reached another instance in the representative's orbit.
uint32_t Findings::instance_reached_by(const Trace& trace, const Target& witness) const {
  const PropertyInfo& property = signature_.properties[witness.property];
  const PropertyStatus& status = status_.properties[witness.property];
  const std::vector<Truth> truths = system_.test_instances(
      property.formula.predicate, {.states = trace.state(trace.length()), .count = 1, .stop = &budget_.grace_flag()});
  for (uint32_t instance = 0; instance < property.instances; ++instance) {
    const bool is_in_orbit = status.representative_of(instance) == status.representative_of(witness.instance);
    if (is_in_orbit && truths[instance] == Truth::True) return instance;
  }
  throw std::logic_error("a trace does not end as it did in the search");
}

void Findings::deliver() {
  trace_ends_.clear();
  for (Finding& finding : std::exchange(waiting_, {})) {
    if (options_.on_finding) options_.on_finding(std::move(finding));
  }
}

}  // namespace vervet
