#include "temporal/temporal_checker.hpp"

#include <set>

#include "support/text.hpp"
#include "system/vacuity.hpp"
#include "temporal/ctl_check.hpp"
#include "temporal/deadline_check.hpp"
#include "temporal/ltl_check.hpp"

namespace vervet {

using namespace temporal;

namespace {

/// Whether each initial state makes the formula true, for every instance, whatever happens after it.
bool initial_states_decide(const FairKripkeStructure& kripke, const PropertyInfo& property) {
  if (!property.formula.is_temporal()) return true;
  std::vector<Word> state(kripke.signature.words());
  TransitionSource first_step;
  uint32_t instance = 0;
  const AtomValue later = [](const Formula&) { return Ternary::Unknown; };
  const AtomValue now = [&](const Formula& atom) {
    Truth truth{};
    kripke.system.test(atom.predicate, {atom.offset + instance, atom.offset + instance + 1},
                       {.states = state.data(), .count = 1, .origins = &first_step, .stop = &kripke.budget.stop_flag()},
                       &truth);
    kripke.budget.throw_if_stopped();
    return truth == Truth::True ? Ternary::True : Ternary::False;
  };
  bool asks_about_steps = false;
  property.formula.for_each_atom([&](const Formula& atom) {
    asks_about_steps |= kripke.signature.predicate(atom.predicate).scope != PredicateInfo::Scope::State;
  });
  for (const Edge start : kripke.graph.starts) {
    kripke.store.load(start.target, state.data());
    // The run may take any step from there, or none.
    const Edges edges = asks_about_steps ? kripke.graph.edges(start.target) : Edges();
    for (uint32_t edge = 0; edge <= edges.size(); ++edge) {
      first_step.step = edge < edges.size() ? edges[edge].step : no_step;
      for (instance = 0; instance < property.instances; ++instance) {
        if (forced_value(property.formula, now, later) != Ternary::True) return false;
      }
    }
  }
  return true;
}

/// Whether some fair run is never cut.
bool has_fair_run(const FairKripkeStructure& kripke, const CtlEvaluator& evaluator) {
  if (!kripke.signature.has_fairness()) return true;
  const StateSet everywhere = evaluator.all_states();
  const StateSet ends = Subgraph(kripke, everywhere).fair_ends();
  return std::ranges::find(ends, 1) != ends.end();
}

/// The urgent actions are the fair ones that are enabled where time cannot pass.
std::string why_time_stops(const FairKripkeStructure& kripke, const Trace& trace) {
  StateId last = std::ranges::find(kripke.graph.starts, trace.step(0), &Edge::step)->target;
  for (const StepId step : trace.steps().subspan(1)) {
    for (const Edge edge : kripke.graph.edges(last)) last = edge.step == step ? edge.target : last;
  }
  std::set<std::string> names;
  for (const Edge edge : kripke.graph.edges(last)) {
    if (!kripke.constraints_of(last, edge.step).empty()) names.insert(kripke.signature.action_of(edge.step).name);
  }
  return "time can never pass again: whatever happens from here, an urgent action is enabled" +
         (names.empty() ? "" : ". The fair or urgent ones here: " + join(std::vector(names.begin(), names.end())));
}

/// As with deadlock, time may pass beyond a step that is cut.
Verdict decide_time(const FairKripkeStructure& kripke, CtlEvaluator& evaluator, PropertyInfo property) {
  if (auto verdict = refute_ctl(kripke, evaluator, nullptr, property)) {
    if (const Trace* trace = trace_of(*verdict)) std::get<Violated>(*verdict).notes = {why_time_stops(kripke, *trace)};
    return std::move(*verdict);
  }
  // Time that stops for good between two steps of `elapse` would show here as a fair run in which it does.
  property.formula.operands[0].op = Formula::Op::AF;
  if (!property.heading.is_approximate || !refute_ctl(kripke, evaluator, nullptr, property)) return Holds{};
  return Incomplete{
      "urgent actions can repeat for ever, and time may stop between two multiples of its unit. "
      "Check the model in a larger unit of time, so that its constants have no common divisor"};
}

}  // namespace

TemporalChecker::TemporalChecker(const TransitionSystem& system, const Presenter* presenter,
                                 const Exploration& exploration, Budget& budget, unsigned threads)
    : presenter_(presenter), kripke_(system, exploration, budget, threads), ctl_(kripke_) {
  budget.report_progress(exploration.states, exploration.depth);
  budget.report_activity("deciding temporal properties");
}

void TemporalChecker::refuse_oversized(const PropertyInfo& property) {
  if (property.heading.kind == PropertyKind::Ltl) refuse_oversized_ltl(property);
}

Verdict TemporalChecker::decide(const PropertyInfo& property) {
  const bool is_ltl = property.heading.kind == PropertyKind::Ltl;
  if (const StateFairness* failed = kripke_.failed_fairness())
    return Incomplete{"the condition of the 'fair' line at " + to_string(failed->where) + " is an error in some state"};
  try {
    if (property.heading.kind == PropertyKind::Time) return decide_time(kripke_, ctl_, property);
    if (auto verdict = refute_deadlines(kripke_, property)) return std::move(*verdict);
    if (auto verdict =
            is_ltl ? refute_ltl(kripke_, without_deadlines(property)) : refute_ctl(kripke_, ctl_, presenter_, property))
      return std::move(*verdict);
    if (!kripke_.is_complete) return Incomplete{"the search did not finish"};
    if (kripke_.bound_met != nullptr && is_ltl && !has_fair_run(kripke_, ctl_))
      return Vacuous{"every fair run is cut by an assumption"};
    if (kripke_.bound_met != nullptr && !is_ltl && ctl_depends_on_cuts(kripke_, ctl_, property))
      return Incomplete{"it depends on what lies beyond the steps that assumptions cut"};
    return judge_vacuity(property);
  } catch (const AutomatonTooLarge&) {
    return Incomplete{"its automaton has over 250,000 transitions; move its assumptions into 'fair' lines"};
  } catch (const AtomFailed&) {
    return Incomplete{"evaluating it is an error"};
  }
}

Verdict TemporalChecker::judge_vacuity(const PropertyInfo& property) {
  const bool is_ltl = property.heading.kind == PropertyKind::Ltl;
  const std::string advice = is_ltl ? ". To check every state, write always(…)" : ". To check every state, write AG(…)";
  for (const Formula& trigger : property.triggers) {
    if (is_ltl ? ltl_trigger_happens(kripke_, property, trigger)
               : ctl_trigger_happens(kripke_, ctl_, property, trigger))
      continue;
    if (trigger.is_temporal()) return never_triggered(trigger);
    return Vacuous{"its trigger is false in every initial state: " + trigger.text + advice};
  }
  if (initial_states_decide(kripke_, property))
    return Vacuous{"the initial states alone decide it" + advice + "; to check only those, use 'initially'"};
  const Formula& formula = property.formula;
  if (formula.origin == Formula::Origin::Implication && !formula.operands[0].is_temporal())
    return Holds{{.notes = {"from the initial state" + advice}}};
  return Holds{};
}

}  // namespace vervet
