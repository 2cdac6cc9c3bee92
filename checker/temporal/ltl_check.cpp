#include "temporal/ltl_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "temporal/cycles.hpp"

namespace vervet::temporal {
namespace {

/// Looks for a fair run that one automaton accepts.
class RunSearch {
 public:
  RunSearch(const Runs& runs, const Ltl& ltl, const Automaton& automaton, uint32_t instance)
      : runs_(runs),
        ltl_(ltl),
        automaton_(automaton),
        letters_(runs, automaton.atoms, instance),
        product_{runs, automaton, letters_},
        reached_(product_),
        accepts_at_rest_(automaton.states.size()) {
    reach();
  }

  /// Whether a finite run is enough: it is then an informative prefix (Kupferman and Vardi, 2001).
  bool has_finite_run() const { return has_finite_run_; }
  bool has_run() { return has_finite_run_ || has_stop_ || cycles().any(); }

  Run shortest_run() {
    PathFinder paths(product_);
    Run run;
    if (has_finite_run_) {
      append(run, paths.from_starts([&](Node node) { return is_settled(node); }));
      return run;
    }
    if (has_stop_) {
      append(run, paths.from_starts([&](Node node) { return accepts_stop(node); }));
      run.loop = run.edges.size() - 1;
    }
    if (!cycles().any()) return run;
    const std::vector<Move> way_in = paths.from_starts([&](Node node) { return cycles().contains(node); });
    Run lasso{.loop = way_in.size() - 1};
    append(lasso, way_in);
    append(lasso, cycles().loop_from(way_in.back().target, paths));
    return has_stop_ && run.edges.size() <= lasso.edges.size() ? run : lasso;
  }

 private:
  /// Whether the automaton accepts whatever happens from here on.
  bool is_settled(Node node) const {
    return std::ranges::any_of(automaton_.states[node.phase].transitions, [&](const Automaton::Transition& transition) {
      return transition.target == automaton_.satisfied &&
             ((transition.holds | transition.fails) & letters_.step_atoms()) == 0 &&
             transition.allows(letters_.of_state(node.state), ~Letter{0});
    });
  }

  bool accepts_stop(Node node) {
    if (!runs_.can_stop(node.state)) return false;
    const Letter letter =
        letters_.of_state(node.state) | letters_.of_step(node.state, runs_.graph.edges(node.state).size());
    const auto [answer, is_new] = accepts_at_rest_[node.phase].try_emplace(letter);
    if (is_new) {
      answer->second = ltl_.holds_at_rest(automaton_.states[node.phase].formula, [&](Atom atom) {
        // An atom that the automaton has no use for cannot matter.
        const auto found = std::ranges::find(automaton_.atoms, atom);
        return found != automaton_.atoms.end() && ((letter >> (found - automaton_.atoms.begin())) & 1) != 0;
      });
    }
    return answer->second;
  }

  /// Marks what can be reached, unless a finite run turns up first.
  void reach() {
    NodeQueue queue(runs_);
    const auto arrive = [&](Node node) {
      if (!std::exchange(reached_[node], true)) queue.push(node);
    };
    for (const Edge start : runs_.graph.starts) arrive({start.target, 0});
    queue.drain([&](Node node) {
      has_finite_run_ = has_finite_run_ || (automaton_.satisfied && is_settled(node));
      if (has_finite_run_) return;
      has_stop_ = has_stop_ || accepts_stop(node);
      product_.for_each_move(node, [&](const Move& move) { arrive(move.target); });
    });
  }

  const FairCycles& cycles() {
    if (cycles_) return *cycles_;
    std::vector<uint32_t> phases;
    for (const auto& part : automaton_.accepting_parts) {
      std::ranges::copy_if(part, std::back_inserter(phases), [&](uint32_t phase) { return reached_.has_phase(phase); });
    }
    return cycles_.emplace(product_, phases, [&](Node node) { return reached_.get(node); });
  }

  const Runs& runs_;
  const Ltl& ltl_;
  const Automaton& automaton_;
  Letters letters_;
  Product product_;
  NodeMap<bool> reached_;
  std::vector<std::unordered_map<Letter, bool>> accepts_at_rest_;
  bool has_finite_run_ = false;
  bool has_stop_ = false;
  std::optional<FairCycles> cycles_;
};

/// Automata, of which one accepts a run exactly if the run satisfies the formula.
std::vector<Automaton> automata_for(Ltl& ltl, const Formula& formula, const PropertyOutline& property,
                                    const Budget& budget) {
  std::vector<Automaton> automata;
  for (const Ltl::Id part : ltl.alternatives(ltl.add(formula, true))) {
    std::optional<Automaton> automaton = translate(ltl, part, budget);
    if (!automaton) {
      throw InputError(
          property.heading.where,
          fmt::format("'{}' is past the limit of {} different conditions, or of {} transitions in its automaton",
                      property.heading.name, most_atoms, with_commas(most_transitions)),
          "split it, give it parameters, or move assumptions into 'fair' lines");
    }
    automata.push_back(std::move(*automaton));
  }
  return automata;
}

Formula negation_of(const PropertyOutline& property) { return Formula::of(Formula::Op::Not, property.formula); }

Formula occurrence_of_trigger(const PropertyOutline& property) {
  const Formula trigger = property.trigger.value_or(Formula{});
  return property.trigger_at_start ? trigger : Formula::of(Formula::Op::Eventually, trigger);
}

}  // namespace

void refuse_oversized_ltl(const PropertyOutline& property, const Budget& budget) {
  Ltl ltl;
  automata_for(ltl, negation_of(property), property, budget);
  automata_for(ltl, occurrence_of_trigger(property), property, budget);
}

std::optional<Violated> refute_ltl(const Runs& runs, const PropertyOutline& property) {
  Ltl ltl;
  std::optional<Run> best;
  uint32_t culprit = 0;
  for (const Automaton& automaton : automata_for(ltl, negation_of(property), property, runs.budget)) {
    // Once there is a counterexample, only a shorter finite one is worth more searching.
    for (uint32_t instance = 0; instance < property.instances && (!best || automaton.satisfied); ++instance) {
      RunSearch search(runs, ltl, automaton, instance);
      if (best ? !search.has_finite_run() : !search.has_run()) continue;
      Run run = search.shortest_run();
      if (best && !best->loop && best->edges.size() <= run.edges.size()) continue;
      best = std::move(run);
      culprit = instance;
    }
  }
  if (!best) return std::nullopt;
  const std::string name = property.parameters.empty() ? property.formula.text
                                                       : show_call(property.heading.name, property.parameters, culprit);
  const std::string note =
      fmt::format(fmt::runtime(best->loop ? "this run breaks {}" : "whatever happens next, this run breaks {}"), name);
  return Violated{runs.present(std::move(*best), {note})};
}

bool ltl_trigger_happens(const Runs& runs, const PropertyOutline& property) {
  Ltl ltl;
  for (const Automaton& automaton : automata_for(ltl, occurrence_of_trigger(property), property, runs.budget)) {
    for (uint32_t instance = 0; instance < property.instances; ++instance) {
      if (RunSearch(runs, ltl, automaton, instance).has_run()) return true;
    }
  }
  return false;
}

}  // namespace vervet::temporal
