#include "temporal/deadline_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "temporal/counterexample.hpp"

namespace vervet::temporal {
namespace {

const Formula& trigger_of(const Formula& deadline) { return deadline.operands[0].operands[0].operands[0]; }
const Formula& response_of(const Formula& deadline) { return deadline.operands[0].operands[1].operands[0]; }

class DeadlineSearch {
 public:
  DeadlineSearch(const FairKripkeStructure& kripke, const Formula& deadline, uint32_t instance)
      : kripke_(kripke),
        elapse_(kripke.signature.elapse()),
        most_waits_(*deadline.within / kripke.signature.action_of(elapse_).traits.duration),
        labelling_(kripke, std::array{atom_of(trigger_of(deadline)), atom_of(response_of(deadline))}, instance),
        arrivals_(&kripke.budget.memory()),
        latest_(kripke.size, no_arrival, &kripke.budget.memory()) {}

  std::optional<Run> find_late_run() {
    for (const Edge start : kripke_.graph.starts) arrive({start, no_arrival, not_triggered});
    for (size_t next = 0; next < arrivals_.size(); ++next) {
      kripke_.budget.throw_if_stopped();
      if (next == next_level_) next_level_ = arrivals_.size();
      const Arrival from = arrivals_[next];
      const Edges edges = kripke_.graph.edges(from.edge.target);
      for (uint32_t index = 0; index < edges.size(); ++index) {
        const Arrival arrival{edges[index], next, waits_after(from, index, edges[index].step)};
        if (arrival.waits > most_waits_) return run_to(arrival);
        arrive(arrival);
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t no_arrival = SIZE_MAX;
  static constexpr int64_t not_triggered = -1;

  struct Arrival {
    Edge edge;
    size_t parent = 0;
    /// The steps of `elapse` since the oldest trigger that has had no response.
    int64_t waits = 0;
  };

  static Atom atom_of(const Formula& atom) { return {atom.predicate, atom.offset}; }

  int64_t waits_after(const Arrival& from, uint32_t edge, StepId step) const {
    const Letter letter = labelling_.of_state(from.edge.target) | labelling_.of_step(from.edge.target, edge);
    const bool is_triggered = (letter & 1) != 0 || from.waits != not_triggered;
    const bool has_response = (letter & 2) != 0;
    if (has_response || !is_triggered) return not_triggered;
    return std::max<int64_t>(from.waits, 0) + (step == elapse_ ? 1 : 0);
  }

  void arrive(const Arrival& arrival) {
    size_t& latest = latest_[number_of(arrival.edge.target)];
    if (latest != no_arrival && arrivals_[latest].waits >= arrival.waits) return;
    if (latest != no_arrival && latest >= next_level_) {
      arrivals_[latest] = arrival;
    } else {
      latest = arrivals_.size();
      arrivals_.push_back(arrival);
    }
  }

  Run run_to(const Arrival& last) const {
    Run run{{last.edge}};
    for (size_t at = last.parent; at != no_arrival; at = arrivals_[at].parent) run.edges.push_back(arrivals_[at].edge);
    std::ranges::reverse(run.edges);
    return run;
  }

  const FairKripkeStructure& kripke_;
  StepId elapse_;
  int64_t most_waits_;
  Labelling labelling_;
  /// The queue. Those from `next_level_` on have not been searched, and are one step further than the rest.
  BigVector<Arrival> arrivals_;
  size_t next_level_ = 0;
  /// For each state, its arrival with the most waits.
  BigVector<size_t> latest_;
};

void add_deadlines(const Formula& formula, std::vector<const Formula*>& deadlines) {
  if (formula.within) deadlines.push_back(&formula);
  for (const Formula& operand : formula.operands) add_deadlines(operand, deadlines);
}

void drop_deadlines(Formula& formula) {
  if (formula.within) formula = {.op = Formula::Op::And};
  for (Formula& operand : formula.operands) drop_deadlines(operand);
}

}  // namespace

std::optional<Verdict> refute_deadlines(const FairKripkeStructure& kripke, const PropertyInfo& property) {
  std::vector<const Formula*> deadlines;
  add_deadlines(property.formula, deadlines);
  std::optional<Run> shortest;
  std::vector<std::string> notes;
  const auto seek = [&](const Formula& deadline, uint32_t instance) {
    std::optional<Run> run = DeadlineSearch(kripke, deadline, instance).find_late_run();
    if (!run || (shortest && shortest->edges.size() <= run->edges.size())) return;
    shortest = std::move(run);
    notes = {"whatever happens next, this run breaks " + property.describe(instance),
             fmt::format("more than {} of time pass after {}, and {} has not come",
                         counted(static_cast<uint64_t>(*deadline.within), "unit"), trigger_of(deadline).text,
                         response_of(deadline).text)};
  };
  // A limit that ends the search for a shorter counterexample must not lose the one that was found.
  const std::optional<std::string> limit = kripke.budget.attempt([&] {
    for (const Formula* deadline : deadlines) {
      for (uint32_t instance = 0; instance < property.instances; ++instance) seek(*deadline, instance);
    }
  });
  if (shortest) return violated_by(kripke.budget, [&] { return counterexample(kripke, *shortest, notes); });
  return limit ? std::optional<Verdict>(Incomplete{*limit}) : std::nullopt;
}

PropertyInfo without_deadlines(PropertyInfo property) {
  drop_deadlines(property.formula);
  return property;
}

}  // namespace vervet::temporal
